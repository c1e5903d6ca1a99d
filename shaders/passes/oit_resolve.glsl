// Resolves OIT: sorts each per-pixel linked list, and blends it front to back over the HDR picture.
// WRITES_TRANSMITTANCE also sums the list up for transmittance.glsl. With GLASS, what is opaque is seen refracted and
// blurred.
#include "../include/frame.glsl"
#include "../include/oit_lists.glsl"
#include "../include/transmittance.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(location = 0) uniform ivec2 rows;  // The band's first, and its end.
layout(binding = target_image, rgba16f) uniform image2D picture;
layout(binding = source_unit) uniform sampler2D opaque;  // A copy of the picture, with mipmaps.
layout(binding = transmittance_image, rgba32ui) writeonly uniform uimage2D transmittances;

// Each walk of a list sorts its next nearest fragments. Any left after the last walk are averaged.
const int sorted_a_walk = 16, max_walks = 4;

// The blend so far.
vec3 light = vec3(0.0), through = vec3(1.0);
float clear = 1.0;  // `through`, without colour.
vec3 bend = vec3(0.0);

// The whole list, and the steps of its transmittance.
int list_size = 0, step_index = 0;
float list_clear = 1.0, step_loss = 0.0, step_moment = 0.0;
uvec4 steps = uvec4(0u, 0u, 0u, 3u << 24);

// A key is a node's depth and its link. Of two at one depth, the one drawn later is in front.
uvec2 key_of(uvec4 node, uint link) { return uvec2(node.z & ~glass_bit, link); }
bool is_nearer(uvec2 a, uvec2 b) { return a.x > b.x || (a.x == b.x && a.y > b.y); }

vec4 color_of(uvec4 node) { return vec4(unpackHalf2x16(node.x), unpackHalf2x16(node.y)); }

// Up to three layers get a step each. More are grouped so that each step takes about an equal share of the light.
void add_to_steps(float ahead, float alpha) {
    float loss = clear * alpha;
    if (step_loss > 0.0 && step_index < 2 && (list_size <= 3 || step_loss + loss > 0.4 * (1.0 - list_clear))) {
        ++step_index;
        step_loss = step_moment = 0.0;
    }
    step_loss += loss;
    step_moment += loss * ahead;
    if (step_loss > 0.0) steps[step_index] = pack_step(step_moment / step_loss, max(clear - loss, 0.0));
}

void blend(vec4 color, vec3 passed, uint depth) {
#ifdef WRITES_TRANSMITTANCE
    add_to_steps(distance_ahead(uintBitsToFloat(depth)), color.a);
#endif
    light += through * color.rgb;
    through *= passed;
    clear *= 1.0 - color.a;
}

void blend_node(uvec2 key) {
    uvec4 node = layers[key.y - 1u];
#ifdef GLASS
    if ((node.z & glass_bit) != 0u) {
        uvec4 more = layers[key.y];
        vec4 passed = color_of(more);
        blend(color_of(node), passed.rgb, key.x);
        bend = vec3(bend.xy + unpackSnorm2x16(more.z), max(bend.z, passed.a));
        if (clear > 1e-4 && distance(through, vec3(clear)) > 0.02 * clear)
            steps.w = packUnorm4x8(vec4(through / clear, 0.0)) | min(steps.w >> 24, uint(step_index)) << 24;
        return;
    }
#endif
    blend(color_of(node), vec3(1.0 - color_of(node).a), key.x);
}

#ifdef GLASS
// A bilinear sample of a small mipmap looks blocky, so this takes four, around a texel of it.
vec4 refracted(ivec2 pixel) {
    float level = bend.z * log2(frame.size.x);
    vec2 at = (vec2(pixel) + 0.5) / frame.size + bend.xy, reach = 0.25 * (exp2(level) - 1.0) / frame.size;
    level = max(level - 0.5, 0.0);
    return 0.25 * (textureLod(opaque, at + reach, level) + textureLod(opaque, at - reach, level) +
                   textureLod(opaque, at + vec2(reach.x, -reach.y), level) +
                   textureLod(opaque, at - vec2(reach.x, -reach.y), level));
}
#endif

// Blends the nearest fragments that are behind `last`, and moves that on. Returns whether any are left.
bool blend_nearest(uint head, inout uvec2 last) {
    uvec2 sorted[sorted_a_walk];
    int count = 0, left = 0;
    list_size = 0;
    list_clear = 1.0;
    for (uint link = head; link != 0u; ++list_size) {
        uvec4 node = layers[link - 1u];
        uvec2 key = key_of(node, link);
        link = node.w;
        list_clear *= 1.0 - unpackHalf2x16(node.y).y;
        if (!is_nearer(last, key)) continue;
        ++left;
        int i = count;
        for (; i > 0 && is_nearer(key, sorted[i - 1]); --i) {
            if (i < sorted_a_walk) sorted[i] = sorted[i - 1];
        }
        if (i < sorted_a_walk) sorted[i] = key;
        count = min(count + 1, sorted_a_walk);
    }
    for (int i = 0; i < count; ++i) {
        last = sorted[i];
        blend_node(last);
    }
    return left > count;
}

// Blends all that is behind `last` as one layer of their mean colour, which does not depend on their order.
void blend_rest(uint head, uvec2 last) {
    vec4 sum = vec4(0.0);
    float rest_clear = 1.0;
    for (uint link = head; link != 0u; link = layers[link - 1u].w) {
        uvec4 node = layers[link - 1u];
        vec4 color = is_nearer(last, key_of(node, link)) ? color_of(node) : vec4(0.0);
        sum += color;
        rest_clear *= 1.0 - color.a;
    }
    blend(vec4(sum.rgb * (sum.a > 1e-3 ? (1.0 - rest_clear) / sum.a : 1.0), 1.0 - rest_clear), vec3(rest_clear),
          last.x);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, rows.x);
    if (pixel.x >= int(frame.size.x) || pixel.y >= rows.y) return;
    uint head = imageLoad(list_heads, pixel).x;
    if (head != 0u) {
        uvec2 last = uvec2(~0u);
        bool has_more = true;
        for (int walk = 0; walk < max_walks && has_more; ++walk) has_more = blend_nearest(head, last) && clear > 1e-4;
        if (has_more) blend_rest(head, last);
        vec4 behind = imageLoad(picture, pixel);
#ifdef GLASS
        if (bend != vec3(0.0)) behind = refracted(pixel);
#endif
        imageStore(picture, pixel, vec4(min(light + through * behind.rgb, 6e4), mix(1.0, behind.a, clear)));
    }
#ifdef WRITES_TRANSMITTANCE
    imageStore(transmittances, pixel, steps);
#endif
}
