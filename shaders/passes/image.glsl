// Draws an image into its rectangle of the picture, top row first, with no filtering and no tone mapping. With
// HAS_LEVELS its cells are levels of a colour map, and otherwise colours.
#include "../include/frame.glsl"
#include "../include/color_map.glsl"
#include "../include/srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(location = 0) uniform ivec2 size;
layout(location = 1) uniform vec4 rectangle;  // Left, top, width and height in the picture.
layout(location = 2) uniform vec4 window;     // The same for the part that is shown, from 0 to 1.
layout(location = 3) uniform bool is_linear;
layout(binding = target_image, rgba8) writeonly uniform image2D picture;

#ifdef HAS_LEVELS
layout(binding = drawable_unit) uniform isamplerBuffer levels;
vec3 cell_color(int cell) { return color_of(place_of(texelFetch(levels, cell).x)); }
#else
layout(binding = drawable_unit) uniform samplerBuffer pixels;
vec3 cell_color(int cell) { return texelFetch(pixels, cell).rgb; }
#endif

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(rectangle.xy);
    vec2 uv = (vec2(pixel) + 0.5 - rectangle.xy) / rectangle.zw;
    if (any(greaterThanEqual(pixel, ivec2(frame.size))) || any(lessThan(uv, vec2(0.0))) ||
        any(greaterThanEqual(uv, vec2(1.0))))
        return;
    ivec2 at = min(ivec2((window.xy + uv * window.zw) * size), size - 1);
    vec3 color = cell_color(at.y * size.x + at.x);
    imageStore(picture, ivec2(pixel.x, int(frame.size.y) - 1 - pixel.y), vec4(is_linear ? to_srgb(color) : color, 1.0));
}
