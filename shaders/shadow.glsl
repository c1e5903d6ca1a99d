// How much of the sun reaches a point. engine/src/systems/cascades.cpp places the cascades.
#include "frame.glsl"

#ifdef HAS_SHADOWS
layout(binding = 22) uniform sampler2DArrayShadow shadow_maps;

float sunlight_in(int cascade, vec3 from_eye, vec3 normal) {
    // The filter reaches two texels, over which a slanted surface would shade itself. So it is lifted off that.
    float slant = length(cross(normal, frame.towards_sun));
    vec3 lifted = from_eye + (normal * (2.2 * slant) + frame.towards_sun * 0.7) * frame.cascade_texels[cascade];
    vec3 place = vec4(lifted, 1.0) * frame.to_cascades[cascade];
    vec4 at = vec4(place.xy * 0.5 + 0.5, cascade, place.z);
    // Each look-up blends four comparisons. These overlap to make a tent, four texels wide.
    vec2 texel = 1.0 / vec2(textureSize(shadow_maps, 0).xy);
    float sum = 0.0;
    for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) {
            sum += textureGrad(shadow_maps, at + vec4(vec2(x, y) * texel, 0.0, 0.0), vec2(0.0), vec2(0.0)) * (2 - abs(x)) * (2 - abs(y));
        }
    }
    return sum / 16.0;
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
