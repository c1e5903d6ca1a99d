// Morph targets and linear blend skinning: from the rest mesh and the matrix palettes to the vertex pool that GL draws.
// For each vertex of each visible character, it adds the morph targets, blends four or eight joint matrices, transforms
// the position, normal and tangent, and stores 16 bytes. Many threads read the same inputs, so those stay in cache.
#include "skinning.cuh"

using kernels::SkinArgs, kernels::SkinList, kernels::weighted_sum;

TUNABLE(float, inflate, 0.F, -0.05F, 0.2F);  // Pushes each vertex along its normal, in the model's units

// Transforms and packs one vertex. Packing a tangent costs as much as all the rest, so it is done only for normal maps.
// A normal needs the inverse transpose only if a joint has a non-uniform scale.
__device__ Vertex deform(const Transform& matrix, float3 position, const TangentFrame& frame, bool has_tangents,
                         bool is_stretched) {
    const float3 normal =
        is_stretched ? transform_normal(matrix, frame.normal) : transform_direction(matrix, frame.normal);
    if (!has_tangents) return {transform_point(matrix, position), pack_normal(normal)};
    return {transform_point(matrix, position), pack_frame({normal, transform_direction(matrix, frame.tangent),
                                                           frame.flipped != (determinant(matrix) < 0)})};
}

__device__ void skin_each(const SkinArgs& a, const SkinList& list) {
    for (auto i : items(list.count * list.vertex_count)) {
        const unsigned character = a.wanted[list.first + i / list.vertex_count],
                       v = list.first_vertex + i % list.vertex_count;
        const Vertex rest = a.rest[v];
        float3 position = rest.position;
        TangentFrame frame = unpack_frame(rest.frame);
        morph(a, character, v, position, frame);
        a.skinned[a.first_skinned[character] + v] = deform(
            skin_matrix(a, character, v), position + frame.normal * inflate, frame, a.has_tangents, a.is_stretched);
    }
}

// Skins the characters that `claim_vertices` listed. One thread does one vertex of one character.
extern "C" __global__ void skin(SkinArgs a) {
    each_lod(a, [&](const SkinList& list) { skin_each(a, list); });
}
// Only stores count as memory traffic, since the rest mesh and the palettes come from the cache.
COST(skin, .items = vertices_wanted(a), .bytes = sizeof(Vertex),
     .operations = (a.more_joints.size > 0 ? 300 : 200) + (a.has_tangents ? 100 : 0) +
                   18.0 * a.deltas.size / a.rest.size);
// If no tangent is packed, the one that the bits imply flips where the normal's z passes zero.
COMPARE(skin, within(a.skinned, 0, 1e-3));

// An unpacked vertex, which a thread keeps in registers while it skins several characters.
struct RestVertex {
    __device__ RestVertex(const SkinArgs& a, unsigned v) : joints(a.joints[v]), weights(a.weights[v]) {
        const Vertex rest = a.rest[v];
        frame = unpack_frame(rest.frame);
        position = rest.position + frame.normal * inflate;
    }

    ushort4 joints;
    float4 weights;
    TangentFrame frame;
    float3 position;
};

__device__ bool is_simple(const SkinArgs& a) {
    return a.first_delta.size == 0 && a.more_joints.size == 0;
}

// One thread skins one vertex for a batch of characters, so the vertex is loaded and unpacked only once.
extern "C" __global__ void skin_in_batches(SkinArgs a) {
    each_lod(a, [&](const SkinList& list) {
        if (!is_simple(a)) return skin_each(a, list);
        for (auto i : items((list.count + SkinArgs::batch - 1) / SkinArgs::batch * list.vertex_count)) {
            const unsigned v = list.first_vertex + i % list.vertex_count,
                           first = i / list.vertex_count * SkinArgs::batch;
            const RestVertex vertex(a, v);
            for (unsigned entry = first; entry < min(first + SkinArgs::batch, list.count); ++entry) {
                const unsigned character = a.wanted[list.first + entry];
                a.skinned[a.first_skinned[character] + v] =
                    deform(blend_joints(a, character * a.joint_count, vertex.joints, vertex.weights), vertex.position,
                           vertex.frame, a.has_tangents, a.is_stretched);
            }
        }
    });
}
VARIANT(skin_in_batches, skin, cpu);

constexpr unsigned block_threads = 256, shared_joints = 512, job_vertices = 4096;

