// Tone mapping: applies exposure and bloom to the HDR picture, compresses its highlights, and writes 8-bit sRGB.
#include "../include/frame.glsl"
#include "../include/srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(location = 0) uniform float bloom_strength;
layout(location = 1) uniform bool writes_luma;  // In alpha, for FXAA.
layout(location = 2) uniform bool is_hdr;       // False for a debug view's colours.
layout(binding = source_unit) uniform sampler2D light;
layout(binding = second_source_unit) uniform sampler2D bloom;
layout(binding = target_image, rgba8) writeonly uniform image2D picture;

// Colours below the knee are unchanged, so materials look as authored. Above it, the brightest channel bends towards 1
// with no kink, and the colour whitens as a camera's would.
vec3 tone_map(vec3 color) {
    const float knee = 0.7, room = 1.0 - knee;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= knee) return color;
    float shown = 1.0 - room * room / (peak - knee + room);
    float excess = peak - shown;
    return mix(color * (shown / peak), vec3(shown), excess / (excess + 9.0));
}

vec3 over_background(vec3 color, float alpha) {
    if (frame.background.a != 0.0) return to_srgb(min(color + frame.background.rgb * (1.0 - alpha), 1.0));
    // What is brighter than its coverage allows is glow, which adds to whatever the picture is put over.
    return to_srgb(vec4(min(color, alpha), alpha)).rgb + to_srgb(max(color - alpha, 0.0));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec4 texel = texelFetch(light, pixel, 0);
    vec3 color = clamp(texel.rgb, 0.0, 6e4), exposed = max(color * frame.exposure, 0.0);
    vec2 bloom_size = ceil(frame.size / 2.0), in_bloom = (vec2(pixel) + 0.5) * bloom_size / frame.size;
    vec3 glow = bloom_strength > 0.0 ? sample_picture(bloom, in_bloom, bloom_size, 0).rgb * bloom_strength : vec3(0.0);
    float exactness = clamp((texel.a - 1.0) / (exact_alpha - 1.0), 0.0, 1.0);
    if (is_hdr) color = mix(tone_map(exposed + glow), min(exposed, 1.0), exactness);
    color = frame.background.a < 0.0 ? to_srgb(color) : over_background(color, clamp(texel.a, 0.0, 1.0));
    // Dithering by less than one 8-bit step hides banding in a smooth sky. The constants are those of the R2 sequence.
    float noise = (fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5) * (1.0 - exactness);
    float alpha = writes_luma ? dot(color, vec3(0.3, 0.55, 0.15)) : coverage(color, texel.a);
    imageStore(picture, pixel, vec4(color + noise * (0.9 / 255.0), alpha));
}
