// Direct volume rendering by ray marching, with emission and absorption. It composites from front to back, with a
// sample for each voxel's length, as far as the nearest opaque surface. Each step absorbs by the Beer-Lambert law, so
// the result does not depend on the step. It blends over the tone-mapped picture, so that the colours are the legend's.
#include "../include/frame.glsl"
#include "../include/color_map.glsl"
#include "../include/srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(location = 0) uniform vec3 box_low;
layout(location = 1) uniform vec3 box_size;
layout(location = 2) uniform float voxel;    // Its side, in metres.
layout(location = 3) uniform float density;  // Extinction per metre, at an opacity of 1.
layout(binding = drawable_unit) uniform sampler3D places;
layout(binding = depth_unit) uniform sampler2D depths;
layout(binding = target_image, rgba8) uniform image2D picture;

// The texture unit is the bottleneck, so the transfer function is not read through it.
shared vec4 table[nan_entry + 1];

void main() {
    table[gl_LocalInvocationIndex] = texelFetch(color_map, int(gl_LocalInvocationIndex));
    if (gl_LocalInvocationIndex == 0) table[nan_entry] = texelFetch(color_map, nan_entry);
    barrier();
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 start, ray = ray_through(vec2(pixel) + 0.5, start);
    // In the box's own coordinates, from 0 to 1.
    vec3 origin = (frame.eye + start - box_low) / box_size, heading = ray / box_size;
    vec3 safe = mix(heading, vec3(1e-12), lessThan(abs(heading), vec3(1e-12)));
    vec3 to_low = -origin / safe, to_high = (1.0 - origin) / safe;
    vec3 entries = min(to_low, to_high), exits = max(to_low, to_high);
    float ahead = dot(ray, frame.forward);
    float from = max(max(entries.x, entries.y), max(entries.z, frame.near_distance / ahead));
    float to = min(min(exits.x, exits.y), min(exits.z, distance_or_sky(texelFetch(depths, pixel, 0).x) / ahead));
    if (!(to > from)) return;

    int count = clamp(int(ceil((to - from) / voxel)), 1, 8192);
    float stride = (to - from) / float(count), clear = 1.0, exponent = -density * stride / log(2.0);
    vec3 light = vec3(0.0), at = origin + heading * (from + 0.5 * stride);
    // Four samples are fetched before any is used, so that their latencies overlap.
    for (int left = count; left > 0 && clear > 1e-4; left -= 4) {
        vec4 sampled;
        for (int k = 0; k < 4; ++k, at += heading * stride) sampled[k] = textureLod(places, at, 0.0).x;
        for (int k = 0; k < 4; ++k) {
            vec4 entry = table[entry_of(sampled[k])];
            float behind = k < left ? clear * exp2(exponent * entry.a) : clear;
            light += entry.rgb * (clear - behind);
            clear = behind;
        }
    }
    imageStore(picture, pixel, to_srgb(vec4(light, 1.0 - clear) + from_srgb(imageLoad(picture, pixel)) * clear));
}
