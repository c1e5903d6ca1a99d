// Physically based shading with glTF's metallic-roughness model, under image-based lighting (IBL), the sun and punctual
// lights: from an Appearance to the light seen. The names and sources of the BRDF's terms are from Filament's brdf.fs.
#include "gbuffer.glsl"
#include "atmosphere.glsl"
#include "light_clusters.glsl"
#include "shadow.glsl"

layout(binding = prefiltered_unit) uniform samplerCubeArray prefiltered;
layout(
    binding = brdf_lut_unit) uniform sampler2D brdf_lut;  // The split sum's scale and bias of f0, by nv and roughness.

// Returns the specular albedo of single scattering, and sets `multi` to that of multiple scattering, so no energy is
// lost (Fdez-Aguera, "A Multiple-Scattering Microfacet Model for Real-Time Image Based Lighting", 2019).
vec3 specular_albedo(vec3 f0, vec2 dfg, out vec3 multi) {
    vec3 single = f0 * dfg.x + dfg.y, mean_fresnel = f0 + (1.0 - f0) / 21.0;
    float missed = 1.0 - dfg.x - dfg.y;
    multi = single * mean_fresnel * missed / (1.0 - mean_fresnel * missed);
    return single;
}

// The GGX normal distribution (Walter et al. 2007). `alpha2` is the roughness to the fourth power.
float D_GGX(float nh, float alpha2) {
    float d = nh * nh * (alpha2 - 1.0) + 1.0;
    return alpha2 / (pi * d * d);
}

// Height-correlated Smith masking and shadowing (Heitz 2014), divided by 4 nl nv.
float V_SmithGGXCorrelated(float nv, float nl, float alpha2) {
    return 0.5 / (nl * sqrt(mix(nv * nv, 1.0, alpha2)) + nv * sqrt(mix(nl * nl, 1.0, alpha2)));
}

// The Fresnel term (Schlick 1994). `f0` is the reflectance at normal incidence.
vec3 F_Schlick(vec3 f0, float vh) {
    float grazing = 1.0 - vh, grazing2 = grazing * grazing;
    return mix(f0, vec3(1.0), grazing2 * grazing2 * grazing);
}

// Lambert diffuse plus Cook-Torrance specular, times the cosine. `gain` restores the energy of multiple scattering.
vec3 brdf(vec3 n, vec3 v, vec3 l, vec3 diffuse, vec3 f0, vec3 gain, float alpha2) {
    vec3 h = normalize(v + l + 1e-10), fresnel = F_Schlick(f0, clamp(dot(v, h), 0.0, 1.0));
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = clamp(dot(n, h), 0.0, 1.0);
    return (diffuse / pi + fresnel * gain * (D_GGX(nh, alpha2) * V_SmithGGXCorrelated(nv, nl, alpha2))) * nl;
}

// Returns what arrives from a punctual light, with the range and cone attenuation of glTF's KHR_lights_punctual. It
// sets `l` to the direction towards it.
vec3 light_from(int i, vec3 from_eye, vec3 smooth_normal, out vec3 l) {
    Light source = lights[i];
    vec3 towards = i < frame.directional_count ? source.from_eye : source.from_eye - from_eye;
    float distance2 = max(dot(towards, towards), 1e-12),
          ratio2 = distance2 * source.inverse_range * source.inverse_range;
    l = towards * inversesqrt(distance2);
    float cone = clamp(-dot(l, source.direction) * source.cone_scale + source.cone_offset, 0.0, 1.0);
    float attenuation = cone * cone * max(1.0 - ratio2 * ratio2, 0.0) / distance2;
    if (attenuation > 0.0 && source.first_layer >= 0) attenuation *= light_visibility(source, from_eye, smooth_normal);
    return attenuation > 0.0 ? source.intensity * attenuation : vec3(0.0);
}

vec3 reflected_light(Appearance a, vec3 from_eye, float sun) {
    vec3 n = a.normal, v = towards_eye(from_eye);
    vec2 dfg = textureLod(brdf_lut, vec2(abs(dot(n, v)), a.roughness), 0.0).xy;
    vec3 metal_multi, metal = specular_albedo(a.base_color, dfg, metal_multi);
    vec3 dielectric_multi, dielectric = specular_albedo(vec3(0.04), dfg, dielectric_multi);
    vec3 diffuse = a.base_color * (1.0 - dielectric - dielectric_multi) * (1.0 - a.metallic);

    // IBL by the split sum: see ibl_prefilter.glsl. Mip 0 is for a mirror, and the last is four texels across.
    float last_mip = log2(float(textureSize(prefiltered, 0).x)) - 2.0, alpha = a.roughness * a.roughness;
    vec3 radiance =
        textureLod(prefiltered, vec4(mix(reflect(-v, n), n, alpha * alpha), 0.0), a.roughness * last_mip).rgb;
    vec3 irradiance = textureLod(prefiltered, vec4(n, 1.0), last_mip - 2.0).rgb;
    vec3 light = (mix(dielectric, metal, a.metallic) * radiance +
                  (diffuse + mix(dielectric_multi, metal_multi, a.metallic)) * irradiance) *
                 a.occlusion;

    vec3 f0 = mix(vec3(0.04), a.base_color, a.metallic), gain = 1.0 + f0 * (1.0 / (dfg.x + dfg.y) - 1.0);
    float alpha2 = max(alpha * alpha, 2e-5);
    light += frame.sun.rgb * sun * brdf(n, v, frame.towards_sun, diffuse, f0, gain, alpha2);
    ivec3 masks = masks_at(from_eye);
    for (int word = 0; word < mask_words(); ++word) {
        uint mask = light_masks[masks.x + word] & light_masks[masks.y + word] & light_masks[masks.z + word];
        for (; mask != 0u; mask &= mask - 1u) {
            vec3 l, arriving = light_from(32 * word + findLSB(mask), from_eye, a.smooth_normal, l);
            if (arriving != vec3(0.0)) light += arriving * brdf(n, v, l, diffuse, f0, gain, alpha2);
        }
    }
    return light;
}

// Returns the light that reaches the eye from a surface, through fog. `sun` is the unshadowed fraction of sunlight.
vec3 shade(Appearance a, vec3 from_eye, float sun) {
#if defined(SHOW_WIREFRAME)
    return vec3(0.02, 0.35, 0.1);
#elif defined(SHOW_NORMALS)
    return pow(a.normal * 0.5 + 0.5001, vec3(2.2));
#else
    vec3 light = a.is_unlit ? a.base_color : a.glow + reflected_light(a, from_eye, sun);
    return min(mix(sky_light(-towards_eye(from_eye)), light, exp(-length(from_eye) * frame.fog_per_metre)), 6e4);
#endif
}
