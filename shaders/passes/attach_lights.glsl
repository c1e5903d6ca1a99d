// Moves each attached light from its anchor's coordinates to the world's, in place in the frame's uniforms. The anchors
// are among the objects' transforms, which kernels wrote. One thread does one light.
#include "../include/bindings.glsl"

layout(local_size_x = 256) in;
layout(location = 0) uniform vec3 eye;
layout(location = 1) uniform ivec2 directional_and_light_counts;
layout(location = 2) uniform ivec4 anchors[64];  // By light: an object, or -1.
layout(binding = transforms_unit) uniform samplerBuffer transforms;

// As in frame.glsl, where 27 vec4 come before the lights.
layout(std430, binding = output_block) buffer FrameUniforms {
    vec4 before_lights[27];
    mat3x4 lights[];  // The columns are the position, the intensity and the direction.
};

void main() {
    int i = int(gl_LocalInvocationIndex), anchor = anchors[i / 4][i % 4];
    if (i >= directional_and_light_counts.y || anchor < 0) return;
    mat3x4 to_world = mat3x4(texelFetch(transforms, 3 * anchor), texelFetch(transforms, 3 * anchor + 1),
                             texelFetch(transforms, 3 * anchor + 2));
    mat3x4 light = lights[i];
    // A carrier with no transform, or with no size, puts its light out.
    if (isnan(to_world[0].x) || determinant(mat3(to_world)) == 0.0) {
        light[1].xyz = vec3(0.0);
    } else if (i < directional_and_light_counts.x) {
        light[0].xyz = normalize(vec4(light[0].xyz, 0.0) * to_world);
    } else {
        light[0].xyz = vec4(light[0].xyz, 1.0) * to_world - eye;
        vec3 direction = vec4(light[2].xyz, 0.0) * to_world;
        light[2].xyz = direction * inversesqrt(dot(direction, direction) + 1e-30);
    }
    lights[i] = light;
}
