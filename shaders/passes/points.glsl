// Draws glowing points, as cuda/kernels/particles/splat.cu does. Blending is additive, so their order does not matter.
#include "../include/point_batch.glsl"

#ifdef VERTEX_SHADER
flat out vec4 glow;  // The light, and how round to make it.

void main() {
    Point point = fetch_point(gl_VertexID);
    vec4 look = sample_ramp(point.w);
    gl_Position = point.is_drawn ? to_clip(point.from_eye) : culled;
    float pixels = look.w * pixels_per_metre(gl_Position);
    gl_PointSize = clamp(pixels, 1.0, 48.0);
    // A point smaller than a pixel is dimmed instead, so the total light does not depend on distance or resolution.
    glow = vec4(look.rgb * (min(pixels * pixels, 1.0) * through_fog(point.from_eye)), smoothstep(1.5, 3.0, pixels));
}
#else
flat in vec4 glow;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(
        glow.rgb * through_layers() * (mix(1.0, soft_disc(gl_PointCoord * 2.0 - 1.0) * 3.82, glow.a) * soft_fade()),
        0.0);
}
#endif
