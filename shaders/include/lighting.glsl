// Physically based shading with glTF's metallic-roughness model, under image-based lighting (IBL), the sun and punctual
// lights: from an Appearance to the light seen. The names and sources of the BRDF's terms are from Filament's brdf.fs.
#include "lobes.glsl"
#include "atmosphere.glsl"
#include "light_clusters.glsl"
#include "shadow.glsl"

layout(binding = prefiltered_unit) uniform samplerCubeArray prefiltered;
// By nv and roughness: the split sum's scale and bias of f0, and the albedo of sheen.
layout(binding = brdf_lut_unit) uniform sampler2D brdf_lut;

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

// The Fresnel term (Schlick 1994). `f0` is the reflectance at normal incidence, and `f90` at grazing.
vec3 F_Schlick(vec3 f0, float f90, float vh) {
    float grazing = 1.0 - vh, grazing2 = grazing * grazing;
    return mix(f0, vec3(f90), grazing2 * grazing2 * grazing);
}

// Sheen, as glTF's KHR_materials_sheen gives it: the Charlie distribution, and Ashikhmin's visibility.
// engine/src/render/passes/ibl.cpp integrates the same.
float sheen_lobe(float nv, float nl, float nh, float roughness) {
    float power = 1.0 / max(roughness * roughness, 0.01);
    return (2.0 + power) * pow(max(1.0 - nh * nh, 1e-6), 0.5 * power) / (2.0 * pi) / (4.0 * (nl + nv - nl * nv));
}

// A surface's reflectance for one view, ready for many lights. `gain` restores the energy of multiple scattering.
struct Brdf {
    vec3 n, v, diffuse, f0, gain;
    float f90, alpha2;
    float under_sheen, under_coat;  // What each lets through to the layers below.
};

float alpha2_of(float roughness) { return max(roughness * roughness * roughness * roughness, 2e-5); }

// Cook-Torrance specular, without its Fresnel term, times the cosine.
float specular_lobe(vec3 n, vec3 v, vec3 l, vec3 h, float alpha2) {
    float nl = max(dot(n, l), 0.0);
    return D_GGX(clamp(dot(n, h), 0.0, 1.0), alpha2) * V_SmithGGXCorrelated(max(dot(n, v), 1e-3), nl, alpha2) * nl;
}

// Lambert diffuse plus specular, under any sheen and clearcoat, times the cosine.
vec3 brdf(Brdf b, Lobes lobes, vec3 l) {
    vec3 h = normalize(b.v + l + 1e-10);
    float nl = max(dot(b.n, l), 0.0), vh = clamp(dot(b.v, h), 0.0, 1.0);
    vec3 value = b.diffuse * (nl / pi) + F_Schlick(b.f0, b.f90, vh) * b.gain * specular_lobe(b.n, b.v, l, h, b.alpha2);
#ifdef LOBES
    if (b.under_sheen < 1.0)
        value = value * b.under_sheen +
                lobes.sheen * (sheen_lobe(max(dot(b.n, b.v), 1e-3), nl, dot(b.n, h), lobes.sheen_roughness) * nl);
    if (lobes.coat > 0.0)
        value = value * b.under_coat +
                F_Schlick(vec3(0.04), 1.0, vh) *
                    (lobes.coat * specular_lobe(lobes.coat_normal, b.v, l, h, alpha2_of(lobes.coat_roughness)));
#endif
    return value;
}

// IBL by the split sum: see ibl_prefilter.glsl. Mip 0 is for a mirror, and the last is four texels across.
float last_mip() { return log2(float(textureSize(prefiltered, 0).x)) - 2.0; }

vec3 radiance_from(vec3 n, vec3 v, float roughness) {
    return textureLod(prefiltered, vec4(mix(reflect(-v, n), n, alpha2_of(roughness)), 0.0), roughness * last_mip()).rgb;
}

float largest(vec3 color) { return max(color.r, max(color.g, color.b)); }

