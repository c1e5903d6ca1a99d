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
