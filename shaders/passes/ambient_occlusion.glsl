// Screen-space ambient occlusion (SSAO), at half resolution: from depth and the G-buffer's normals to how much of the
// sky each surface sees. Samples on a spiral count by the cosine of their elevation, fading out with distance. Each
// pixel of a 4 x 4 tile turns the spiral differently, and deferred_lighting.glsl averages the tile.
#include "../include/frame.glsl"
#include "../include/gbuffer.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(location = 0) uniform vec2 radius_and_strength;
layout(binding = depth_unit) uniform sampler2D depths;
layout(binding = gbuffer_unit) uniform usampler2D gbuffer;
// The distance ahead, as a float whose lowest eight bits are the visibility.
layout(binding = target_image, r32ui) writeonly uniform uimage2D visibilities;

const int sample_count = 8;

vec3 point_at(ivec2 pixel) { return from_eye_at(vec2(pixel) + 0.5, distance_or_sky(texelFetch(depths, pixel, 0).x)); }

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), pixel = 2 * texel, last = ivec2(frame.size) - 1;
    if (any(greaterThan(pixel, last))) return;
    vec3 point = point_at(pixel), normal = unpack_gbuffer(texelFetch(gbuffer, pixel, 0)).smooth_normal;
    float ahead = dot(point, frame.forward), metres = metres_per_pixel(ahead);
    // Close up, the radius shrinks, so that the samples stay near each other in the cache.
    float pixels = min(radius_and_strength.x / metres, 0.15 * frame.size.y), radius = pixels * metres, hidden = 0.0;
    int turn = (texel.x & 3) * 4 + (texel.y & 3);
    float first = (float(turn * 7 & 15) + 0.5) / 16.0, angle = float(turn) * (pi / 8.0);
    const mat2 golden_angle = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
    vec2 direction = vec2(cos(angle), sin(angle));
    for (int i = 0; i < sample_count && pixels > 2.0; ++i, direction = golden_angle * direction) {
        float along = (float(i) + first) / float(sample_count);
        vec3 offset = point_at(clamp(pixel + ivec2(round(direction * (1.5 + along * pixels))), ivec2(0), last)) - point;
        float distance2 = dot(offset, offset) + 1e-30;
        // The bias keeps a curved mesh from shading itself between its vertices.
        hidden += max(dot(offset, normal) * inversesqrt(distance2) - 0.12, 0.0) *
                  max(1.0 - distance2 / (2.0 * radius * radius), 0.0);
    }
    float visibility = clamp(1.0 - 3.0 * radius_and_strength.y * hidden / float(sample_count), 0.0, 1.0);
    imageStore(visibilities, texel, uvec4(floatBitsToUint(ahead) & ~255u | uint(visibility * 255.0 + 0.5)));
}
