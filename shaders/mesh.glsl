// Draws rigid and skinned objects. Each instance is one entry of the visible list that the `cull` kernel wrote.
#extension GL_ARB_shader_draw_parameters : require
#include "frame.glsl"

#ifdef VERTEX_SHADER
#include "vertex.glsl"

// The layout is asserted in engine/src/render/mesh_pass.cpp.
struct Draw {
    mat3x4 part;
    uint material;
    int first_rest_vertex;
    uint mirrored;
};
layout(std430, binding = 0) readonly buffer Draws { Draw draws[]; };
layout(location = 0) uniform uint first_draw;

layout(binding = 0) uniform samplerBuffer transforms;
layout(binding = 1) uniform samplerBuffer tints;
layout(binding = 2) uniform usamplerBuffer first_skinned;
layout(binding = 3) uniform usamplerBuffer skinned;

layout(location = 0) in uvec4 rest_vertex;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
layout(location = 3) in uint object;
#define PASSED out
#else
#define PASSED in
#endif

PASSED Between {
    vec3 from_eye;
    vec3 normal;
    vec2 uv;
    vec3 tint;
    flat uint material_and_mirrored;
} between;

#ifdef VERTEX_SHADER
void main() {
    Draw draw = draws[first_draw + uint(gl_DrawIDARB)];
    int index = int(object);
    uvec4 vertex = rest_vertex;
    if (draw.first_rest_vertex >= 0) {
        vertex = texelFetch(skinned, int(texelFetch(first_skinned, index).x) + gl_VertexID - draw.first_rest_vertex);
    }
    mat3x4 placed = mat3x4(texelFetch(transforms, 3 * index), texelFetch(transforms, 3 * index + 1), texelFetch(transforms, 3 * index + 2));

    vec3 in_model = vec4(uintBitsToFloat(vertex.xyz), 1.0) * draw.part;
    between.from_eye = vec4(in_model, 1.0) * placed - frame.eye;
    between.normal = normalize(transform_normal(placed, transform_normal(draw.part, unpack_normal(vertex.w))));
    between.uv = uv;
    between.tint = color.rgb * pow(texelFetch(tints, index).rgb, vec3(2.2));
    between.material_and_mirrored = 2u * draw.material + draw.mirrored;
    gl_Position = to_clip(between.from_eye);
}
#else
#include "lighting.glsl"

layout(location = 0) out vec4 result;

void main() {
    bool front = gl_FrontFacing != ((between.material_and_mirrored & 1u) == 1u);
    vec3 normal = normalize(front ? between.normal : -between.normal);
    vec3 light = shade(Surface(between.from_eye, normal, between.uv, dFdx(between.uv), dFdy(between.uv), between.tint,
                               materials[between.material_and_mirrored / 2u]));
    result = vec4(min(light, 6e4), 1.0);
}
#endif
