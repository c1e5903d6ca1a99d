// Anti-aliasing of the tone-mapped picture, after Lottes's FXAA. It finds an edge by luma, searches for its two ends,
// and blends across it by the coverage of a line between them. It keeps no history, so nothing smears.
#include "../include/frame.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = source_unit) uniform sampler2D source;  // With luma in alpha.
layout(binding = second_source_unit) uniform sampler2D light;
layout(binding = target_image, rgba8) writeonly uniform image2D picture;

float luma_at(vec2 position) { return sample_picture(source, position, frame.size, 0).a; }
float luma_of(vec2 pixel) { return texelFetch(source, ivec2(clamp(pixel, vec2(0.5), frame.size - 0.5)), 0).a; }

// Returns how far along the edge the luma departs from `edge_luma`, and by how much.
vec2 find_end(vec2 start, vec2 along, float edge_luma, float threshold) {
    vec2 end = vec2(0.0);
    for (int i = 0; i < 8 && abs(end.y) < threshold; ++i) {
        end.x += i < 3 ? 1.0 : i - 1.0;
        end.y = luma_at(start + along * end.x) - edge_luma;
    }
    return end;
}

vec2 sample_position(vec2 centre, float own) {
    vec2 lower = vec2(luma_of(centre - vec2(1.0, 0.0)), luma_of(centre - vec2(0.0, 1.0)));
    vec2 upper = vec2(luma_of(centre + vec2(1.0, 0.0)), luma_of(centre + vec2(0.0, 1.0)));
    vec2 contrast = max(abs(lower - own), abs(upper - own));
    if (max(contrast.x, contrast.y) < max(0.04, 0.12 * own)) return centre;

    // At a stair step, both axes show contrast. The diagonal neighbours decide which way the edge runs.
    vec4 corners = vec4(luma_of(centre + vec2(-1.0, -1.0)), luma_of(centre + vec2(1.0, -1.0)),
                        luma_of(centre + vec2(-1.0, 1.0)), luma_of(centre + vec2(1.0, 1.0)));
    vec2 bend = 2.0 * abs(lower + upper - 2.0 * own) + abs(corners.xx + corners.yz - 2.0 * lower.yx) +
                abs(corners.zy + corners.ww - 2.0 * upper.yx);
    vec2 across = bend.x > bend.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0), along = across.yx;
    float other = dot(upper, across);
    if (abs(dot(lower, across) - own) > abs(other - own)) {
        other = dot(lower, across);
        across = -across;
    }
    float edge_luma = 0.5 * (own + other), threshold = 0.25 * abs(other - own);
    vec2 ahead = find_end(centre + 0.5 * across, along, edge_luma, threshold),
         behind = find_end(centre + 0.5 * across, -along, edge_luma, threshold);
    vec2 nearer = ahead.x < behind.x ? ahead : behind;
    // Only the end at which the other side cuts into this row bends the line towards this pixel.
    if (abs(nearer.y) < threshold || (nearer.y < 0.0) == (own < edge_luma)) return centre;
    return centre + across * (0.5 - (nearer.x - 0.5) / (ahead.x + behind.x - 1.0));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(frame.size)))) return;
    vec2 at = sample_position(vec2(pixel) + 0.5, texelFetch(source, pixel, 0).a);
    vec3 color = sample_picture(source, at, frame.size, 0).rgb;
    imageStore(picture, pixel, vec4(color, coverage(color, sample_picture(light, at, frame.size, 0).a)));
}
