// The frame's punctual lights, directional ones first. engine/src/render/passes/light_list.cpp asserts the layout.
#include "frame.glsl"

struct Light {
    vec3 from_eye;  // Its position relative to the eye, or the direction to it if it is directional.
    float inverse_range;
    vec3 intensity;
    float cone_scale;
    vec3 direction;
    float cone_offset;
    int anchor;          // The object that it is attached to, or -1.
    int first_layer;     // Of its shadow maps, or -1 if it has none.
    float shadow_slope;  // The tangent of half a map's field of view. It is negative if they are the faces of a cube.
    float shadow_near;
};

#ifdef WRITES_LIGHTS
layout(std430, binding = lights_block) buffer Lights { Light lights[]; };
#else
layout(std430, binding = lights_block) readonly buffer Lights { Light lights[]; };
#endif
