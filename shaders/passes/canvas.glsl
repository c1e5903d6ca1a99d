// Draws the UI: textured, coloured 2D triangles in pixel coordinates, for the overlay and other layers.
#include "../include/bindings.glsl"

#ifdef VERTEX_SHADER
layout(location = 0) uniform ivec2 target_size;
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 corner_uv;
layout(location = 2) in vec4 corner_color;
out vec2 uv;
out vec4 color;

void main() {
    uv = corner_uv;
    color = corner_color;
    gl_Position = vec4((position / vec2(target_size) * 2.0 - 1.0) * vec2(1.0, -1.0), 0.5, 1.0);
}
#else
layout(binding = source_unit) uniform sampler2D image;
in vec2 uv;
in vec4 color;
layout(location = 0) out vec4 result;

void main() { result = color * texture(image, uv); }
#endif
