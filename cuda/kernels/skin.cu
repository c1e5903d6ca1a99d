// Morph targets and linear blend skinning. One thread makes one vertex of one visible character: it adds the targets
// that move that vertex, blends four or eight joint matrices, moves the position, normal and tangent, and stores 16
// bytes into the buffer that GL draws. The rest mesh and the palette are read by many threads, so they stay in cache.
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

__device__ Transform matrix_for(const SkinArgs& a, unsigned character, unsigned v) {
    const Transform matrix = blend_joints(a, character * a.joint_count, a.joints[v], a.weights[v]);
    if (a.more_joints.size == 0) return matrix;
    const Transform more = blend_joints(a, character * a.joint_count, a.more_joints[v], a.more_weights[v]);
    return {matrix.x + more.x, matrix.y + more.y, matrix.z + more.z};
}

// A target usually moves a small part of a mesh, so each vertex lists only those that move it.
__device__ void morph(const SkinArgs& a, unsigned character, unsigned v, float3& position, TangentFrame& frame) {
    for (unsigned d = a.first_delta[v]; d < a.first_delta[v + 1]; ++d) {
        const kernels::Delta& delta = a.deltas[d];
        const float weight = a.morph_weights[character * a.morph_weight_count + delta.weight];
        position += delta.position * weight;
        frame.normal += delta.normal * weight;
        frame.tangent += delta.tangent * weight;
    }
}

extern "C" __global__ void skin(SkinArgs a) {
    for (auto i : items(a.wanted_count[0] * a.rest.size)) {
        const unsigned character = a.wanted[i / a.rest.size], v = i % a.rest.size;
        const Vertex rest = a.rest[v];
        float3 position = rest.position;
        TangentFrame frame = unpack_frame(rest.frame);
        if (a.first_delta.size > 0) morph(a, character, v, position, frame);

        const Transform matrix = matrix_for(a, character, v);
        a.skinned[a.first_skinned[character] + v] = {
            transform_point(matrix, position + frame.normal * inflate),
            pack_frame({transform_normal(matrix, frame.normal), transform_direction(matrix, frame.tangent),
                        frame.flipped != (determinant(matrix) < 0)})};
    }
}
// Only what is written counts as memory: the rest mesh and the palettes are read many times over, from the cache.
COST(skin, .items = a.wanted_count[0] * a.rest.size, .bytes = sizeof(Vertex),
     .operations = (a.more_joints.size > 0 ? 430 : 330) + 18.0 * a.deltas.size / a.rest.size);
