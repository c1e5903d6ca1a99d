// The geometry pass: draws objects into the G-buffer. CUTS_OUT adds the alpha test, and PICKS writes objects' indices
// instead. BLENDS is the forward pass for transparent materials: it lights each fragment, and adds it to the OIT lists.
// FADES is for objects whose tint has an alpha, which are blended whatever their material.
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
#if ARRAYS_OF_MAP_3 != 0
    vec4 tangent;
#endif
    flat uint material_and_flags;
#ifdef FADES
    flat float fade;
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
#if ARRAYS_OF_MAP_3 != 0
    varyings.tangent = tangent_at(p, vertex);
#endif
#ifdef FADES
    varyings.fade = fade_of(p);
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
#if ARRAYS_OF_MAP_3 != 0
    s.tangent = varyings.tangent;
#endif
    finish_surface(s, varyings.material_and_flags, gl_FrontFacing);
    return s;
}

void main() {
    Surface s = this_surface();
    vec4 base_color = base_color_of(s);
#if defined(CUTS_OUT) || defined(BLENDS)
    if (s.is_back && (varyings.material_and_flags & (winds_either_way | is_double_sided)) == winds_either_way) discard;
#endif
#if defined(FADES)
    base_color.a = opacity_of(s, base_color.a) * varyings.fade;
    if (base_color.a < 0.002) discard;
#elif defined(CUTS_OUT)
    float cutoff = materials[s.material].alpha_cutoff;  // Below zero if the material blends.
    if (base_color.a < (cutoff < 0.0 ? solid_alpha : cutoff)) discard;
#elif defined(BLENDS)
    if (base_color.a >= solid_alpha || base_color.a < 0.002) discard;
#endif
    Appearance a = appearance_of(s, base_color.rgb);
#ifdef BLENDS
    vec4 color = vec4(shade(a, s.from_eye, sun_visibility(s.from_eye, a.smooth_normal)), 1.0) * base_color.a;
    add_layer(ivec2(gl_FragCoord.xy), color, gl_FragCoord.z);
#elif defined(PICKS)
    result = pack_id(uint(varyings.object), false);
#else
    result = pack_gbuffer(a);
#endif
}
#endif
