// Draws a WrittenMesh, which a kernel wrote, double-sided into the G-buffer. FOR_SHADOW draws only a shadow map.
#include "../include/frame.glsl"

#ifdef VERTEX_SHADER
#include "../include/shadow_view.glsl"
#include "../include/vertex.glsl"

layout(location = 2) uniform bool has_colors;
layout(location = 3) uniform int vertex_count;
layout(binding = drawable_unit) uniform usamplerBuffer vertices;
layout(binding = drawable_colors_unit) uniform samplerBuffer colors;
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
    tint = has_colors ? texelFetch(colors, index).rgb : vec3(1.0);
    gl_Position = to_clip(from_eye);
#endif
}
#elif defined(FOR_SHADOW)
void main() {}
#else
#include "../include/gbuffer.glsl"

layout(location = 0) uniform vec3 color;
layout(location = 1) uniform vec2 metallic_and_roughness;
in vec3 from_eye, normal, tint;
layout(location = 0) out uvec4 result;

void main() {
    // The triangle itself says which side the eye is on, so its winding does not matter.
    vec3 n = normalize(dot(normal, cross(dFdx(from_eye), dFdy(from_eye))) < 0.0 ? -normal : normal);
    vec2 factors = clamp(metallic_and_roughness, 0.0, 1.0);
    result = pack_gbuffer(Appearance(color * tint, factors.x, factors.y, 1.0, n, n, vec3(0.0), false));
}
#endif
