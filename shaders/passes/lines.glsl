// Draws lines a pixel wide, from pairs of points. A scene's lines are blended additively, as its points are.
#include "../include/point_batch.glsl"

#ifdef VERTEX_SHADER
out vec3 glow;

void main() {
    Point point = fetch_point(gl_VertexID);
    gl_Position = point.is_drawn && fetch_point(gl_VertexID ^ 1).is_drawn ? to_clip(point.from_eye) : culled;
    glow = sample_ramp(point.w).rgb;
}
#else
in vec3 glow;
layout(location = 0) out vec4 result;

void main() { result = vec4(glow * through_layers() * soft_fade(), 0.0); }
#endif
