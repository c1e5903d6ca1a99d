#include "visibility/queries.h"

#include <algorithm>
#include <tuple>

namespace heddle::visibility {

using kernels::Candidate, kernels::Query;

Queries::Queries(interop::BufferManager& buffers, compute::Kernels& kernels, World& world)
    : buffers_(buffers),
      kernels_(kernels),
      world_(world),
      queries_(buffers, "queries", interop::Role::compute),
      candidates_(buffers, "objects that queries touch", interop::Role::compute, 1024),
      count_(buffers, "count of objects that queries touch", interop::Role::compute, 1),
      positions_(buffers, "posed positions", interop::Role::compute),
      find_(kernels.load_own("visibility/queries.cu", "find_candidates")),
      pose_(kernels.load_own("visibility/queries.cu", "pose_positions")) {}

std::vector<std::vector<SurfaceHit>> Queries::run(std::span<const Query> queries,
                                                  std::span<const scene::ObjectRange> ignored) {
    constexpr std::size_t usual_room = 1U << 20U;
    std::vector<std::vector<SurfaceHit>> hits(queries.size());
    world_.prepare();
    if (world_.objects.totals().objects == 0 || queries.empty()) return hits;
    for (const auto& block : world_.objects.characters()) positions_.grow_to(block->model.lods[0].deformed_count);
    queries_.assign(queries);
    if (world_.objects.is_stale() || world_.districts.has_new_segments())
        buffers_.phase([&] { world_.advance(0); }, interop::BufferManager::Phase::lazy);

    // Each launch takes as many queries as its counter can count pairs for, and as its list has room for.
    std::size_t each_launch = 0x7FFFFFFFU / std::max(world_.districts.spheres.size(), world_.districts.all.size());
    for (std::size_t first = 0; first < queries.size();) {
        const std::size_t count = std::min(each_launch, queries.size() - first);
        std::size_t wanted = 0;
        const auto attempt = [&] {
            std::optional<std::vector<Candidate>> found = find_candidates(first, count, wanted);
            if (!found) return;
            std::erase_if(*found, [&](const Candidate& candidate) {
                return std::ranges::any_of(ignored, [&](const scene::ObjectRange& range) {
                    return range.begin() <= candidate.object && candidate.object < range.end();
                });
            });
            test(queries.subspan(first, count), *found, std::span(hits).subspan(first, count));
            first += count;
        };
        buffers_.phase(attempt, interop::BufferManager::Phase::lazy);
        if (wanted > usual_room && count > 1)
            each_launch = std::max<std::size_t>(count * usual_room / (2 * wanted), 1);
        else
            candidates_.grow_to(wanted);
    }
    return hits;
}

std::optional<std::vector<Candidate>> Queries::find_candidates(std::size_t first, std::size_t count,
                                                               std::size_t& wanted) {
    const Districts& districts = world_.districts;
    kernels_.run(find_, count * districts.all.size(),
                 kernels::QueryArgs{queries_.in(first, count), districts.all.in(), districts.spheres.in(),
                                    districts.object_at.in(), world_.objects.transforms.in(), candidates_.out(),
                                    count_.zeroed()});
    const std::size_t found = count_.read(0, 1)[0];
    if (found <= candidates_.size()) return candidates_.read(0, found);
    wanted = found;
    return std::nullopt;
}

// Rigid objects come first, and near before far, so that most are ruled out by a nearer hit. Characters come by
// object, so that each is posed at most once.
void Queries::test(std::span<const Query> queries, std::vector<Candidate>& candidates,
                   std::span<std::vector<SurfaceHit>> hits) {
    const auto characters = std::partition(candidates.begin(), candidates.end(), [&](const Candidate& candidate) {
        return !world_.objects.group_at(candidate.object).characters;
    });
    std::ranges::sort(candidates.begin(), characters, {},
                      [](const Candidate& c) { return std::tie(c.query, c.distance, c.object); });
    std::ranges::sort(characters, candidates.end(), {}, &Candidate::object);
    posed_object_.reset();
    for (const Candidate& candidate : candidates) {
        Query query = queries[candidate.query];
        std::vector<SurfaceHit>& own = hits[candidate.query];
        if (query.is_ray() && !own.empty()) query.reach = own[0].distance;
        std::optional<SurfaceHit> hit = candidate.distance <= query.reach ? test(query, candidate) : std::nullopt;
        if (!hit) continue;
        if (query.is_ray()) own.clear();
        own.push_back(std::move(*hit));
    }
    for (std::vector<SurfaceHit>& own : hits) std::ranges::stable_sort(own, {}, &SurfaceHit::distance);
}

std::optional<SurfaceHit> Queries::test(const Query& query, const Candidate& candidate) {
    const detail::GroupState& group = world_.objects.group_at(candidate.object);
    const scene::Batch& batch = *group.segment_at(candidate.object - group.first())->second.batch;
    const Transform object = combine(make_transform(-query.start), candidate.transform);
    std::optional<assets::TriangleHit> best;
    unsigned node = 0;
    for (const scene::Batch::Run& run : batch.runs) {
        if (run.part->topology != Topology::triangles || run.part->full().index_count == 0) continue;
        const assets::TriangleBvh& bvh = bvh_of(group, candidate.object, *run.part);
        for (unsigned copy = run.first_copy; copy < run.first_copy + run.copies; ++copy) {
            const Transform placed = combine(object, batch.transforms()[copy]);
            const float reach = best ? best->distance : query.reach;
            const auto hit = query.is_ray() ? bvh.cast(placed, query.direction, reach) : bvh.closest(placed, reach);
            if (!hit) continue;
            best = hit;
            node = batch.model->transform_nodes[copy];
        }
    }
    if (!best) return std::nullopt;
    return SurfaceHit{query.start + best->position, best->normal, best->distance, world_.objects.at(candidate.object),
                      node};
}

const assets::TriangleBvh& Queries::bvh_of(const detail::GroupState& group, unsigned object,
                                           const assets::BakedPart& part) {
    const detail::ModelState& model = *group.model;
    const scene::Geometry& geometry = world_.objects.geometry;
    const assets::Shape& shape = part.full();
    auto found = model.geometry->bvhs.find(shape.first_index);
    if (found == model.geometry->bvhs.end()) {
        const std::vector indices = geometry.indices.read(shape.first_index, shape.index_count);
        std::vector<float3> positions;
        for (const Vertex& vertex : geometry.vertices.read(shape.base_vertex, std::ranges::max(indices) + 1))
            positions.push_back(vertex.position);
        found = model.geometry->bvhs.try_emplace(shape.first_index, std::move(positions), indices).first;
    }
    assets::TriangleBvh& bvh = found->second;
    if (!part.deforms) return bvh;

    if (posed_object_ != object) {
        const std::size_t count = model.lods[0].deformed_count;
        kernels::PositionArgs args{group.characters->pose(), group.own_characters.first() + object - group.first(),
                                   positions_.out(0, count)};
        args.skin.rest = geometry.vertices.in(model.first_vertex(), count);
        kernels_.run(pose_, count, args);
        posed_ = positions_.read(0, count);
        posed_object_ = object;
        refitted_.clear();
    }
    if (refitted_.insert(&bvh).second) bvh.refit(std::span(posed_).subspan(shape.base_vertex - model.first_vertex()));
    return bvh;
}

}  // namespace heddle::visibility
