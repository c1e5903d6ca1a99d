#pragma once

#include <set>

#include "scene/geometry.h"
#include "scene/material_table.h"

namespace heddle::scene {
class Batch;
class Objects;
}  // namespace heddle::scene

namespace heddle::detail {

struct GroupState;

/// A baked model on the device: its materials, its nodes, and where its parts and LODs are in the pools of Geometry.
struct ModelState : core::NonCopyable {
    /// The square roots of the linear colours of a part that can be splatted, for as long as it has `material`.
    struct PointColors {
        interop::Pool<uchar4> roots;
        scene::MaterialRef material;
    };

    ModelState(interop::BufferManager& buffers, scene::Geometry& pools, scene::MaterialTable& table,
               const assets::BakedModel& baked);

    /// `baked` is this model, which has no rig, with its LODs and meshlets. On failure, nothing has changed.
    void replace_geometry(scene::Geometry& pools, const assets::BakedModel& baked);

    /// These throw, and list the choices, if there is no such node or material.
    [[nodiscard]] unsigned find_node(const NameOrIndex& node, const std::string& attempt) const;
    [[nodiscard]] unsigned find_material(const NameOrIndex& material, const std::string& attempt) const;
    /// Reads the meshes back from the device.
    [[nodiscard]] std::vector<Part> read_parts(const scene::Geometry& pools) const;

    /// Null if nothing in it moves.
    [[nodiscard]] const scene::DeviceRig* rig() const { return geometry->rig ? &*geometry->rig : nullptr; }
    [[nodiscard]] unsigned first_vertex() const { return geometry->vertices.first(); }
    [[nodiscard]] unsigned coarsest_lod() const {
        return std::min(static_cast<unsigned>(lods.size()), kernels::max_faded_lods) - 1;
    }

    scene::Objects* owner = nullptr;  ///< Null once it has been removed.
    std::string name;
    std::vector<scene::MaterialRef> materials;
    std::shared_ptr<scene::ModelGeometry> geometry;
    unsigned deformed_count;  ///< How many vertices are skinned, over all LODs. They come first.
    float4 sphere;
    std::vector<assets::Lod> lods;
    std::vector<Transform> transforms;
    std::vector<unsigned> transform_nodes;
    core::RangeAllocator::Range pooled_transforms;
    std::vector<assets::BakedPart> parts;  ///< Their offsets of vertices, indices and meshlets are into the pools.
    std::vector<assets::NodeLink> nodes;
    std::vector<std::size_t> node_order;
    std::vector<bool> carries_static_parts;  ///< By node: it or a node below it has a mesh that is not skinned.
    std::vector<std::string> material_names, clip_names;
    std::map<unsigned, PointColors> point_colors;  ///< By a part's first vertex.

    std::set<GroupState*> groups;
    std::set<scene::Batch*> batches;
};

}  // namespace heddle::detail
