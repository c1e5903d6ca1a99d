// Lines a pixel wide. A scene's are added together like points.
#include "frame.glsl"

#ifdef VERTEX_SHADER
layout(location = 0) uniform vec3 cold;
layout(location = 1) uniform vec3 hot;
layout(location = 0) in vec4 point;
out vec3 glow;

void main() {
    gl_Position = to_clip(point.xyz - frame.eye);
    glow = mix(cold, hot, clamp(point.w, 0.0, 1.0));
}
#else
in vec3 glow;
layout(location = 0) out vec4 result;

void main() { result = vec4(glow, 1.0); }
#endif
