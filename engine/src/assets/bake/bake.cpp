#include "assets/bake/bake.h"

#include <cmath>
#include <map>
#include <numeric>

#include "assets/bake/pieces.h"
#include "assets/bake/rig_builder.h"
#include "assets/bake/steps.h"
#include "assets/bake/vertex_pairs.h"
#include "assets/geometry.h"
#include "assets/poses.h"
#include "core/large_arrays.h"

namespace heddle::assets {
namespace {

/// Estimates the spacing of points, as if they lay evenly on a surface about as large as their bounding box's.
float point_size_of(const Mesh& mesh) {
    const Bounds bounds = bounds_without_outliers(mesh.positions);
    const float3 size = bounds.high - bounds.low;
    return std::sqrt((size.x * size.y + size.y * size.z + size.z * size.x) / static_cast<float>(mesh.positions.size()));
}

std::array<float3, 8> corners_of(const Bounds& bounds) {
    const auto [low, high] = bounds;
    std::array<float3, 8> corners{};
    for (unsigned i = 0; i < 8; ++i)
        corners[i] = {(i & 1U) != 0 ? high.x : low.x, (i & 2U) != 0 ? high.y : low.y, (i & 4U) != 0 ? high.z : low.z};
    return corners;
}

Bounds bounds_after(std::span<const float3> points, const std::vector<Transform>& transforms) {
    Bounds bounds = no_bounds;
    for (const Transform& transform : transforms) {
        for (const float3& point : points) enclose(bounds, transform_point(transform, point));
    }
    return bounds;
}

class Baker {
public:
    Baker(ModelData model, Progress& progress) : model_(std::move(model)), progress_(progress), pose_(model_) {}

    BakedModel run() {
        baked_.description.bounds = no_bounds;
        std::vector<const Placement*> deforming;
        std::vector<std::vector<const Placement*>> statics(model_.primitives.size());
        for (const Placement& placement : model_.placements) {
            const bool deforms = placement.skin >= 0 || !model_.primitives[placement.primitive].deltas.empty() ||
                                 pose_.moves[placement.node];
            (deforms ? deforming : statics[placement.primitive]).push_back(&placement);
        }
        reserve(deforming, statics);
        number_materials();

        RigBuilder rig(model_, pose_);
        for (const Placement* placement : deforming) add_deforming(*placement, rig);
        baked_.description.core_bounds = baked_.description.bounds;
        for (std::size_t i = 0; i < statics.size(); ++i) {
            if (!statics[i].empty()) add_static(i, statics[i]);
            model_.primitives[i] = {};
        }
        describe(rig);
        if (!deforming.empty() || !model_.clips.empty()) baked_.rig = rig.finish(static_bounds_);
        for (std::size_t c = 0; c < model_.clips.size(); ++c) {
            const Bounds swept = bounds_of_clip(*baked_.rig, c);
            baked_.description.clips[c].bounds = swept.low.x <= swept.high.x ? swept : baked_.description.bounds;
        }
        baked_.description.joint_count = baked_.rig ? baked_.rig->joints.size() : 0;
        baked_.sphere = bounding_sphere(baked_.description.bounds);
        if (!(baked_.sphere.w >= 0 && length(xyz(baked_.sphere)) + baked_.sphere.w < 1e19F))
            throw Invalid("its transforms put vertices past the range of a float");
        baked_.lods = {{0, 0, static_cast<unsigned>(baked_.rig ? baked_.rig->vertex_joints.size() : 0)}};
        baked_.node_links = rig.link_nodes();
        baked_.node_order = parents_first(model_.nodes);
        return std::move(baked_);
    }

private:
    /// Refuses a model that is too large before any of it is made.
    void reserve(const std::vector<const Placement*>& deforming,
                 const std::vector<std::vector<const Placement*>>& statics) {
        std::size_t indices = 0, placed_indices = 0, placed = 0;
        const auto add = [&](const Placement& placement, bool is_new, bool is_shared) {
            const Mesh& mesh = model_.primitives[placement.primitive].mesh;
            const std::size_t copies = std::max(placement.instance_count, 1U),
                              corners = mesh.indices.empty() ? mesh.positions.size() : mesh.indices.size();
            const std::size_t stored = !is_shared ? copies : is_new ? 1 : 0;
            require_within(vertex_count_ += stored * mesh.positions.size(), max_vertices, "vertices");
            require_within(indices += stored * corners, max_indices, "corners of triangles");
            require_within(placed += copies, max_placements, "placed meshes");
            require_within(placed_indices += copies * corners, max_placed_indices,
                           "corners of triangles, counting every copy");
            if (mesh.topology == Topology::triangles) baked_.description.triangle_count += copies * corners / 3;
        };
        for (const Placement* placement : deforming) add(*placement, true, false);
        for (const auto& placements : statics) {
            for (const Placement* placement : placements) add(*placement, placement == placements[0], true);
        }
        core::reserve_large(baked_.vertices, vertex_count_);
        core::reserve_large(baked_.details, vertex_count_);
        core::reserve_large(baked_.indices, indices);
    }

