// The buffers that objects are drawn from, and the functions that turn a vertex into world-space attributes.
#include "draw_flags.glsl"
#include "frame.glsl"
#include "transforms.glsl"
#include "vertex.glsl"

// What one indirect draw needs besides its command. engine/src/visibility/draw_list.h asserts the layout.
struct Draw {
    mat3x4 part;  // The transform of the part's first copy.
    uint material_and_flags;
    int first_rest_vertex;  // -1 if it is rigid.
    int first_copy, copies;
    float point_size;
    int base_vertex;
    int lod;  // 0 is full detail.
};
layout(std430, binding = draws_block) readonly buffer Draws { Draw draws[]; };

layout(binding = tints_unit) uniform samplerBuffer tints;
layout(binding = first_skinned_unit) uniform usamplerBuffer first_skinned;
layout(binding = skinned_unit) uniform usamplerBuffer skinned;
layout(binding = part_transforms_unit) uniform samplerBuffer part_transforms;

// One instance: a draw, whose `part` is that of this copy, and the object with its transform.
struct Placed {
    Draw draw;
    int object;
    mat3x4 transform;
};

uvec4 fetch_skinned(Placed p, int index) {
    return texelFetch(skinned, int(texelFetch(first_skinned, p.object).x) + index - p.draw.first_rest_vertex);
}

vec3 from_eye_of(Placed p, uvec4 vertex) {
    return vec4(vec4(uintBitsToFloat(vertex.xyz), 1.0) * p.draw.part, 1.0) * p.transform - frame.eye;
}

vec3 normal_at(Placed p, uvec4 vertex) {
    return transform_normal(p.transform, transform_normal(p.draw.part, unpack_normal(vertex.w)));
}

vec4 tangent_at(Placed p, uvec4 vertex) {
    uint flags = p.draw.material_and_flags;
    vec4 tangent = unpack_tangent(vertex.w);
    float handedness = (flags & has_tangents) == 0u ? 0.0 : (flags & is_mirrored) != 0u ? -tangent.w : tangent.w;
    return vec4(normalize(vec4(vec4(tangent.xyz, 0.0) * p.draw.part, 0.0) * p.transform), handedness);
}

// The alpha of the object's tint.
float fade_of(Placed p) { return texelFetch(tints, p.object).a; }

vec4 tint_of(Placed p, vec4 color, bool by_kernel) {
#if defined(SHOW_LEVELS)
    // The LODs are white, then yellow, orange, red, purple, blue and green.
    vec3 hue =
        clamp(abs(fract(0.3 - 0.13 * float(p.draw.lod) + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.05, 0.9);
    return vec4(p.draw.lod == 0 ? vec3(0.8) : hue * hue, color.a);
#elif defined(SHOW_RASTERISER)
    return vec4(by_kernel ? vec3(0.9, 0.3, 0.02) : vec3(0.03, 0.2, 0.9), color.a);
#else
    return color * vec4(pow(texelFetch(tints, p.object).rgb, vec3(2.2)), 1.0);
#endif
}
