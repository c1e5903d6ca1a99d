// Merges a kernel's per-pixel words into the G-buffer, where they are nearer than GL's depth. The file that includes
// this defines the two functions below. A compute shader cannot write a depth buffer, so the nearer depths go into a
// plain texture, which may be the one that it reads.
#include "frame.glsl"
#include "overflow.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = kernel_pixels_unit) uniform usamplerBuffer words;
layout(binding = depth_unit) uniform sampler2D depths;
layout(binding = target_image, rgba32ui) writeonly uniform uimage2D gbuffer;
layout(binding = depth_image, r32f) writeonly uniform image2D merged_depths;

float depth_in(uvec2 word);
uvec4 gbuffer_in(uvec2 word);

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    uvec2 word = texelFetch(words, pixel.y * int(frame.size.x) + pixel.x).xy;
    float by_kernels = min(depth_in(word), 1.0), by_gl = has_gl_drawn() ? texelFetch(depths, pixel, 0).x : 0.0;
    imageStore(merged_depths, pixel, vec4(max(by_kernels, by_gl)));
    if (by_kernels > by_gl) imageStore(gbuffer, pixel, gbuffer_in(word));
}