// Puts sheen and clearcoat over the light from the sky, and tells `b` what they let through.
vec3 add_layers(vec3 light, inout Brdf b, Lobes lobes) {
    if (lobes.sheen != vec3(0.0)) {
        vec3 albedo = lobes.sheen * textureLod(brdf_lut, vec2(abs(dot(b.n, b.v)), lobes.sheen_roughness), 0.0).z;
        b.under_sheen = min(1.0 - largest(albedo), 0.9999);
        light = light * b.under_sheen + albedo * radiance_from(b.n, b.v, mix(0.6, 1.0, lobes.sheen_roughness));
    }
    if (lobes.coat > 0.0) {
        vec2 dfg = textureLod(brdf_lut, vec2(abs(dot(lobes.coat_normal, b.v)), lobes.coat_roughness), 0.0).xy;
        b.under_coat = 1.0 - lobes.coat * (0.04 * dfg.x + dfg.y);
        light = mix(radiance_from(lobes.coat_normal, b.v, lobes.coat_roughness), light, b.under_coat);
    }
    return light;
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

// Returns what a surface emits and reflects, and sets `transmitted` to the share that it passes of what is behind it.
vec3 outgoing_light(Appearance a, Lobes lobes, vec3 from_eye, float sun, out vec3 transmitted) {
    vec3 n = a.normal, v = towards_eye(from_eye);
    vec2 dfg = textureLod(brdf_lut, vec2(abs(dot(n, v)), a.roughness), 0.0).xy;
    vec3 metal_multi, metal = specular_albedo(a.base_color, dfg, metal_multi);
    vec3 dielectric_multi, dielectric = specular_albedo(lobes.f0, dfg, dielectric_multi) * lobes.specular;
    dielectric_multi *= lobes.specular;
    vec3 entering = a.base_color * ((1.0 - largest(dielectric + dielectric_multi)) * (1.0 - a.metallic));
    vec3 f0 = mix(lobes.f0 * lobes.specular, a.base_color, a.metallic);
    Brdf b = Brdf(n, v, entering * (1.0 - lobes.transmission), f0, 1.0 + f0 * (1.0 / (dfg.x + dfg.y) - 1.0),
                  mix(lobes.specular, 1.0, a.metallic), alpha2_of(a.roughness), 1.0, 1.0);

    vec3 irradiance = textureLod(prefiltered, vec4(n, 1.0), last_mip() - 2.0).rgb;
    vec3 light = mix(dielectric, metal, a.metallic) * radiance_from(n, v, a.roughness) +
                 (b.diffuse + mix(dielectric_multi, metal_multi, a.metallic)) * irradiance;
#ifdef LOBES
    light = add_layers(light, b, lobes);
#endif
    transmitted = entering * (lobes.transmission * b.under_sheen * b.under_coat);
    light = light * a.occlusion + a.glow * b.under_coat + frame.sun.rgb * sun * brdf(b, lobes, frame.towards_sun);

#ifdef HAS_LIGHTS
    // The test comes last, since software GL runs the body of any loop once more than a test at its top allows.
    LightWalk walk = first_light(from_eye);
    do {
        if (walk.mask != 0u) {
            vec3 l, arriving = light_from(32 * walk.word + findLSB(walk.mask), from_eye, a.smooth_normal, l);
            if (arriving != vec3(0.0)) light += arriving * brdf(b, lobes, l);
        }
    } while (next_light(walk));
#endif
    return light;
}

// Returns the light that reaches the eye from a surface, through fog. `sun` is the unshadowed fraction of sunlight.
vec3 shade(Appearance a, Lobes lobes, vec3 from_eye, float sun, out vec3 transmitted) {
    transmitted = vec3(0.0);
#if defined(SHOW_WIREFRAME)
    return vec3(0.02, 0.35, 0.1);
#elif defined(SHOW_NORMALS)
    return pow(a.normal * 0.5 + 0.5001, vec3(2.2));
#else
    vec3 light = a.is_unlit ? a.base_color : outgoing_light(a, lobes, from_eye, sun, transmitted);
    // What is transmitted has its own fog already.
    return min(mix(sky_light(-towards_eye(from_eye)) * (1.0 - transmitted), light,
                   exp(-length(from_eye) * frame.fog_per_metre)),
               6e4);
#endif
}

vec3 shade(Appearance a, Lobes lobes, vec3 from_eye, float sun) {
    vec3 transmitted;
    return shade(a, lobes, from_eye, sun, transmitted);
}
