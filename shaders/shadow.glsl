// How much of the sun reaches a point. engine/src/systems/cascades.cpp places the cascades.
#include "frame.glsl"

#ifdef SHADOW_TAPS
layout(binding = 22) uniform sampler2DArrayShadow shadow_maps;

float sunlight_in(int cascade, vec3 from_eye, vec3 normal) {
    // The filter reaches two texels, over which a slanted surface would shade itself. So it is lifted off that.
    float slant = length(cross(normal, frame.towards_sun));
    vec3 lifted = from_eye + (normal * (2.2 * slant) + frame.towards_sun * 0.7) * frame.cascade_texels[cascade];
    vec3 place = vec4(lifted, 1.0) * frame.to_cascades[cascade];
    vec4 at = vec4(place.xy * 0.5 + 0.5, cascade, place.z);
    // Each look-up blends four comparisons, and they overlap to make a tent. Larger maps need more for the same softness.
    vec2 texel = 1.0 / vec2(textureSize(shadow_maps, 0).xy);
    vec2 sum = vec2(0.0);
    for (int y = 0; y < SHADOW_TAPS; ++y) {
        for (int x = 0; x < SHADOW_TAPS; ++x) {
            vec2 offset = vec2(x, y) - 0.5 * (SHADOW_TAPS - 1), weight = 2.0 - abs(offset);
            sum += vec2(textureGrad(shadow_maps, at + vec4(offset * texel, 0.0, 0.0), vec2(0.0), vec2(0.0)), 1.0) * weight.x * weight.y;
        }
    }
    return sum.x / sum.y;
}

// Each cascade fades into the next over the last tenth of its distance, and the last into full light.
float sunlight(vec3 from_eye, vec3 normal) {
    float ahead = dot(from_eye, frame.forward), shade = 0.0, left = 1.0;
    int cascade = int(dot(step(frame.cascade_ends.xyz, vec3(ahead)), vec3(1.0)));
    for (; cascade < cascade_count && left > 0.0; ++cascade) {
        float share = left * clamp(10.0 * (1.0 - ahead / frame.cascade_ends[cascade]), 0.0, 1.0);
        shade += share * (1.0 - sunlight_in(cascade, from_eye, normal));
        left -= share;
    }
    return 1.0 - shade;
}
#else
float sunlight(vec3 from_eye, vec3 normal) { return 1.0; }
#endif
