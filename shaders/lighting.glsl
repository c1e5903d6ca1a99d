// How a surface looks: glTF's metallic-roughness model, lit by the sun, the sky and point lights.
#include "atmosphere.glsl"
#include "material.glsl"

struct Surface {
    vec3 from_eye;
    vec3 normal;
    vec2 uv, uv_dx, uv_dy;
    vec3 tint;
    Material material;
};

const float pi = 3.14159265;

// Lambert plus GGX, with Hammon's approximation of the height-correlated Smith term, times the cosine.
vec3 reflected(vec3 n, vec3 v, vec3 l, vec3 diffuse, vec3 f0, float alpha) {
    vec3 h = normalize(v + l);
    float nl = max(dot(n, l), 0.0), nv = max(dot(n, v), 1e-3), nh = dot(n, h);
    float spread = nh * nh * (alpha * alpha - 1.0) + 1.0;
    float distribution = alpha * alpha / (pi * spread * spread);
    float visibility = 0.5 / mix(2.0 * nl * nv, nl + nv, alpha);
    float grazing = 1.0 - clamp(dot(v, h), 0.0, 1.0), grazing2 = grazing * grazing;
    vec3 fresnel = mix(f0, vec3(1.0), grazing2 * grazing2 * grazing);
    return ((1.0 - fresnel) * diffuse / pi + fresnel * distribution * visibility) * nl;
}

vec3 shade(Surface s) {
    Material m = s.material;
    vec3 base = m.base_color.rgb * s.tint * sample_texture(m.base_color_texture, s.uv, s.uv_dx, s.uv_dy).rgb;
    vec3 diffuse = base * (1.0 - m.metallic), f0 = mix(vec3(0.04), base, m.metallic);
    float alpha = max(m.roughness * m.roughness, 0.004), distance = length(s.from_eye);
    vec3 n = s.normal, v = -s.from_eye / distance;

    vec3 light = m.emissive * sample_texture(m.emissive_texture, s.uv, s.uv_dx, s.uv_dy).rgb;
    light += frame.sun.rgb * reflected(n, v, frame.towards_sun, diffuse, f0, alpha);
    // A smooth surface mirrors the sky at a glancing angle, and a rough one hardly does.
    vec3 mirrored = mix(f0, max(f0, vec3(1.0 - m.roughness)), pow(1.0 - clamp(dot(n, v), 0.0, 0.999), 5.0));
    light += diffuse * ambient_light(n, 1.0) + mirrored * ambient_light(reflect(-v, n), m.roughness);
    for (int i = 0; i < frame.point_light_count; ++i) {
        vec3 towards = frame.point_lights[i].position - frame.eye - s.from_eye;
        float squared = max(dot(towards, towards), 1e-4);
        light += frame.point_lights[i].intensity / squared * reflected(n, v, towards * inversesqrt(squared), diffuse, f0, alpha);
    }
    return mix(sky_light(-v), light, exp(-distance * frame.fog_per_metre));
}
