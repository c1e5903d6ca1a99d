// The one function that any pass calls for a pixel of a triangle.
#include "lighting.glsl"
#include "material.glsl"

// `base_color` is that of `base_color_of`, which a caller may need first for its alpha.
vec3 shade(Surface s, vec3 base_color) {
#if defined(SHOW_WIREFRAME)
    return vec3(0.02, 0.35, 0.1);
#elif defined(SHOW_NORMALS)
    return pow(normal_of(s) * 0.5 + 0.5001, vec3(2.2));
#else
    if (s.is_unlit) return through_fog(base_color, s.from_eye);
    vec4 factors = sample_map(s, metallic_roughness_map, ARRAYS_OF_MAP_2, vec4(1.0));
    float occlusion = mix(1.0, sample_map(s, occlusion_map, ARRAYS_OF_MAP_4, vec4(1.0)).r, materials[s.material].occlusion_strength);
    Appearance appearance = {base_color, materials[s.material].metallic * factors.b, materials[s.material].roughness * factors.g,
                             occlusion, normal_of(s), s.is_back ? -s.normal : s.normal};
    vec3 glow = materials[s.material].emissive * sample_map(s, emissive_map, ARRAYS_OF_MAP_1, vec4(1.0)).rgb;
    return through_fog(glow + light_on(appearance, s.from_eye), s.from_eye);
#endif
}
