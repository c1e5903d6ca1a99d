#pragma once

#include <heddle/queries.h>

#include "kernels/visibility/query_args.h"
#include "visibility/world.h"

namespace heddle::visibility {

/// Ray casts and sphere overlaps against the objects' triangles, as posed and at full detail. The broad phase is a
/// kernel (visibility/queries.cu), since the transforms are on the device. The narrow phase is on the host, with a BVH
/// for each part of a model, which it refits to a character's pose.
class Queries : core::NonCopyable {
public:
    Queries(interop::BufferManager& buffers, compute::Kernels& kernels, World& world);

    /// Between frames. Returns each query's hits, nearest first: at most one for a ray, and one for each object for a
    /// sphere.
    std::vector<std::vector<SurfaceHit>> run(std::span<const kernels::Query> queries,
                                             std::span<const scene::ObjectRange> ignored);

private:
    /// Within a phase. Returns nothing if there are too many for the list, and then sets `wanted`.
    std::optional<std::vector<kernels::Candidate>> find_candidates(std::size_t first, std::size_t count,
                                                                   std::size_t& wanted);
    void test(std::span<const kernels::Query> queries, std::vector<kernels::Candidate>& candidates,
              std::span<std::vector<SurfaceHit>> hits);
    std::optional<SurfaceHit> test(const kernels::Query& query, const kernels::Candidate& candidate);
    const assets::TriangleBvh& bvh_of(const detail::GroupState& group, unsigned object, const assets::BakedPart& part);

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    World& world_;
    interop::Pool<kernels::Query> queries_;
    interop::Pool<kernels::Candidate> candidates_;
    interop::Pool<unsigned> count_;
    interop::Pool<float3> positions_;
    compute::KernelState &find_, &pose_;
    std::optional<unsigned> posed_object_;  ///< The character whose pose is in `posed_` and in the BVHs of `refitted_`.
    std::vector<float3> posed_;
    std::set<const assets::TriangleBvh*> refitted_;
};

}  // namespace heddle::visibility
