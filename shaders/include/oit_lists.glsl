// Order-independent transparency (OIT) with a per-pixel linked list of fragments (Yang et al., "Real-Time Concurrent
// Linked List Construction on the GPU", 2010). It handles even triangles that cross, and the host sorts nothing.
#include "bindings.glsl"
layout(binding = oit_heads_image, r32ui) coherent uniform uimage2D list_heads;  // Counted from 1, with 0 for none.
layout(std430, binding = oit_layers_block) coherent buffer Layers {
    uint layer_count;  // It counts on past the end, and the host then draws again in smaller bands.
    uvec4 layers[];    // Premultiplied colour in four halves, depth, and the link to the next node.
};

// Pushes a fragment onto its pixel's list.
void add_layer(ivec2 pixel, vec4 color, float depth) {
    uint slot = atomicAdd(layer_count, 1u);
    if (slot >= uint(layers.length())) return;
    layers[slot] = uvec4(packHalf2x16(color.rg), packHalf2x16(color.ba), floatBitsToUint(depth),
                         imageAtomicExchange(list_heads, pixel, slot + 1u));
}

// Glass takes two nodes, and has this bit in its depth. The second has the colour that it passes, and its `bend`: how
// far it shifts what is behind it, in shares of the picture, and how much it blurs that, from 0 to 1.
const uint glass_bit = 1u << 31;

void add_glass_layer(ivec2 pixel, vec3 light, vec3 transmitted, vec3 bend, float depth) {
    uint slot = atomicAdd(layer_count, 2u);
    if (slot + 1u >= uint(layers.length())) return;
    float clear = max(transmitted.r, max(transmitted.g, transmitted.b));
    layers[slot] = uvec4(packHalf2x16(light.rg), packHalf2x16(vec2(light.b, 1.0 - clear)),
                         floatBitsToUint(depth) | glass_bit, imageAtomicExchange(list_heads, pixel, slot + 1u));
    layers[slot + 1u] =
        uvec4(packHalf2x16(transmitted.rg), packHalf2x16(vec2(transmitted.b, bend.z)), packSnorm2x16(bend.xy), 0u);
}
