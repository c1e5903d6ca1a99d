// Linear blend skinning. One thread makes one vertex of one visible character: it blends four joint matrices, moves
// the position, normal and tangent, and stores 16 bytes into the buffer that GL draws. The rest mesh and the palette
// are read by many threads, so they stay in cache.
#include <heddle/kernel.cuh>

#include "skin_args.h"

using kernels::SkinArgs;

TUNABLE(float, inflate, 0.F, -0.05F, 0.2F);  // Pushes each vertex along its normal, in the model's units

__device__ Transform blend_joints(const SkinArgs& a, unsigned first_joint, ushort4 joints, float4 w) {
    const Transform &p = a.palette[first_joint + joints.x], &q = a.palette[first_joint + joints.y];
    const Transform &r = a.palette[first_joint + joints.z], &s = a.palette[first_joint + joints.w];
    return {p.x * w.x + q.x * w.y + r.x * w.z + s.x * w.w, p.y * w.x + q.y * w.y + r.y * w.z + s.y * w.w,
            p.z * w.x + q.z * w.y + r.z * w.z + s.z * w.w};
}

extern "C" __global__ void skin(SkinArgs a) {
    const unsigned ordinary = a.counters[0], mirrored = a.counters[1];
    for (auto i : items((ordinary + mirrored) * a.rest.size)) {
        const unsigned slot = i / a.rest.size, v = i % a.rest.size;
        const unsigned object = a.visible[slot < ordinary ? slot : a.visible.size - 1 - (slot - ordinary)];
        const unsigned character = object - a.first_object;

        const Transform matrix = blend_joints(a, character * a.joint_count, a.joints[v], a.weights[v]);
        const Vertex rest = a.rest[v];
        const TangentFrame frame = unpack_frame(rest.frame);
        a.skinned[a.first_skinned[character] + v] = {
            transform_point(matrix, rest.position + frame.normal * inflate),
            pack_frame({transform_normal(matrix, frame.normal), transform_direction(matrix, frame.tangent),
                        frame.flipped != (determinant(matrix) < 0)})};
    }
}
// Only what is written counts as memory: the rest mesh and the palettes are read many times over, from the cache.
COST(skin, .items = (a.counters[0] + a.counters[1]) * a.rest.size, .bytes = sizeof(Vertex), .operations = 330);
