#pragma once

#include <map>

#include "assets/bake/bake.h"

namespace heddle::assets {

/// The node hierarchy with no clip applied. The arrays are indexed by node.
struct RestPose {
    explicit RestPose(const ModelData& model);

    std::vector<Transform> world;  ///< From the node's coordinates to the model's.
    std::vector<bool> moves;       ///< A clip moves it or an ancestor.
    std::vector<bool> flips;       ///< A clip mirrors it or an ancestor, or undoes a mirroring.
    std::vector<float> stretches;  ///< About the most that it scales a length by, at rest or in any clip.
};

/// Builds a Rig for linear blend skinning. All skins' joints and rigid parts' nodes form one matrix palette.
class RigBuilder {
public:
    RigBuilder(const ModelData& model, const RestPose& pose);

    /// Binds a placement's vertices, and encloses their rest pose in `bounds`. Returns whether that pose mirrors them.
    bool bind(const Placement& placement, const Transform& instance, Bounds& bounds);
    /// The rest matrix of the strongest joint of the last vertex that was bound.
    [[nodiscard]] Transform last_rest_matrix() const;
    /// About the most that their strongest joints ever scale the last `count` vertices that were bound.
    [[nodiscard]] float last_stretch(std::size_t count) const;
    /// Returns the palette entry whose matrix is the node's own, and adds it if necessary.
    int joint_at(unsigned node);
    /// `static_bounds` encloses the parts that were not bound.
    Rig finish(const Bounds& static_bounds);
    /// If there is a rig, call `finish` first.
    [[nodiscard]] std::vector<NodeLink> link_nodes() const;

private:
    unsigned short add_joint(unsigned node, const Transform& inverse_bind);
    unsigned short joint_of_skin(int skin, unsigned short index);
    Transform bind_vertex(const Influences& influences, float3 position);
    float3 add_deltas(std::span<const MorphDelta>& deltas, unsigned vertex, unsigned first_weight);
    kernels::Track add_keys(const Channel& channel);
    void keep_nodes();
    void add_clips();

    const ModelData& model_;
    const RestPose& pose_;
    Rig rig_;
    std::vector<std::vector<int>> skin_joints_;  ///< By skin and index; -1 until a vertex uses it.
    std::vector<int> node_joints_;
    std::vector<int> rig_node_of_;  ///< By the model's node: the rig's, or -1.
    std::vector<Transform> rest_palette_;
    std::vector<Bounds> joint_bounds_;
    std::map<std::vector<float>, unsigned> first_times_;  ///< In `Rig::key_times`.
};

}  // namespace heddle::assets
