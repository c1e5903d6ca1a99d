// The per-frame uniform block, and the camera's projection. engine/src/render/frame_uniforms.cpp asserts the layout.
const float pi = 3.14159265;
const int cascade_count = 3;
#include "bindings.glsl"

layout(std140, binding = frame_block) uniform FrameUniforms {
    vec3 eye;
    float is_orthographic;
    vec3 right;
    float slope_x;  // The tangent of half the field of view, or half the width if it is orthographic.
    vec3 up;
    float slope_y;
    vec3 forward;
    float exposure;
    vec3 towards_sun;
    float fog_per_metre;
    vec4 sun, zenith, horizon, ground;
    vec2 size;
    vec2 depth;                         // Clip z is the distance ahead times x, plus y.
    mat3x4 to_cascades[cascade_count];  // From eye-relative positions to each cascade's clip space.
    vec4 cascade_ends, cascade_texels;  // In metres.
    float floor_above_eye, floor_opacity;
    int directional_count, light_count;  // Directional lights come first.
    vec4 values[4];                      // These and `seconds` are for users' shaders.
    float seconds;
    float near_distance;
    vec2 jitter;      // In pixels: how far this sample of a supersampled frame is moved.
    vec4 background;  // In place of the sky, in linear light. Alpha is 1 or 0, or -1 if the sky is shown.
}
frame;

// Projects with reversed Z: perspective depth is near / distance, and 0 at infinity, where a float is most precise.
vec4 to_clip(vec3 from_eye) {
    float ahead = dot(from_eye, frame.forward);
    float w = frame.is_orthographic > 0.0 ? 1.0 : ahead;
    vec2 across = vec2(dot(from_eye, frame.right) / frame.slope_x, dot(from_eye, frame.up) / frame.slope_y);
    return vec4(across + frame.jitter * (2.0 * w) / frame.size, ahead * frame.depth.x + frame.depth.y, w);
}

// A bilinear sample, in pixels, of a picture of `size`. Its texture may be larger: see engine/src/render/targets.h.
vec4 sample_picture(sampler2D picture, vec2 pixel, vec2 size, int level) {
    return textureLod(picture, min(pixel, size - 0.5) / vec2(textureSize(picture, level)), level);
}

// In the HDR picture, alpha is how much of a pixel is covered. This little more marks an exact colour, and it fades as
// transparent layers are blended over that.
const float exact_alpha = 1.0 + 1.0 / 64.0;

// Returns the alpha of a finished pixel, whose colour is premultiplied, given the HDR picture's.
float coverage(vec3 color, float alpha) {
    // A file cannot hold light that covers nothing.
    if (frame.background.a == 0.0) return clamp(max(max(color.r, color.g), max(color.b, alpha)), 0.0, 1.0);
#ifdef IN_HOST
    if (frame.background.a < 0.0) return clamp(alpha, 0.0, 1.0);
#endif
    return 1.0;
}

float distance_ahead(float depth) {
    return frame.is_orthographic > 0.0 ? (depth - frame.depth.y) / frame.depth.x
                                       : frame.depth.y / (depth - frame.depth.x);
}

float distance_or_sky(float depth) { return depth > 0.0 ? distance_ahead(depth) : 1e18; }

vec3 towards_eye(vec3 from_eye) { return frame.is_orthographic > 0.0 ? -frame.forward : -normalize(from_eye); }

// Returns the direction of the camera ray through a pixel, and sets `start` to its origin, relative to the eye.
vec3 ray_through(vec2 pixel, out vec3 start) {
    vec2 across = (pixel - frame.jitter) / frame.size * 2.0 - 1.0;
    vec3 aside = frame.right * (across.x * frame.slope_x) + frame.up * (across.y * frame.slope_y);
    start = aside * frame.is_orthographic;
    return normalize(frame.forward + aside * (1.0 - frame.is_orthographic));
}

vec3 from_eye_at(vec2 pixel, float ahead) {
    vec2 across = ((pixel - frame.jitter) / frame.size * 2.0 - 1.0) * (frame.is_orthographic > 0.0 ? 1.0 : ahead);
    return frame.right * (across.x * frame.slope_x) + frame.up * (across.y * frame.slope_y) + frame.forward * ahead;
}

float metres_per_pixel(float ahead) {
    return 2.0 * frame.slope_y / frame.size.y * (frame.is_orthographic > 0.0 ? 1.0 : ahead);
}
