// Draws particles as billboards. They blend additively or, with SORTED, by alpha from back to front. TEXTURED shows an
// image in place of a soft disc, and STREAKS stretches them along their velocities. LISTED adds their fragments to the
// OIT lists instead.
#include "../include/atmosphere.glsl"
#include "../include/point_batch.glsl"

#ifdef VERTEX_SHADER
#include "../include/quad.glsl"

layout(binding = order_unit) uniform usamplerBuffer order;
out vec2 offset;
out float behind;  // Along a streak, from 0 at its head to 1.
flat out vec4 color;

void main() {
    int index = gl_VertexID / 6;
#ifdef SORTED
    index = int(texelFetch(order, index).x);
#endif
    Point point = fetch_point(index);
    vec4 look = sample_ramp(point.w), clip = to_clip(point.from_eye);
    offset = corner_of_quad();
    behind = 0.0;
    // As with points, one that would be thinner than this is dimmed instead.
    float pixels = look.w * pixels_per_metre(clip), side = max(pixels, 2.0), covered = pixels * pixels / (side * side);
    vec2 along = vec2(1.0, 0.0);
#ifdef STREAKS
    vec4 tail = to_clip(point.from_eye - point.velocity * point_material.streak_seconds);
    if (tail.z > tail.w) tail = mix(clip, tail, 0.99 * (clip.w - clip.z) / (clip.w - clip.z + tail.z - tail.w));
    vec2 trail = (clip.xy / clip.w - tail.xy / tail.w) * frame.size;
    if (dot(trail, trail) > 1e-6) along = normalize(trail);
    point.is_drawn = point.is_drawn && clip.z <= clip.w;
    if (offset.x < 0.0) clip = tail;
    behind = 0.5 - 0.5 * offset.x;
    covered = pixels / side;
#else
    float angle =
        point_material.spin_radians * point.w + float(uint(index) * 0x9E3779B9u >> 8) * (2.0 * pi / 16777216.0);
    if (point_material.spin_radians != 0.0) along = vec2(cos(angle), sin(angle));
#endif
    vec2 corner = (along * offset.x + vec2(-along.y, along.x) * offset.y) * (side / 2.0);
    gl_Position = point.is_drawn ? moved_by_pixels(clip, corner) : culled;
#ifdef SORTED
    color = vec4(mix(sky_light(-towards_eye(point.from_eye)), look.rgb, through_fog(point.from_eye)),
                 opacity_at(point.w) * covered);
#else
    color = vec4(look.rgb, covered * through_fog(point.from_eye));
#endif
}
#else
layout(binding = sprite_unit) uniform sampler2D image;
in vec2 offset;
in float behind;
flat in vec4 color;
#ifdef LISTED
#include "../include/oit_lists.glsl"
layout(early_fragment_tests) in;
#else
layout(location = 0) out vec4 result;
#endif

void main() {
#if defined(TEXTURED)
    vec4 shown = color * texture(image, offset * vec2(0.5, -0.5) + 0.5);
#elif defined(STREAKS)
    vec4 shown = vec4(color.rgb, color.a * soft_disc(vec2(0.0, offset.y)) * 3.75 * (1.0 - behind));
#else
    vec4 shown = vec4(color.rgb, color.a * soft_disc(offset));
#endif
    shown.a *= soft_fade();
#ifdef LISTED
    if (shown.a > 1e-6) add_layer(ivec2(gl_FragCoord.xy), vec4(min(shown.rgb * shown.a, 6e4), shown.a), gl_FragCoord.z);
#else
    result = vec4(shown.rgb * shown.a * through_layers(), shown.a);
#endif
}
#endif
