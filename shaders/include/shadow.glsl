// Shadow mapping: the fraction of a light that reaches a point. engine/src/visibility/cascades.cpp fits the sun's
// cascades, and light_shadows.cpp beside it places the maps of point and spot lights.
#include "lights.glsl"

vec4 tent_weights(float f, const int taps) {
    return taps == 3 ? vec4(1.0 - f, 2.0 - f, 1.0 + f, f) / 4.0 : vec4(1.0 - f, 1.0, f, 0.0) / 2.0;
}

// Percentage-closer filtering (PCF) with a tent `taps` + 1 texels wide; larger maps need more taps for the same
// softness. The comparisons are made here, since maps merged with the rasteriser's are not depth textures.
float pcf(sampler2DArray maps, int layer, vec3 clip, const int taps) {
    vec2 side = vec2(textureSize(maps, 0).xy), corner = (clip.xy * 0.5 + 0.5) * side - 0.5 * taps, f = fract(corner);
    vec4 across = tent_weights(f.x, taps), along = tent_weights(f.y, taps);
    float sum = 0.0;
    for (int i = 0; i < 4; ++i) {
        vec2 at = (corner - f + vec2(i & 1, i >> 1) * 2.0 + 1.0) / side, x = (i & 1) == 0 ? across.xy : across.zw,
             y = i < 2 ? along.xy : along.zw;
        sum += dot(step(textureGather(maps, vec3(at, layer)), vec4(max(clip.z, 0.0))), x.xyyx * y.yyxx);
    }
    return sum;
}

// A normal-offset bias, in texels, stops shadow acne. The filter reaches two texels, so the bias grows with the slope.
vec3 shadow_bias(vec3 normal, vec3 towards_light) {
    return normal * (2.2 * length(cross(normal, towards_light))) + towards_light * 0.7;
}

#ifdef HAS_LIGHT_SHADOWS
layout(binding = light_shadow_maps_unit) uniform sampler2DArray light_shadow_maps;

float light_visibility(Light light, vec3 from_eye, vec3 normal) {
    vec3 offset = from_eye - light.from_eye, size = abs(offset), forward = light.direction;
    int layer = light.first_layer;
    if (light.shadow_slope < 0.0) {
        vec3 axis = size.x >= max(size.y, size.z) ? vec3(1.0, 0.0, 0.0)
                    : size.y >= size.z            ? vec3(0.0, 1.0, 0.0)
                                                  : vec3(0.0, 0.0, 1.0);
        bool is_negative = dot(offset, axis) < 0.0;
        forward = is_negative ? -axis : axis;
        layer += int(dot(axis, vec3(0.0, 2.0, 4.0))) + int(is_negative);
    }
    vec3 right = normalize(cross(forward, abs(forward.y) < 0.99 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    float slope = abs(light.shadow_slope),
          texel = 2.0 * slope * dot(offset, forward) / float(textureSize(light_shadow_maps, 0).x);
    // Depth is measured along the map's axis, so a surface that faces the light still slopes if it is off that.
    offset += (shadow_bias(normal, -normalize(offset)) + normal * (0.6 * length(cross(normal, forward)))) * texel;
    vec3 clip = vec3(vec2(dot(offset, right), dot(offset, cross(right, forward))) / slope, light.shadow_near);
    return pcf(light_shadow_maps, layer, clip / max(dot(offset, forward), 1e-20), 2);
}
#else
float light_visibility(Light light, vec3 from_eye, vec3 normal) { return 1.0; }
#endif

#ifdef SHADOW_TAPS
layout(binding = shadow_maps_unit) uniform sampler2DArray shadow_maps;

float cascade_visibility(int cascade, vec3 from_eye, vec3 normal) {
    vec3 biased = from_eye + shadow_bias(normal, frame.towards_sun) * frame.cascade_texels[cascade];
    return pcf(shadow_maps, cascade, vec4(biased, 1.0) * frame.to_cascades[cascade], SHADOW_TAPS);
}

// Each cascade fades into the next over the last tenth of its distance, and the last into full light.
float sun_visibility(vec3 from_eye, vec3 normal) {
    float ahead = dot(from_eye, frame.forward), shadow = 0.0, remaining = 1.0;
    int cascade = int(dot(step(frame.cascade_ends.xyz, vec3(ahead)), vec3(1.0)));
    for (; cascade < cascade_count && remaining > 0.0; ++cascade) {
        float weight = remaining * clamp(10.0 * (1.0 - ahead / frame.cascade_ends[cascade]), 0.0, 1.0);
        shadow += weight * (1.0 - cascade_visibility(cascade, from_eye, normal));
        remaining -= weight;
    }
    return 1.0 - shadow;
}
#else
float sun_visibility(vec3 from_eye, vec3 normal) { return 1.0; }
#endif
