// Material evaluation: from a Surface and its textures to an Appearance. engine/src/render/materials.cpp asserts the
// layouts. Software GL pays for every branch, so macros say which features the scene's materials use.
#include "lobes.glsl"
#include "draw_flags.glsl"
#include "frame.glsl"

const int base_color_map = 0, emissive_map = 1, metallic_roughness_map = 2, normal_map = 3, occlusion_map = 4,
          specular_map = 5, specular_color_map = 6, coat_map = 7, coat_roughness_map = 8, coat_normal_map = 9,
          sheen_map = 10, sheen_roughness_map = 11, transmission_map = 12, thickness_map = 13;

struct Map {
    vec4 u, v;   // Each has a row of the uv transform, and in w the image's size.
    int place;   // An array in the high 16 bits and a layer in the low, or -1 for no texture.
    uint flags;  // Two bits for each wrap mode, one for nearest magnification, one for the second uvs, and two for
                 // Minify.
    vec2 share;  // Of its layer, that the image covers.
};

struct Material {
    vec4 base_color;
    vec3 emissive;
    float metallic;
    float roughness, normal_scale, occlusion_strength, alpha_cutoff;
    int shader;      // The index of the user's material shader, or -1.
    bool has_lobes;  // The rest, but for the maps, is zero without it.
    float ior, transmission;
    vec3 f0;
    float specular;
    vec3 sheen;
    float sheen_roughness;
    vec3 absorption;  // For each metre.
    float thickness;
    float coat, coat_roughness, coat_normal_scale;
    Map maps[14];
};

// A point's interpolated attributes. Gradients are explicit, so they work in divergent branches and compute shaders.
struct Surface {
    uint material;
    vec3 from_eye, from_eye_dx, from_eye_dy;
    vec3 normal;   // Of the front face.
    vec4 tangent;  // w is the bitangent's sign, or zero to derive the tangent from the uv gradients.
    vec4 uvs, uvs_dx, uvs_dy;
    vec4 tint;
    bool is_back, is_unlit;
};

layout(std430, binding = materials_block) readonly buffer Materials { Material materials[]; };
layout(binding = first_texture_array_unit) uniform sampler2DArray texture_arrays[TEXTURE_ARRAY_COUNT];

// Fills in what follows from a draw's flags, and from which way the triangle winds on screen.
void finish_surface(inout Surface s, uint flags, bool is_anticlockwise) {
    s.material = material_in(flags);
    s.normal = normalize(s.normal);
    s.is_back = is_anticlockwise == ((flags & is_mirrored) != 0u);
    if ((flags & winds_either_way) != 0u)
        s.is_back = dot(cross(normalize(s.from_eye_dx), normalize(s.from_eye_dy)), s.normal) < 0.0;
    s.is_unlit = (flags & is_unlit) != 0u;
    if ((flags & is_flat) != 0u) {
        vec3 facing = cross(normalize(s.from_eye_dx), normalize(s.from_eye_dy));
        if (dot(facing, facing) > 0.0) s.normal = normalize(s.is_back ? -facing : facing);
    }
    if ((flags & has_no_faces) != 0u) s.is_back = dot(s.normal, towards_eye(s.from_eye)) < 0.0;
}

// Returns a map's texture coordinate and its two screen-space gradients, as three columns.
mat3x2 coordinates_of(Surface s, int map) {
    mat3x2 uv = mat3x2(s.uvs.xy, s.uvs_dx.xy, s.uvs_dy.xy);
#ifdef HAS_SAMPLERS
    Map m = materials[s.material].maps[map];
    if ((m.flags & 32u) != 0u) uv = mat3x2(s.uvs.zw, s.uvs_dx.zw, s.uvs_dy.zw);
    uv = mat2(m.u.x, m.v.x, m.u.y, m.v.y) * uv;
    uv[0] += vec2(m.u.z, m.v.z);
#endif
    return uv;
}

// Emulates wrap modes and filters, since all textures of an array share one trilinear, repeating sampler. Returns the
// coordinate and the gradients in the layer.
mat3x2 apply_sampler(Map m, mat3x2 uv) {
    vec2 size = vec2(m.u.w, m.v.w), at = uv[0];
    float texels = max(length(uv[1] * size), length(uv[2] * size));
    uvec2 wrap = uvec2(m.flags, m.flags >> 2) & 3u;
    uint minify = m.flags >> 6;
    if (texels <= 1.0 ? (m.flags & 16u) != 0u : minify == 2u) at = (floor(at * size) + 0.5) / size;
    at = mix(at, 1.0 - abs(mod(at, 2.0) - 1.0), equal(wrap, uvec2(2u)));
    // An edge that does not repeat is kept beyond the filter's reach.
    float gradients = minify == 0u ? 1.0 : 0.0;
    vec2 margin = min((texels > 1.0 && minify == 0u ? texels : 0.5) / size, 0.5);
    at = mix(fract(at), clamp(at, margin, 1.0 - margin), notEqual(wrap, uvec2(0u)));
    return mat3x2(at * m.share, uv[1] * m.share * gradients, uv[2] * m.share * gradients);
}

