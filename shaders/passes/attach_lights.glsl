// Moves each attached light from its anchor's coordinates to the world's, in place. The anchors are among the objects'
// transforms, which kernels wrote. One thread does one light.
#define WRITES_LIGHTS
#include "../include/lights.glsl"
#include "../include/transforms.glsl"

layout(local_size_x = 64) in;

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i >= frame.light_count || lights[i].anchor < 0) return;
    Light light = lights[i];
    mat3x4 to_world = transform_of(light.anchor);
    // A carrier with no transform, or with no size, puts its light out.
    if (isnan(to_world[0].x) || determinant(mat3(to_world)) == 0.0) {
        light.intensity = vec3(0.0);
    } else if (i < frame.directional_count) {
        light.from_eye = normalize(vec4(light.from_eye, 0.0) * to_world);
    } else {
        light.from_eye = vec4(light.from_eye, 1.0) * to_world - frame.eye;
        vec3 direction = vec4(light.direction, 0.0) * to_world;
        light.direction = direction * inversesqrt(dot(direction, direction) + 1e-30);
    }
    lights[i] = light;
}
