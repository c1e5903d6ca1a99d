// Draws a WrittenMesh, which a kernel wrote, double-sided into the G-buffer. FOR_SHADOW draws only a shadow map.
// HAS_LEVELS colours it through a colour map. Then `tint` holds a place in that, and whether it is NaN.
#include "../include/frame.glsl"

#ifdef VERTEX_SHADER
#include "../include/shadow_view.glsl"
#include "../include/vertex.glsl"

layout(location = 3) uniform int vertex_count;
layout(binding = drawable_unit) uniform usamplerBuffer vertices;
#ifdef HAS_LEVELS
layout(binding = drawable_colors_unit) uniform isamplerBuffer levels;

vec3 tint_of(int index) {
    int level = texelFetch(levels, index).x;
    return vec3(float(max(level, 0)) / 32768.0, float(level < 0), 0.0);
}
#else
layout(location = 2) uniform bool has_colors;
layout(binding = drawable_colors_unit) uniform samplerBuffer colors;

vec3 tint_of(int index) { return has_colors ? texelFetch(colors, index).rgb : vec3(1.0); }
#endif
out vec3 from_eye, normal, tint;

void main() {
    // Fetching here rather than through attributes makes any index safe.
    int index = clamp(gl_VertexID, 0, vertex_count - 1);
    uvec4 vertex = texelFetch(vertices, index);
    from_eye = uintBitsToFloat(vertex.xyz) - frame.eye;
#ifdef FOR_SHADOW
    gl_Position = to_shadow_clip(from_eye);
#else
    normal = normalize(unpack_normal(vertex.w));
    tint = tint_of(index);
    gl_Position = to_clip(from_eye);
#endif
}
#elif defined(FOR_SHADOW)
void main() {}
#else
#include "../include/gbuffer.glsl"

#ifdef HAS_LEVELS
#include "../include/color_map.glsl"
layout(location = 2) uniform bool is_lit;
#else
layout(location = 0) uniform vec3 color;
#endif
layout(location = 1) uniform vec2 metallic_and_roughness;
in vec3 from_eye, normal, tint;
layout(location = 0) out uvec4 result;

void main() {
    // The triangle itself says which side the eye is on, so its winding does not matter.
    vec3 n = normalize(dot(normal, cross(dFdx(from_eye), dFdy(from_eye))) < 0.0 ? -normal : normal);
    vec2 factors = clamp(metallic_and_roughness, 0.0, 1.0);
#ifdef HAS_LEVELS
    vec3 own = color_of(tint.y > 0.0 ? -1.0 : max(tint.x, 0.0));
#else
    vec3 own = color * tint;
    const bool is_lit = true;
#endif
    result =
        is_lit ? pack_gbuffer(Appearance(own, factors.x, factors.y, 1.0, n, n, vec3(0.0), false)) : pack_exact(own, n);
}
#endif
