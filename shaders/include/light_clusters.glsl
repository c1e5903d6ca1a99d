// Clustered light culling, by bit masks. The view is cut into columns, rows and slices of depth, and each of those
// slabs has a bit for each light that reaches into it. A cluster's lights are the AND of its three slabs' masks, so
// there is no list to overflow.
#include "lights.glsl"

const int light_columns = 64, light_slices = 128;  // There are as many rows as columns.
const float slices_per_octave = 6.0;

#ifdef WRITES_MASKS
layout(std430, binding = light_masks_block) writeonly buffer LightMasks { uint light_masks[]; };
#else
layout(std430, binding = light_masks_block) readonly buffer LightMasks { uint light_masks[]; };
#endif

int mask_words() { return (frame.light_count + 31) / 32; }

// Returns where the masks of a point's column, row and slice start.
ivec3 masks_at(vec3 from_eye) {
    float ahead = max(dot(from_eye, frame.forward), frame.near_distance);
    vec2 across = vec2(dot(from_eye, frame.right) / frame.slope_x, dot(from_eye, frame.up) / frame.slope_y) /
                  (frame.is_orthographic > 0.0 ? 1.0 : ahead);
    ivec3 slabs = ivec3((across * 0.5 + 0.5) * light_columns, slices_per_octave * log2(ahead / frame.near_distance));
    slabs = clamp(slabs, ivec3(0), ivec3(light_columns, light_columns, light_slices) - 1);
    return (slabs + ivec3(0, 1, 2) * light_columns) * mask_words();
}

#ifndef WRITES_MASKS
// Goes through the lights of a cluster. The present one is the lowest bit of `mask`, which is zero if there is none.
struct LightWalk {
    ivec3 starts;
    int word;
    uint mask;
};

bool next_light(inout LightWalk walk) {
    walk.mask &= walk.mask - 1u;
    while (walk.mask == 0u && walk.word + 1 < mask_words()) {
        ivec3 at = walk.starts + ++walk.word;
        walk.mask = light_masks[at.x] & light_masks[at.y] & light_masks[at.z];
    }
    return walk.mask != 0u;
}

LightWalk first_light(vec3 from_eye) {
    LightWalk walk = LightWalk(masks_at(from_eye), -1, 0u);
    next_light(walk);
    return walk;
}
#endif
