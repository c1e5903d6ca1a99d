// Supersampling, by averaging tone-mapped pictures that were each drawn with a different sub-pixel jitter. Every frame
// starts with a plain picture. While that stays the same, the samples so far still hold.
#include "../include/frame.glsl"
#include "../include/srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(location = 0) uniform int job;
layout(location = 1) uniform float count;  // Of the samples so far.
layout(binding = source_unit) uniform sampler2D plain;
layout(binding = target_image, rgba8) uniform image2D picture;
layout(binding = sums_image, rgba32f) uniform image2D sums;  // Of linear colours, premultiplied.
layout(std430, binding = output_block) writeonly buffer Change { uint has_changed; };

const int restart = 0, compare = 1, add = 2, show = 3;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    if (job == compare && distance(imageLoad(picture, pixel), texelFetch(plain, pixel, 0)) > 0.5 / 255.0)
        has_changed = 1u;
    if (job == restart) imageStore(sums, pixel, vec4(0.0));
    if (job == add) imageStore(sums, pixel, imageLoad(sums, pixel) + from_srgb(imageLoad(picture, pixel)));
    if (job != show) return;
    // A few samples are rougher than the plain picture, so that makes their number up to four.
    vec4 sum = imageLoad(sums, pixel) + from_srgb(texelFetch(plain, pixel, 0)) * max(4.0 - count, 0.0);
    imageStore(picture, pixel, to_srgb(sum / max(count, 4.0)));
}