    /// Lists the materials in the order in which the primitives first use them.
    void number_materials() {
        std::map<std::size_t, unsigned> by_id;
        for (const Primitive& primitive : model_.primitives) {
            const auto next = static_cast<unsigned>(baked_.materials.size());
            material_of_.push_back(primitive.material_id ? by_id.try_emplace(*primitive.material_id, next).first->second
                                                         : next);
            if (material_of_.back() != next) continue;
            baked_.materials.push_back(primitive.material);
            baked_.description.material_names.push_back(primitive.material_name);
        }
    }

    [[nodiscard]] std::span<const Transform> instances_of(const Placement& placement) const {
        static constexpr Transform once = identity_transform();
        return placement.instance_count == 0
                   ? std::span(&once, 1)
                   : std::span(model_.instances).subspan(placement.first_instance, placement.instance_count);
    }

    BakedPart append_geometry(std::size_t primitive, bool reverse) {
        Mesh& mesh = model_.primitives[primitive].mesh;
        const bool is_in_order = mesh.indices.empty();
        if (is_in_order) {
            mesh.indices.resize(mesh.positions.size());
            std::iota(mesh.indices.begin(), mesh.indices.end(), 0U);
        }
        const bool has_faces = mesh.topology == Topology::triangles;
        BakedPart part{{{static_cast<unsigned>(baked_.indices.size()), static_cast<unsigned>(mesh.indices.size()),
                         static_cast<unsigned>(baked_.vertices.size())}},
                       mesh.topology,
                       !mesh.normals.empty(),
                       !mesh.normals.empty() && !mesh.tangents.empty(),
                       has_faces ? 0 : point_size_of(mesh),
                       material_of_[primitive]};
        part.is_in_order = is_in_order;
        // Faces with no normals are shaded flat, but kernels still get one for each vertex.
        const std::vector<float3> made =
            has_faces && mesh.normals.empty() ? smooth_normals(mesh) : std::vector<float3>();
        const std::vector<float3>& normals = made.empty() ? mesh.normals : made;
        const auto unorm = [](float value) {
            return static_cast<unsigned short>(std::lrint(clamp(value, 0.0F, 1.0F) * 65535));
        };
        const std::size_t first = baked_.vertices.size(), count = mesh.positions.size();
        progress_.report(first, vertex_count_, 0.55F, 0.6F);
        baked_.vertices.resize(first + count);
        baked_.details.resize(first + count);
        parallel_for_runs(count, 65536, progress_, [&](std::size_t v) {
            const auto or_else = [v](const auto& values, auto fallback) {
                return values.empty() ? fallback : values[v];
            };
            const float4 tangent = or_else(mesh.tangents, float4{1, 0, 0, 1}),
                         color = or_else(mesh.colors, float4{1, 1, 1, 1});
            baked_.vertices[first + v] = {mesh.positions[v],
                                          normals.empty() ? 0 : pack_frame({normals[v], xyz(tangent), tangent.w < 0})};
            const float2 uv = or_else(mesh.uvs, float2{});
            baked_.details[first + v] = {
                uv, or_else(mesh.second_uvs, uv), {unorm(color.x), unorm(color.y), unorm(color.z), unorm(color.w)}};
        });
        baked_.indices.insert(baked_.indices.end(), mesh.indices.begin(), mesh.indices.end());
        for (std::size_t i = part.full().first_index; reverse && has_faces && i < baked_.indices.size(); i += 3)
            std::swap(baked_.indices[i + 1], baked_.indices[i + 2]);
        return part;
    }

    /// Gives each instance its own vertices, since each deforms differently.
    void add_deforming(const Placement& placement, RigBuilder& rig) {
        const auto node_flips = [&](unsigned node) { return pose_.flips[node]; };
        const bool flips =
            placement.skin < 0
                ? node_flips(placement.node)
                : std::ranges::any_of(model_.skins[static_cast<std::size_t>(placement.skin)].nodes, node_flips);
        for (const Transform& instance : instances_of(placement)) {
            // Skinning applies any mirroring, so the winding is corrected here, by the rest pose.
            const bool mirrors = rig.bind(placement, instance, baked_.description.bounds);
            BakedPart& part = baked_.parts.emplace_back(append_geometry(placement.primitive, mirrors));
            part.first_transform = static_cast<unsigned>(baked_.transforms.size());
            part.transform_count = 1;
            part.deforms = true;
            part.rest = rig.last_rest_matrix();
            part.stretch = rig.last_stretch(model_.primitives[placement.primitive].mesh.positions.size());
            part.winds_either_way = flips && part.topology == Topology::triangles;
            baked_.transforms.push_back(identity_transform());
            baked_.transform_nodes.push_back(placement.node);
        }
    }

