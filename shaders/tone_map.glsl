// From linear light to 8-bit sRGB.
#include "frame.glsl"
#include "srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 4) uniform sampler2D light;
layout(binding = 0, rgba8) writeonly uniform image2D picture;

// Colours below the knee are unchanged, so materials look as authored. Above it, the brightest channel bends towards 1
// with no kink, and the colour whitens as a camera's would.
vec3 compress(vec3 color) {
    const float knee = 0.6, room = 1.0 - knee;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= knee) return color;
    float shown = 1.0 - room * room / (peak - knee + room);
    float excess = peak - shown;
    return mix(color * (shown / peak), vec3(shown), excess / (excess + 9.0));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec3 color = compress(clamp(texelFetch(light, pixel, 0).rgb * frame.exposure, 0.0, 6e4));
    // Under a level of noise hides the bands in a smooth sky. The steps are those of the R2 sequence.
    float noise = fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5;
    imageStore(picture, pixel, vec4(to_srgb(color) + noise * (0.9 / 255.0), 1.0));
}
