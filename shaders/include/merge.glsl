// Merges a kernel's per-pixel words into the G-buffer, where they are nearer than GL's depth. The file that includes
// this defines the two functions below. A compute shader cannot write a depth texture, so the nearer depths go into a
// buffer, which GL then copies there.
#include "frame.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = kernel_pixels_unit) uniform usamplerBuffer words;
layout(binding = depth_unit) uniform sampler2D depths;
layout(binding = target_image, rgba32ui) writeonly uniform uimage2D gbuffer;
layout(std430, binding = output_block) writeonly buffer Merged { float merged_depths[]; };

float depth_in(uvec2 word);
uvec4 gbuffer_in(uvec2 word);

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    int at = pixel.y * int(frame.size.x) + pixel.x;
    uvec2 word = texelFetch(words, at).xy;
    float by_kernels = min(depth_in(word), 1.0), by_gl = texelFetch(depths, pixel, 0).x;
    merged_depths[at] = max(by_kernels, by_gl);
    if (by_kernels > by_gl) imageStore(gbuffer, pixel, gbuffer_in(word));
}
