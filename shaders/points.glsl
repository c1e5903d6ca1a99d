// Glowing points, added together, so that their order does not matter.
#include "frame.glsl"

#ifdef VERTEX_SHADER
layout(location = 0) uniform vec3 cold;
layout(location = 1) uniform vec3 hot;
layout(location = 2) uniform float size;

layout(location = 0) in vec4 point;
flat out vec4 glow;  // The light, and how round to make it.

void main() {
    gl_Position = to_clip(point.xyz - frame.eye);
    float pixels = size * 0.5 * frame.size.y / (frame.slope_y * gl_Position.w);
    gl_PointSize = clamp(pixels, 1.0, 48.0);
    // A point smaller than a pixel is dimmed instead, so the total light does not depend on distance or resolution.
    float covered = min(pixels * pixels, 1.0) * exp(-gl_Position.w * frame.fog_per_metre);
    glow = vec4(mix(cold, hot, clamp(point.w, 0.0, 1.0)) * covered, smoothstep(1.5, 3.0, pixels));
}
#else
flat in vec4 glow;
layout(location = 0) out vec4 result;

void main() {
    vec2 offset = gl_PointCoord * 2.0 - 1.0;
    float falloff = max(1.0 - dot(offset, offset), 0.0);
    // The squared falloff averages pi / 12 over the square.
    result = vec4(glow.rgb * mix(1.0, falloff * falloff * 3.82, glow.a), 0.0);
}
#endif
