// Bloom: one step of a mip chain, from `source` to `target`. The bright parts of the HDR picture are downsampled again
// and again, and each level is then upsampled into the one above. The blur has a sharp centre and a wide tail.
#include "../include/frame.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
const int bright_pass = 0, downscale = 1, upscale = 2;
layout(location = 0) uniform int op;
layout(location = 1) uniform int source_level;
layout(location = 2) uniform ivec4 sizes;  // Of the source's level, and of the target's.
layout(binding = source_unit) uniform sampler2D source;
layout(binding = target_image, rgba16f) uniform image2D target;

// Only light that is too bright for the tone map blooms. The clamp stops a single bright pixel from flashing.
vec3 soft_threshold(vec3 light) {
    light = clamp(light * frame.exposure, 0.0, 24.0);
    float peak = max(light.r, max(light.g, light.b)), over = max(peak - 1.0, 0.0);
    return light * (over * over / ((over + 0.5) * peak + 1e-6));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = sizes.zw;
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 uv = (vec2(pixel) + 0.5) / size, offset = (op == upscale ? 1.0 : 0.5) / vec2(size);
    vec3 sum = vec3(0.0);
    for (int corner = 0; corner < 4; ++corner) {
        vec2 at = uv + offset * vec2((corner & 1) * 2 - 1, (corner & 2) - 1);
        vec3 light = sample_picture(source, at * sizes.xy, sizes.xy, source_level).rgb;
        sum += op == bright_pass ? soft_threshold(light) : light;
    }
    imageStore(target, pixel, vec4(op == upscale ? mix(imageLoad(target, pixel).rgb, sum / 4.0, 0.7) : sum / 4.0, 1.0));
}
