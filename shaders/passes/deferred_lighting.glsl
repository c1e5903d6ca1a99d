// Deferred lighting: reads the G-buffer and depth, and writes each pixel's HDR light, or the sky. It is a compute
// shader, which a data-centre GPU runs on far more of its multiprocessors than it does a fragment shader.
#include "../include/lighting.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = depth_unit) uniform sampler2D depths;
layout(binding = gbuffer_unit) uniform usampler2D gbuffer;
layout(binding = second_source_unit) uniform usampler2D second_gbuffer;
layout(binding = target_image, rgba16f) writeonly uniform image2D picture;

// Returns the fraction of a horizontal floor's light that comes from the sun.
float sun_fraction() {
    float direct = dot(frame.sun.rgb, vec3(1.0)) * max(frame.towards_sun.y, 0.0);
    return direct / (direct + pi * dot(environment_light(vec3(0.6, 0.8, 0.0), 3.0), vec3(1.0)) + 1e-9);
}

vec3 sky_along(vec3 ray) {
    float from_sun = distance(ray, frame.towards_sun);
    float glare = 8.0 * (1.0 - smoothstep(0.011, 0.014, from_sun)) + 0.002 / (from_sun * from_sun + 0.003);
    return min(environment_light(ray, 0.0) + frame.sun.rgb * glare * smoothstep(-0.01, 0.01, ray.y), 6e4);
}

#ifdef AMBIENT_OCCLUSION
layout(binding = source_unit) uniform usampler2D visibilities;

// A bilateral upsample of ambient_occlusion.glsl's result: the mean of those of 4 x 4 texels that are on this surface.
float sky_visibility(ivec2 pixel, vec3 from_eye, vec3 normal) {
    float ahead = dot(from_eye, frame.forward);
    float per_metre =
        max(abs(dot(normal, towards_eye(from_eye))), 0.1) / (12.0 * metres_per_pixel(ahead) + 1e-4 * ahead);
    vec2 sum = vec2(1e-4), size = vec2(textureSize(visibilities, 0));
    for (int i = 0; i < 4; ++i) {
        vec2 corner = vec2((pixel + 1) / 2) + vec2(i & 1, i >> 1) * 2.0 - 1.0;
        uvec4 words = textureGather(visibilities, corner / size);
        bvec4 is_in = lessThan(corner.xxyy - vec4(1.0, 0.0, 1.0, 0.0), frame.size.xxyy / 2.0);
        vec4 weights = mix(vec4(0.0), clamp(2.0 - 2.0 * abs(uintBitsToFloat(words) - ahead) * per_metre, 0.0, 1.0),
                           bvec4(uvec4(is_in.xyyx) & uvec4(is_in.wwzz)));
        sum += vec2(dot(weights, vec4(words & 255u)) / 255.0, dot(weights, vec4(1.0)));
    }
    return sum.x / sum.y;
}

// What hides the sky also reflects it. This sums those bounces, as if it had the surface's own albedo, squared since it
// is in shade itself.
float with_bounces(float visibility, vec3 color) {
    float albedo = dot(color, color) / 3.0;
    return (visibility + 1e-4) / (1.0 + 1e-4 - albedo * (1.0 - visibility));
}
#endif

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 start, ray = ray_through(vec2(pixel) + 0.5, start);
#ifdef ONLY_SKY
    const float depth = 0.0;
#else
    float depth = texelFetch(depths, pixel, 0).x;
#endif
    bool is_mesh = depth > 0.0, is_floor = frame.floor_opacity > 0.0 && ray.y < 0.0 && frame.floor_above_eye < start.y;
    uvec4 texel = texelFetch(gbuffer, pixel, 0);
    Appearance a = unpack_gbuffer(texel);
    Lobes lobes = no_lobes;
#ifdef LOBES
    if ((texel.w & lobes_bit) != 0u) lobes = unpack_lobes(texelFetch(second_gbuffer, pixel, 0));
#endif

    vec3 from_eye = start + ray * (is_mesh ? distance_ahead(depth) / dot(ray, frame.forward)
                                           : (frame.floor_above_eye - start.y) / ray.y);
#ifdef AMBIENT_OCCLUSION
    if (is_mesh)
        a.occlusion = min(a.occlusion, with_bounces(sky_visibility(pixel, from_eye, a.smooth_normal), a.base_color));
#endif
    float sun = is_mesh || is_floor ? sun_visibility(from_eye, is_mesh ? a.smooth_normal : vec3(0.0, 1.0, 0.0)) : 1.0;
    vec4 color =
        vec4(is_mesh ? shade(a, lobes, from_eye, sun) : sky_along(ray) * (1.0 - sun_fraction() * (1.0 - sun)), 1.0);
    if (is_mesh && is_exact(texel)) color = vec4(min(a.base_color / max(frame.exposure, 1e-9), 6e4), exact_alpha);
    if (!is_mesh && frame.background.a >= 0.0) color = vec4(0.0, 0.0, 0.0, sun_fraction() * (1.0 - sun));
#ifdef IN_HOST
    // Alpha is how much of the host's own picture is covered. The host's surfaces are zero in the G-buffer.
    if (is_mesh && texel.w == 0u) color = vec4(0.0);
#ifndef DRAWS_SKY
    if (!is_mesh) color = vec4(0.0, 0.0, 0.0, sun_fraction() * (1.0 - sun));
#endif
#endif
    imageStore(picture, pixel, color);
}