    /// Static instances share one copy of the geometry, and one draw for each winding order.
    void add_static(std::size_t primitive, const std::vector<const Placement*>& placements) {
        std::array<std::vector<Transform>, 2> by_mirroring;
        std::array<std::vector<unsigned>, 2> nodes;
        for (const Placement* placement : placements) {
            for (const Transform& instance : instances_of(*placement)) {
                const Transform transform = combine(pose_.world[placement->node], instance);
                if (!std::isfinite(dot(transform.x + transform.y + transform.z, float4{})))
                    throw Invalid("its transforms put vertices past the range of a float");
                const std::size_t side = determinant(transform) < 0 ? 1 : 0;
                by_mirroring.at(side).push_back(transform);
                nodes.at(side).push_back(placement->node);
            }
        }
        BakedPart part = append_geometry(primitive, false);
        for (const std::vector<Transform>& transforms : by_mirroring) {
            if (transforms.empty()) continue;
            part.first_transform = static_cast<unsigned>(baked_.transforms.size());
            part.transform_count = static_cast<unsigned>(transforms.size());
            part.mirrored = &transforms == &by_mirroring[1];
            baked_.parts.push_back(part);
            baked_.transforms.insert(baked_.transforms.end(), transforms.begin(), transforms.end());
            const std::vector<unsigned>& owners = nodes.at(part.mirrored ? 1 : 0);
            baked_.transform_nodes.insert(baked_.transform_nodes.end(), owners.begin(), owners.end());
            enclose_static(model_.primitives[primitive].mesh, transforms);
        }
    }

    void enclose_static(const Mesh& mesh, const std::vector<Transform>& transforms) {
        // With many instances, the bounding box's corners are transformed instead of every vertex.
        const Bounds all = transforms.size() > 8 && mesh.positions.size() > 8
                               ? bounds_after(corners_of(bounds_of(mesh.positions)), transforms)
                               : bounds_after(mesh.positions, transforms);
        const Bounds core = mesh.topology == Topology::points
                                ? bounds_after(corners_of(bounds_without_outliers(mesh.positions)), transforms)
                                : all;
        for (const float3 corner : {all.low, all.high}) {
            enclose(static_bounds_, corner);
            enclose(baked_.description.bounds, corner);
        }
        enclose(baked_.description.core_bounds, upper(core.low, all.low));
        enclose(baked_.description.core_bounds, lower(core.high, all.high));
    }

    void describe(RigBuilder& rig) {
        Model& model = baked_.description;
        model.origin = model_.origin;
        model.vertex_count = baked_.vertices.size();
        model.warnings = model_.warnings;
        model.variants = model_.variants;
        model.side_files.assign(model_.side_files.begin(), model_.side_files.end());
        for (const Clip& clip : model_.clips) model.clips.push_back({clip.name, clip.duration_seconds});
        for (std::size_t n = 0; n < model_.nodes.size(); ++n)
            model.nodes.push_back(
                {model_.node_names[n], model_.nodes[n].parent, position_of(pose_.world[n]), pose_.world[n]});
        for (const Placement& placement : model_.placements) model.nodes[placement.node].has_mesh = true;
        for (const Skin& skin : model_.skins) {
            for (const unsigned node : skin.nodes) model.nodes[node].is_joint = true;
        }
        std::shared_ptr<const NodePaths> paths;
        const auto attach = [&](const auto& from, auto& to) {
            for (const auto& [node, attached] : from) {
                to.push_back({attached.name, attached.value, pose_.world[node]});
                if (!pose_.moves[node]) continue;
                if (!paths) paths = std::make_shared<NodePaths>(model_);
                to.back().joint = rig.joint_at(node);
                to.back().path = [paths, n = node](int clip, float seconds) { return paths->at(n, clip, seconds); };
            }
        };
        attach(model_.cameras, model.cameras);
        attach(model_.lights, model.lights);
    }

    ModelData model_;
    Progress& progress_;
    RestPose pose_;
    BakedModel baked_;
    std::vector<unsigned> material_of_;  ///< By primitive.
    Bounds static_bounds_ = no_bounds;
    std::size_t vertex_count_ = 0;
};

}  // namespace

BakedModel bake_full_detail(ModelData model, Progress& progress) {
    std::erase_if(model.placements, [&](const Placement& placement) {
        return model.primitives[placement.primitive].mesh.positions.empty();
    });
    if (model.placements.empty() && !model.clips.empty())
        throw Invalid(
            "it has clips, but nothing to show. Open its character, and pass this file to --clips (in a program, "
            "ModelOptions::clip_files)");
    if (model.placements.empty()) throw Invalid("it has no triangles, lines or points to show");
    return Baker(std::move(model), progress).run();
}

void add_lods_and_clusters(BakedModel& model, Progress& progress) {
    add_lods(model, progress);
    progress.report(1, 2, 0.6F, 1);
    pair_vertices(model);
    add_clusters(model, progress);
}

}  // namespace heddle::assets
