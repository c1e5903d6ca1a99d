// The shadow pass: draws objects' depth into one shadow view's map. CUTS_OUT adds the alpha test.
// With it, FADES leaves out a dithered share of a faded object's texels, which filtering turns into a lighter shadow.
// GLASS leaves out what mostly transmits.
#extension GL_ARB_shader_draw_parameters : require

#ifdef VERTEX_SHADER
#include "../include/mesh_vertex.glsl"
#include "../include/shadow_view.glsl"

#ifdef CUTS_OUT
out vec4 passed_uvs;
out float opacity;
flat out uint material;
#endif
#ifdef FADES
flat out float fade;
#endif

void main() {
    uvec4 vertex;
    Placed p = place_vertex(vertex);
    gl_Position = to_shadow_clip(from_eye_of(p, vertex));
#ifdef CUTS_OUT
    passed_uvs = uvs;
    opacity = color.a;
    material = material_in(p.draw.material_and_flags);
#endif
#ifdef FADES
    fade = fade_of(p);
#endif
}
#elif defined(CUTS_OUT)
#include "../include/material.glsl"

in vec4 passed_uvs;
in float opacity;
flat in uint material;
#ifdef FADES
flat in float fade;
#endif

void main() {
    Surface s = {material,   vec3(0.0),        vec3(0.0),        vec3(0.0),     vec3(0.0), vec4(0.0),
                 passed_uvs, dFdx(passed_uvs), dFdy(passed_uvs), vec4(opacity), false,     false};
    float cutoff = materials[material].alpha_cutoff;
    if (base_color_of(s).a < (cutoff < 0.0 ? 0.5 : cutoff)) discard;
#ifdef GLASS
    if (transmission_of(s) *
            (1.0 - materials[material].metallic * sample_map(s, metallic_roughness_map, ARRAYS_OF_MAP_2, vec4(1.0)).b) >
        0.5)
        discard;
#endif
#ifdef FADES
    if (fade < fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)))) discard;
#endif
}
#else
void main() {}
#endif