// Samples one of a material's maps. `arrays` has a bit for each texture array that holds a map of this kind.
vec4 sample_map(Surface s, int map, const int arrays, vec4 fallback) {
    if (arrays == 0) return fallback;
    int place = materials[s.material].maps[map].place;
    if (place < 0) return fallback;
    mat3x2 uv = coordinates_of(s, map);
#ifdef HAS_SAMPLERS
    uv = apply_sampler(materials[s.material].maps[map], uv);
#endif
    vec4 value = fallback;
    // Not a loop: if llvmpipe does not unroll one that picks a sampler, it crashes.
#define SAMPLE_ARRAY(i)                             \
    if ((arrays >> i & 1) != 0 && place >> 16 == i) \
        value = textureGrad(texture_arrays[i], vec3(uv[0], place & 0xFFFF), uv[1], uv[2]);
    FOR_EACH_ARRAY(SAMPLE_ARRAY)
    return value;
}

vec4 base_color_of(Surface s) {
    vec4 color = materials[s.material].base_color * s.tint * sample_map(s, base_color_map, ARRAYS_OF_MAP_0, vec4(1.0));
#if defined(SHOW_LEVELS) || defined(SHOW_RASTERISER)
    color.rgb = s.tint.rgb;
#endif
    return color;
}

// Applies the material's alpha mode. The cutoff is zero if it is opaque, and below zero if it blends.
float opacity_of(Surface s, float alpha) {
    float cutoff = materials[s.material].alpha_cutoff;
    return cutoff < 0.0 ? alpha : step(cutoff, max(alpha, 0.0));
}

// Tangent-space normal mapping. Returns the shading normal of the side that is seen.
vec3 normal_of(Surface s, int map, const int arrays, float strength) {
    vec3 n = s.normal;
    if (arrays != 0 && materials[s.material].maps[map].place >= 0) {
        vec3 t = s.tangent.xyz;
        float handedness = sign(s.tangent.w);
        if (s.tangent.w == 0.0) {
            mat3x2 uv = coordinates_of(s, map);
            float uv_area = uv[1].x * uv[2].y - uv[1].y * uv[2].x,
                  scale = 1.0 / (length(s.from_eye_dx) * length(uv[1] + uv[2] * 1.3) + 1e-30);
            t = (s.from_eye_dx * uv[2].y - s.from_eye_dy * uv[1].y) * (sign(uv_area) * scale);
            // Green points up the image, which is towards smaller v.
            handedness = sign(dot(cross(n, t), s.from_eye_dx * uv[2].x - s.from_eye_dy * uv[1].x) * sign(uv_area));
        }
        t -= n * dot(n, t);
        vec3 bump = sample_map(s, map, arrays, vec4(0.5, 0.5, 1.0, 1.0)).xyz * 2.0 - 1.0;
        bump.xy *= strength * inversesqrt(dot(t, t) + 1e-20);
        n = normalize(t * bump.x + cross(n, t) * (handedness * bump.y) + n * max(bump.z, 1e-3));
    }
    return s.is_back ? -n : n;
}

float transmission_of(Surface s) {
    return materials[s.material].transmission * sample_map(s, transmission_map, ARRAYS_OF_MAP_12, vec4(1.0)).r;
}

Lobes lobes_of(Surface s) {
    const vec4 white = vec4(1.0);
    uint m = s.material;
    return Lobes(min(materials[m].f0 * sample_map(s, specular_color_map, ARRAYS_OF_MAP_6, white).rgb, 1.0),
                 materials[m].specular * sample_map(s, specular_map, ARRAYS_OF_MAP_5, white).a,
                 materials[m].sheen * sample_map(s, sheen_map, ARRAYS_OF_MAP_10, white).rgb,
                 materials[m].sheen_roughness * sample_map(s, sheen_roughness_map, ARRAYS_OF_MAP_11, white).a,
                 materials[m].coat * sample_map(s, coat_map, ARRAYS_OF_MAP_7, white).r,
                 materials[m].coat_roughness * sample_map(s, coat_roughness_map, ARRAYS_OF_MAP_8, white).g,
                 normal_of(s, coat_normal_map, ARRAYS_OF_MAP_9, materials[m].coat_normal_scale), transmission_of(s));
}

// The input of a user's material shader, which defines `void surface(inout Appearance look, Place place)`.
struct Place {
    vec3 position, towards_eye;
    vec2 uv;
};
#insert surface

// Evaluates the material. `base_color` comes from `base_color_of`, which the caller needs first for its alpha test.
Appearance appearance_of(Surface s, vec3 base_color) {
    vec4 factors = sample_map(s, metallic_roughness_map, ARRAYS_OF_MAP_2, vec4(1.0));
    float occlusion =
        mix(1.0, sample_map(s, occlusion_map, ARRAYS_OF_MAP_4, vec4(1.0)).r, materials[s.material].occlusion_strength);
    vec3 glow = materials[s.material].emissive * sample_map(s, emissive_map, ARRAYS_OF_MAP_1, vec4(1.0)).rgb;
    Appearance a =
        Appearance(base_color, materials[s.material].metallic * factors.b, materials[s.material].roughness * factors.g,
                   occlusion, normal_of(s, normal_map, ARRAYS_OF_MAP_3, materials[s.material].normal_scale),
                   s.is_back ? -s.normal : s.normal, glow, s.is_unlit);
#define CUSTOMISE(i, function)             \
    if (materials[s.material].shader == i) \
        function(a, Place(s.from_eye + frame.eye, towards_eye(s.from_eye), s.uvs.xy));
    FOR_EACH_INSERTED(CUSTOMISE)
    return a;
}
