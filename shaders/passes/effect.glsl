// A user's post-processing effect, from one HDR picture to another. The user's file defines `vec3 effect(vec2 pixel)`,
// in linear light. Pixels count from the top left, and their centres are at half-integers.
#include "../include/frame.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = source_unit) uniform sampler2D source_light;
layout(binding = depth_unit) uniform sampler2D source_depths;
layout(binding = target_image, rgba16f) writeonly uniform image2D target_light;

vec3 color_at(vec2 pixel) {
    return sample_picture(source_light, vec2(pixel.x, frame.size.y - pixel.y), frame.size, 0).rgb;
}

// Returns the distance ahead of the camera, in metres. The sky is at 1e18.
float distance_at(vec2 pixel) {
    ivec2 texel = ivec2(clamp(vec2(pixel.x, frame.size.y - pixel.y), vec2(0.0), frame.size - 1.0));
    return distance_or_sky(texelFetch(source_depths, texel, 0).x);
}

#insert effect

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 color = effect_0(vec2(pixel.x + 0.5, frame.size.y - pixel.y - 0.5));
    imageStore(target_light, pixel, vec4(clamp(color, 0.0, 6e4), texelFetch(source_light, pixel, 0).a));
}
