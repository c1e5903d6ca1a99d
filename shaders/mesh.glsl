// Draws objects. CUTS_OUT is defined for materials with holes, and BLENDS for those that are seen through. Only
// those are lit here; light.glsl lights the rest.
#extension GL_ARB_shader_draw_parameters : require
#include "frame.glsl"

#ifdef VERTEX_SHADER
#define PASSED out
#else
#define PASSED in
#endif

// The low bits of `material_and_flags`.
const uint is_mirrored = 1u, is_flat = 2u, has_tangents = 4u, is_unlit = 8u, has_no_faces = 16u;

PASSED Between {
    vec3 from_eye;
    vec3 normal;
    vec4 uvs;
    vec4 tint;
#if ARRAYS_OF_MAP_3 != 0
    vec4 tangent;
#endif
    flat uint material_and_flags;
} between;

#ifdef VERTEX_SHADER
#include "mesh_vertex.glsl"

layout(location = 1) uniform float point_scale;

void main() {
    Placed p = place_vertex();
    uint flags = p.draw.material_and_flags;
    between.from_eye = p.from_eye;
    between.normal = transform_normal(p.transform, transform_normal(p.draw.part, unpack_normal(p.frame_bits)));
    between.uvs = uvs;
    between.tint = color * vec4(pow(texelFetch(tints, p.object).rgb, vec3(2.2)), 1.0);
    between.material_and_flags = flags;
#if ARRAYS_OF_MAP_3 != 0
    vec4 tangent = unpack_tangent(p.frame_bits);
    between.tangent = vec4(normalize(vec4(vec4(tangent.xyz, 0.0) * p.draw.part, 0.0) * p.transform),
                           (flags & has_tangents) == 0u ? 0.0 : (flags & is_mirrored) != 0u ? -tangent.w : tangent.w);
#endif
    gl_Position = to_clip(p.from_eye);
#ifdef HAS_POINTS
    float metres = p.draw.point_size * length(p.draw.part[0].xyz) * length(p.transform[0].xyz);
    gl_PointSize = max(point_scale * clamp(metres * 0.5 * frame.size.y / (frame.slope_y * gl_Position.w), 1.0, frame.size.y / 120.0), 1.0);
#endif
}
#else
#include "material.glsl"
#ifdef BLENDS
#include "layers.glsl"
#include "lighting.glsl"
layout(early_fragment_tests) in;
layout(location = 0) out vec4 result;
#else
layout(location = 0) out uvec4 result;
#endif

// What is this nearly opaque is drawn with the holes, and so hides what is behind it.
const float solid_alpha = 0.995;

Surface this_surface() {
    uint flags = between.material_and_flags;
    Surface s = {flags >> 5, between.from_eye, dFdx(between.from_eye), dFdy(between.from_eye), normalize(between.normal), vec4(0.0),
                 between.uvs, dFdx(between.uvs), dFdy(between.uvs), between.tint,
                 gl_FrontFacing == ((flags & is_mirrored) != 0u), (flags & is_unlit) != 0u};
#if ARRAYS_OF_MAP_3 != 0
    s.tangent = between.tangent;
#endif
    if ((flags & is_flat) != 0u) {
        vec3 facing = cross(normalize(s.from_eye_dx), normalize(s.from_eye_dy));
        if (dot(facing, facing) > 0.0) s.normal = normalize(s.is_back ? -facing : facing);
    }
    if ((flags & has_no_faces) != 0u) s.is_back = dot(s.normal, towards_eye(s.from_eye)) < 0.0;
    return s;
}

void main() {
    Surface s = this_surface();
    vec4 base_color = base_color_of(s);
#if defined(CUTS_OUT)
    float cutoff = materials[s.material].alpha_cutoff;  // Below zero if the material blends.
    if (base_color.a < (cutoff < 0.0 ? solid_alpha : cutoff)) discard;
#elif defined(BLENDS)
    if (base_color.a >= solid_alpha || base_color.a < 0.002) discard;
#endif
    Appearance a = appearance_of(s, base_color.rgb);
#ifdef BLENDS
    // With no room left in the lists, it is blended now, in whatever order it comes.
    result = vec4(shade(a, s.from_eye, sunlight(s.from_eye, a.smooth_normal)), 1.0) * base_color.a;
    if (add_layer(ivec2(gl_FragCoord.xy), result, gl_FragCoord.z)) discard;
#else
    result = pack_appearance(a);
#endif
}
#endif
