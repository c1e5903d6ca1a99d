// What every pass knows about the frame. The layout is asserted in engine/src/render/renderer.cpp.
struct PointLight {
    vec3 position;
    vec3 intensity;
};

layout(std140, binding = 0) uniform FrameUniforms {
    vec3 eye;
    float near_distance;
    vec3 right;
    float slope_x;
    vec3 up;
    float slope_y;
    vec3 forward;
    float exposure;
    vec3 towards_sun;
    float fog_per_metre;
    vec4 sun, zenith, horizon, ground;
    vec2 size;
    int point_light_count;
    PointLight point_lights[8];
} frame;

// Depth is near / distance: 1 at the near plane and 0 at infinity, where a float is most precise.
vec4 to_clip(vec3 from_eye) {
    return vec4(dot(from_eye, frame.right) / frame.slope_x, dot(from_eye, frame.up) / frame.slope_y, frame.near_distance,
                dot(from_eye, frame.forward));
}

vec3 ray_through(vec2 pixel) {
    vec2 across = pixel / frame.size * 2.0 - 1.0;
    return normalize(frame.forward + frame.right * (across.x * frame.slope_x) + frame.up * (across.y * frame.slope_y));
}