// Skins two vertices for each character whose palette is in `palettes`. The loader orders the mesh so that the two
// nearly always have the same joints, and then the matrices are read once for both.
template <bool has_tangents, bool is_stretched>
__device__ void skin_pair(const SkinArgs& a, const Transform* palettes, const unsigned* firsts, unsigned characters,
                          unsigned first, unsigned end) {
    // Past the end, threads do the last vertex again.
    const unsigned v = min(first, end - 1), w = min(first + SkinArgs::pair_gap, end - 1);
    const RestVertex one(a, v), other(a, w);
    const ushort4 j = one.joints, k = other.joints;
    const auto put = [&](unsigned c, unsigned at, const RestVertex& vertex, const Transform& matrix) {
        // A streaming store leaves the cache to the rest mesh and the palettes.
        const Vertex moved = deform(matrix, vertex.position, vertex.frame, has_tangents, is_stretched);
        __stcs(reinterpret_cast<uint4*>(&a.skinned[firsts[c] + at]),
               uint4{__float_as_uint(moved.position.x), __float_as_uint(moved.position.y),
                     __float_as_uint(moved.position.z), moved.frame});
    };
    // With tangents there are too few registers for this, and arithmetic is the bottleneck anyway.
    if (!has_tangents && __all_sync(~0U, j.x == k.x && j.y == k.y && j.z == k.z && j.w == k.w)) {
#pragma unroll 1
        for (unsigned c = 0; c < characters; ++c, palettes += a.joint_count) {
            const Transform p = palettes[j.x], q = palettes[j.y], r = palettes[j.z], s = palettes[j.w];
            put(c, v, one, weighted_sum(p, q, r, s, one.weights));
            put(c, w, other, weighted_sum(p, q, r, s, other.weights));
        }
        return;
    }
#pragma unroll 1
    for (unsigned c = 0; c < characters; ++c, palettes += a.joint_count) {
        put(c, v, one, weighted_sum(palettes[j.x], palettes[j.y], palettes[j.z], palettes[j.w], one.weights));
        put(c, w, other, weighted_sum(palettes[k.x], palettes[k.y], palettes[k.z], palettes[k.w], other.weights));
    }
}

// The bottleneck is the 192 bytes of matrices that each vertex reads. So a block loads a batch's palettes into shared
// memory, a warp for each, and skins a chunk of the mesh with them, two vertices to a thread.
extern "C" __global__ void __launch_bounds__(block_threads, 3) skin_in_pairs(SkinArgs a) {
    __shared__ Transform palettes[shared_joints];
    __shared__ unsigned firsts[SkinArgs::batch];
    each_lod(a, [&](const SkinList& list) {
        if (!is_simple(a) || a.joint_count > shared_joints || list.vertex_count < block_threads)
            return skin_each(a, list);
        const unsigned count = list.count, batch = min(SkinArgs::batch, shared_joints / a.joint_count);
        const unsigned chunks = (list.vertex_count + job_vertices - 1) / job_vertices, warp = threadIdx.x / 32,
                       lane = threadIdx.x % 32;
        for (unsigned job = blockIdx.x; job < (count + batch - 1) / batch * chunks; job += gridDim.x) {
            const unsigned first = job / chunks * batch, characters = min(batch, count - first);
            if (warp < characters) {
                const unsigned character = a.wanted[list.first + first + warp];
#pragma unroll 2
                for (unsigned j = lane; j < a.joint_count; j += 32)
                    palettes[warp * a.joint_count + j] = a.palette[character * a.joint_count + j];
                if (lane == 0) firsts[warp] = a.first_skinned[character];
            }
            __syncthreads();
            const unsigned start = list.first_vertex + job % chunks * job_vertices,
                           end = min(start + job_vertices, list.first_vertex + list.vertex_count);
            for (unsigned v = start + 2 * SkinArgs::pair_gap * warp; v < end; v += 2 * block_threads) {
                if (a.has_tangents)
                    a.is_stretched ? skin_pair<true, true>(a, palettes, firsts, characters, v + lane, end)
                                   : skin_pair<true, false>(a, palettes, firsts, characters, v + lane, end);
                else
                    a.is_stretched ? skin_pair<false, true>(a, palettes, firsts, characters, v + lane, end)
                                   : skin_pair<false, false>(a, palettes, firsts, characters, v + lane, end);
            }
            __syncthreads();
        }
    });
}
VARIANT(skin_in_pairs, skin);
