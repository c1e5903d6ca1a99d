#include <map>
#include <tuple>

#include "assets/bake/pieces.h"
#include "assets/bake/steps.h"

namespace heddle::assets {
namespace {

/// Each LOD has at most this fraction of the triangles of the one before.
constexpr double max_triangle_ratio = 0.7;

/// Appends a copy of one vertex's joints, weights and morph deltas.
void copy_binding(Rig& rig, unsigned v) {
    const auto copy = [v](auto& values) {
        if (!values.empty()) values.push_back(values[v]);
    };
    std::apply([&](auto&... values) { (copy(values), ...); },
               std::tie(rig.vertex_joints, rig.vertex_weights, rig.more_joints, rig.more_weights));
    if (rig.first_delta.empty()) return;
    for (unsigned d = rig.first_delta[v]; d < rig.first_delta[v + 1]; ++d) rig.deltas.push_back(rig.deltas[d]);
    rig.first_delta.push_back(static_cast<unsigned>(rig.deltas.size()));
}

class LodBuilder {
public:
    LodBuilder(BakedModel& model, Progress& progress) : model_(model) {
        std::vector<std::size_t> sizes;
        for (const BakedPart& part : model.parts) {
            // A part and its mirrored twin share one mesh.
            const auto [entry, is_new] = mesh_of_.try_emplace(part.full().first_index, sizes.size());
            sizes.push_back(is_new && part.topology == Topology::triangles ? part.full().index_count : 0);
            float stretch = 0;
            for (const Transform& copy :
                 std::span(model.transforms).subspan(part.first_transform, part.transform_count))
                stretch = std::max(stretch, largest_stretch(copy));
            stretches_.push_back(stretch * part.stretch);
        }
        chains_.resize(sizes.size());
        for_each_mesh(sizes, progress, [&](std::size_t p) {
            const Shape& full = model.parts[p].full();
            chains_[p] = simplify(model.indices_of(full), &model.vertices[full.base_vertex], progress);
        });
    }

    void run() {
        // Each step moves one part along its chain. Taking the steps in order of error visits every useful LOD.
        std::vector<std::pair<float, std::size_t>> steps;
        std::vector<std::size_t> steps_taken(model_.parts.size());
        double corners = 0;
        for (std::size_t p = 0; p < model_.parts.size(); ++p) {
            corners += corners_of(p, 0);
            for (const Simplified& simplified : chain_of(p)) steps.emplace_back(simplified.error * stretches_[p], p);
        }
        std::ranges::sort(steps);
        double before = corners;
        for (std::size_t i = 0; i < steps.size() && has_room(); ++i) {
            const auto [error, p] = steps[i];
            corners -= corners_of(p, steps_taken[p]) - corners_of(p, steps_taken[p] + 1);
            ++steps_taken[p];
            if (corners > max_triangle_ratio * before && i + 1 < steps.size()) continue;
            add_lod(error, steps_taken);
            before = corners;
        }
        insert_copies();
    }

private:
    [[nodiscard]] const std::vector<Simplified>& chain_of(std::size_t p) const {
        return chains_[mesh_of_.at(model_.parts[p].full().first_index)];
    }
    [[nodiscard]] std::span<const unsigned> indices_of(std::size_t p, std::size_t steps) const {
        return steps == 0 ? std::span<const unsigned>(model_.indices_of(model_.parts[p].full()))
                          : chain_of(p)[steps - 1].indices;
    }
    [[nodiscard]] double corners_of(std::size_t p, std::size_t steps) const {
        return static_cast<double>(indices_of(p, steps).size()) * model_.parts[p].transform_count;
    }
    /// Skinned parts that do not simplify are copied for every level, so that needs a limit.
    [[nodiscard]] bool has_room() const {
        return model_.lods.size() < kernels::max_lods && copied_.size() < 2 * model_.vertices.size() &&
               model_.vertices.size() + copied_.size() + model_.lods[0].deformed_count <= max_vertices &&
               model_.indices.size() + full_indices_ <= max_indices;
    }

    Shape append(const std::vector<unsigned>& indices, unsigned base_vertex) {
        const auto first = static_cast<unsigned>(model_.indices.size());
        model_.indices.insert(model_.indices.end(), indices.begin(), indices.end());
        return {first, static_cast<unsigned>(indices.size()), base_vertex};
    }

    [[nodiscard]] unsigned deformed_so_far() const {
        return model_.lods[0].deformed_count + static_cast<unsigned>(copied_.size());
    }

    void add_lod(float error, const std::vector<std::size_t>& steps_taken) {
        const unsigned first_deformed = deformed_so_far();
        for (std::size_t p = 0; p < model_.parts.size(); ++p) {
            BakedPart& part = model_.parts[p];
            const std::span<const unsigned> indices = indices_of(p, steps_taken[p]);
            const unsigned base = part.full().base_vertex;
            if (part.deforms) {
                const Piece used(indices, &model_.vertices[base]);
                part.shapes.push_back(append(used.indices, deformed_so_far()));
                for (const unsigned v : used.originals) copied_.push_back(base + v);
            } else if (indices.size() != part.shapes.back().index_count) {
                const Simplified& simplified = chain_of(p)[steps_taken[p] - 1];
                if (!stored_.contains(&simplified)) stored_[&simplified] = append(simplified.indices, base);
                part.shapes.push_back(stored_[&simplified]);
            } else {
                continue;
            }
            part.shapes.back().first_lod = static_cast<unsigned>(model_.lods.size());
        }
        model_.lods.push_back({error, first_deformed, deformed_so_far() - first_deformed});
    }

    /// Inserts the coarser LODs' deformed vertices after those of full detail, and before the static ones.
    void insert_copies() {
        const auto insert = [&](auto& values) {
            values.insert(values.begin() + model_.lods[0].deformed_count, copied_.size(), {});
            for (std::size_t i = 0; i < copied_.size(); ++i)
                values[model_.lods[0].deformed_count + i] = values[copied_[i]];
        };
        insert(model_.vertices);
        insert(model_.details);
        for (const unsigned v : copied_) copy_binding(*model_.rig, v);
        for (BakedPart& part : model_.parts) {
            for (Shape& shape : part.shapes)
                shape.base_vertex += part.deforms ? 0 : static_cast<unsigned>(copied_.size());
        }
    }

    BakedModel& model_;
    std::size_t full_indices_ = model_.indices.size();
    std::map<unsigned, std::size_t> mesh_of_;  ///< By first index: the first part that has it.
    std::vector<std::vector<Simplified>> chains_;
    std::vector<float> stretches_;  ///< By part: from its units to the model's.
    std::map<const Simplified*, Shape> stored_;
    std::vector<unsigned> copied_;  ///< The deformed vertices that coarser levels use, level by level.
};

}  // namespace

void add_lods(BakedModel& model, Progress& progress) {
    LodBuilder(model, progress).run();
}

}  // namespace heddle::assets
