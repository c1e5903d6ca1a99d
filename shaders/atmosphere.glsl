// The light of the sky, without the sun's disc. The background, fog and ambient light all come from here.
#include "frame.glsl"

vec3 sky_light(vec3 direction) {
    float low = 1.0 - max(direction.y, 0.0);
    low *= low;
    float sunward = 0.5 + 0.5 * dot(direction, frame.towards_sun);
    sunward *= sunward;
    sunward *= sunward;
    return mix(frame.zenith.rgb, frame.horizon.rgb, low * low) + frame.sun.rgb * (0.22 * sunward * sunward * low * low * low);
}

// Roughly what arrives from all round `direction`, averaged over a lobe that widens with `blur`.
vec3 ambient_light(vec3 direction, float blur) {
    vec3 above = mix(sky_light(direction), mix(frame.zenith.rgb, frame.horizon.rgb, 0.4), blur);
    return mix(frame.ground.rgb, above, smoothstep(-0.05 - blur, 0.05 + blur, direction.y));
}
