// A mesh whose vertices, and perhaps indices, a kernel wrote. It is lit from whichever side is seen.
#include "frame.glsl"

#ifdef VERTEX_SHADER
#include "vertex.glsl"

layout(location = 2) uniform bool has_colors;
layout(location = 3) uniform int vertex_count;
layout(binding = 0) uniform usamplerBuffer vertices;
layout(binding = 1) uniform samplerBuffer colors;
out vec3 from_eye, normal, tint;

void main() {
    // Fetching here rather than through attributes makes any index safe.
    int index = clamp(gl_VertexID, 0, vertex_count - 1);
    uvec4 vertex = texelFetch(vertices, index);
    from_eye = uintBitsToFloat(vertex.xyz) - frame.eye;
    normal = normalize(unpack_normal(vertex.w));
    tint = has_colors ? texelFetch(colors, index).rgb : vec3(1.0);
    gl_Position = to_clip(from_eye);
}
#else
#include "lighting.glsl"

layout(location = 0) uniform vec3 color;
layout(location = 1) uniform vec2 metallic_and_roughness;
in vec3 from_eye, normal, tint;
layout(location = 0) out vec4 result;

void main() {
    // The triangle itself says which side the eye is on, so its winding does not matter.
    vec3 facing = cross(dFdx(from_eye), dFdy(from_eye));
    Material material = Material(vec4(color, 1.0), vec3(0.0), metallic_and_roughness.x, metallic_and_roughness.y, -1, -1);
    vec3 light = shade(Surface(from_eye, normalize(dot(normal, facing) < 0.0 ? -normal : normal), vec2(0.0), vec2(0.0), vec2(0.0), tint, material));
    result = vec4(min(light, 6e4), 1.0);
}
#endif
