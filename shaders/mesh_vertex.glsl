// Places the vertices of rigid and skinned objects. Each instance is one copy of a part, in one entry of the visible
// list that the `cull` kernel wrote.
#include "frame.glsl"
#include "vertex.glsl"

// The layout is asserted in engine/src/render/mesh_pass.cpp.
struct Draw {
    mat3x4 part;  // Of the first copy.
    uint material_and_flags;
    int first_rest_vertex;  // -1 if it is rigid.
    int first_copy, copies;
    float point_size;
};
layout(std430, binding = 0) readonly buffer Draws { Draw draws[]; };
layout(location = 0) uniform uint first_draw;

layout(binding = 0) uniform samplerBuffer transforms;
layout(binding = 1) uniform samplerBuffer tints;
layout(binding = 2) uniform usamplerBuffer first_skinned;
layout(binding = 3) uniform usamplerBuffer skinned;
layout(binding = 23) uniform usamplerBuffer visible;
layout(binding = 24) uniform samplerBuffer part_transforms;

layout(location = 0) in uvec4 rest_vertex;
layout(location = 1) in vec4 uvs;
layout(location = 2) in vec4 color;

struct Placed {
    Draw draw;
    int object;
    mat3x4 transform;
    vec3 from_eye;
    uint frame_bits;
};

mat3x4 fetch_transform(samplerBuffer pool, int index) {
    return mat3x4(texelFetch(pool, 3 * index), texelFetch(pool, 3 * index + 1), texelFetch(pool, 3 * index + 2));
}

Placed place_vertex() {
    Placed p;
    p.draw = draws[first_draw + uint(gl_DrawIDARB)];
    int entry = gl_InstanceID;
#ifdef HAS_COPIES
    entry /= p.draw.copies;
    p.draw.part = fetch_transform(part_transforms, p.draw.first_copy + gl_InstanceID - entry * p.draw.copies);
#endif
    p.object = int(texelFetch(visible, gl_BaseInstanceARB + entry).x);
    uvec4 vertex = rest_vertex;
    if (p.draw.first_rest_vertex >= 0) {
        vertex = texelFetch(skinned, int(texelFetch(first_skinned, p.object).x) + gl_VertexID - p.draw.first_rest_vertex);
    }
    p.transform = fetch_transform(transforms, p.object);
    p.from_eye = vec4(vec4(uintBitsToFloat(vertex.xyz), 1.0) * p.draw.part, 1.0) * p.transform - frame.eye;
    p.frame_bits = vertex.w;
    return p;
}
