// Vertex fetch for indirect draws of objects. An instance is one copy of a part, for one entry of the visible list.
#include "objects.glsl"

layout(location = 0) uniform uint first_draw;
layout(binding = visible_unit) uniform usamplerBuffer visible;

layout(location = 0) in uvec4 rest_vertex;
layout(location = 1) in vec4 uvs;
layout(location = 2) in vec4 color;

#ifdef SKINS
layout(location = 2) uniform int joint_count;
layout(binding = character_of_unit) uniform usamplerBuffer character_of;
layout(binding = palette_unit) uniform samplerBuffer palette;
layout(binding = joints_unit) uniform usamplerBuffer vertex_joints;
layout(binding = weights_unit) uniform samplerBuffer vertex_weights;

// Linear blend skinning in the vertex shader, which is the baseline that the `skin` kernel is compared with.
mat3x4 blend_joints(int object, int v) {
    ivec4 joints = ivec4(texelFetch(vertex_joints, v)) + int(texelFetch(character_of, object).x) * joint_count;
    vec4 w = texelFetch(vertex_weights, v);
    return fetch_transform(palette, joints.x) * w.x + fetch_transform(palette, joints.y) * w.y +
           fetch_transform(palette, joints.z) * w.z + fetch_transform(palette, joints.w) * w.w;
}
#endif

Placed place_vertex(out uvec4 vertex) {
    Placed p;
    p.draw = draws[first_draw + uint(gl_DrawIDARB)];
    int entry = gl_InstanceID;
#ifdef HAS_COPIES
    entry /= p.draw.copies;
    p.draw.part = fetch_transform(part_transforms, p.draw.first_copy + gl_InstanceID - entry * p.draw.copies);
#endif
    p.object = int(texelFetch(visible, gl_BaseInstanceARB + entry).x);
    p.transform = transform_of(p.object);
    vertex = rest_vertex;
#ifdef SKINS
    p.draw.part = blend_joints(p.object, gl_VertexID - p.draw.first_rest_vertex);
#else
    if (p.draw.first_rest_vertex >= 0) vertex = fetch_skinned(p, gl_VertexID);
#endif
    return p;
}
