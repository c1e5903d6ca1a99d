// The geometry pass: draws objects into the G-buffer. CUTS_OUT adds the alpha test, and PICKS writes objects' indices
// instead. BLENDS is the forward pass for transparent materials: it lights each fragment, and adds it to the OIT lists.
// FADES is for objects whose tint has an alpha, which are blended whatever their material.
// LOBES is for materials with more than the metallic-roughness model, and GLASS for those that transmit.
#extension GL_ARB_shader_draw_parameters : require

#ifdef VERTEX_SHADER
#define VARYING out
#else
#define VARYING in
#endif

VARYING Varyings {
    vec3 from_eye;
    vec3 normal;
    vec4 uvs;
    vec4 tint;
#if (ARRAYS_OF_MAP_3 | ARRAYS_OF_MAP_9) != 0
    vec4 tangent;
#endif
    flat uint material_and_flags;
#ifdef FADES
    flat float fade;
#endif
#ifdef GLASS
    flat float scale;
#endif
#ifdef PICKS
    flat int object;
#endif
}
varyings;

#ifdef VERTEX_SHADER
#include "../include/mesh_vertex.glsl"

layout(location = 1) uniform float point_scale;

void main() {
    uvec4 vertex;
    Placed p = place_vertex(vertex);
    varyings.from_eye = from_eye_of(p, vertex);
    varyings.normal = normal_at(p, vertex);
    varyings.uvs = uvs;
    varyings.tint = tint_of(p, color, false);
    varyings.material_and_flags = p.draw.material_and_flags;
#if (ARRAYS_OF_MAP_3 | ARRAYS_OF_MAP_9) != 0
    varyings.tangent = tangent_at(p, vertex);
#endif
#ifdef FADES
    varyings.fade = fade_of(p);
#endif
#ifdef GLASS
    varyings.scale = pow(abs(determinant(mat3(p.draw.part)) * determinant(mat3(p.transform))), 1.0 / 3.0);
#endif
#ifdef PICKS
    varyings.object = p.object;
#endif
    gl_Position = to_clip(varyings.from_eye);
#ifdef HAS_POINTS
    float metres = p.draw.point_size * length(p.draw.part[0].xyz) * length(p.transform[0].xyz);
    float pixels = metres * 0.5 * frame.size.y / (frame.slope_y * gl_Position.w);
    gl_PointSize = max(point_scale * clamp(pixels, 1.0, frame.size.y / 120.0), 1.0);
#endif
}
#else
#include "../include/material.glsl"
#include "../include/triangle_id.glsl"
#ifdef BLENDS
#include "../include/oit_lists.glsl"
#include "../include/lighting.glsl"
layout(early_fragment_tests) in;
#else
layout(location = 0) out uvec4 result;
#ifdef LOBES
layout(location = 1) out uvec4 second_result;
#endif
#endif

#ifdef PICKS
const float solid_alpha = 0.05;
#else
// Fragments that are at least this opaque are drawn with the alpha-tested ones, and so write depth.
const float solid_alpha = 0.995;
#endif

Surface this_surface() {
    Surface s = Surface(0u, varyings.from_eye, dFdx(varyings.from_eye), dFdy(varyings.from_eye), varyings.normal,
                        vec4(0.0), varyings.uvs, dFdx(varyings.uvs), dFdy(varyings.uvs), varyings.tint, false, false);
#if (ARRAYS_OF_MAP_3 | ARRAYS_OF_MAP_9) != 0
    s.tangent = varyings.tangent;
#endif
    finish_surface(s, varyings.material_and_flags, gl_FrontFacing);
    return s;
}

#if defined(GLASS) && defined(BLENDS)
// Refracts the view ray through the thickness, and absorbs along it by the Beer-Lambert law.
void add_glass(Surface s, Appearance a, vec3 light, vec3 transmitted, float opacity) {
    float ior = materials[s.material].ior, thickness = materials[s.material].thickness *
                                                       sample_map(s, thickness_map, ARRAYS_OF_MAP_13, vec4(1.0)).g *
                                                       varyings.scale;
    vec4 here = to_clip(s.from_eye),
         exit = to_clip(s.from_eye + refract(-towards_eye(s.from_eye), a.normal, 1.0 / ior) * thickness);
    vec2 shift = exit.w > 0.0 ? clamp(0.5 * (exit.xy / exit.w - here.xy / here.w), -1.0, 1.0) : vec2(0.0);
    // Glass with the air's own index scatters nothing, however rough.
    float blur = a.roughness * clamp(2.0 * ior - 2.0, 0.0, 1.0);
    transmitted *= exp(-materials[s.material].absorption * thickness);
    add_glass_layer(ivec2(gl_FragCoord.xy), light * opacity, mix(vec3(1.0), transmitted, opacity),
                    vec3(shift, blur) * opacity, gl_FragCoord.z);
}
#endif

void main() {
    Surface s = this_surface();
    vec4 base_color = base_color_of(s);
#if defined(CUTS_OUT) || defined(BLENDS)
    if (s.is_back && (varyings.material_and_flags & (winds_either_way | is_double_sided)) == winds_either_way) discard;
#endif
#if defined(FADES) || (defined(GLASS) && defined(BLENDS))
    base_color.a = opacity_of(s, base_color.a);
#ifdef FADES
    base_color.a *= varyings.fade;
#endif
    if (base_color.a < 0.002) discard;
#elif defined(CUTS_OUT)
    float cutoff = materials[s.material].alpha_cutoff;  // Below zero if the material blends.
    if (base_color.a < (cutoff < 0.0 ? solid_alpha : cutoff)) discard;
#elif defined(BLENDS)
    if (base_color.a >= solid_alpha || base_color.a < 0.002) discard;
#endif
    Appearance a = appearance_of(s, base_color.rgb);
#ifdef LOBES
    Lobes lobes = lobes_of(s);
#else
    Lobes lobes = no_lobes;
#endif
#ifdef BLENDS
    vec3 transmitted, light = shade(a, lobes, s.from_eye, sun_visibility(s.from_eye, a.smooth_normal), transmitted);
#ifdef GLASS
    add_glass(s, a, light, transmitted, base_color.a);
#else
    add_layer(ivec2(gl_FragCoord.xy), vec4(light, 1.0) * base_color.a, gl_FragCoord.z);
#endif
#elif defined(PICKS)
    result = pack_id(uint(varyings.object));
#elif defined(LOBES)
    result = pack_gbuffer(a) | uvec4(0u, 0u, 0u, lobes_bit);
    second_result = pack_lobes(lobes);
#else
    result = pack_gbuffer(a);
#endif
}
#endif
