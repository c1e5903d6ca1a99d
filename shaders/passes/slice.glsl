// Draws one plane of a field into the G-buffer, as a quad with an exact colour for each cell.
#include "../include/frame.glsl"

layout(location = 0) uniform ivec2 size;
layout(location = 1) uniform vec3 corner;
layout(location = 2) uniform vec3 along_rows;
layout(location = 3) uniform vec3 along_columns;

#ifdef VERTEX_SHADER
#include "../include/quad.glsl"

out vec2 uv;

void main() {
    uv = corner_of_quad() * 0.5 + 0.5;
    gl_Position = to_clip(corner - frame.eye + along_rows * uv.x + along_columns * uv.y);
}
#else
#include "../include/color_map.glsl"
#include "../include/gbuffer.glsl"

layout(binding = drawable_unit) uniform isamplerBuffer levels;
in vec2 uv;
layout(location = 0) out uvec4 result;

void main() {
    ivec2 at = clamp(ivec2(uv * size), ivec2(0), size - 1);
    result = pack_exact(color_of(place_of(texelFetch(levels, at.y * size.x + at.x).x)), -frame.forward);
}
#endif
