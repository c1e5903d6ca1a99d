// The projection of the shadow view that is being drawn. engine/src/scene/shadow_view.h sets it.
#include "lights.glsl"

layout(location = 8) uniform mat4 shadow_rows;  // By rows, so vectors multiply from the left.
layout(location = 9) uniform int shadow_light;  // -1 for the sun.

// Only the GPU knows where an attached light is, so a light's view is relative to the light.
vec4 to_shadow_clip(vec3 from_eye) {
    return vec4(shadow_light < 0 ? from_eye : from_eye - lights[shadow_light].from_eye, 1.0) * shadow_rows;
}
