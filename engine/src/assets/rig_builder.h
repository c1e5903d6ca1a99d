#pragma once

#include <map>

#include "assets/bake.h"

namespace heddle::assets {

/// From a node's own coordinates to the model's, at rest.
Transform rest_world(const ModelData& model, unsigned node);

/// Gathers the joints of all skins, and the nodes that carry rigid parts, into one palette.
class RigBuilder {
public:
    explicit RigBuilder(const ModelData& model) : model_(model) {}

    /// Binds a placement's vertices, and returns the rest-pose matrix of each.
    std::vector<Transform> bind(const Placement& placement);
    Rig finish();

private:
    unsigned short joint_for(const Placement& placement, unsigned short index);
    void add_clip(const Clip& clip);

    const ModelData& model_;
    Rig rig_;
    std::map<std::pair<int, unsigned>, unsigned short> joint_of_;  ///< By skin and index, or by -1 and node.
    std::vector<Transform> rest_palette_;
    std::vector<Bounds> moved_by_;
};

inline constexpr Bounds no_bounds{{3e38F, 3e38F, 3e38F}, {-3e38F, -3e38F, -3e38F}};

inline void enclose(Bounds& bounds, float3 point) {
    bounds = {lower(bounds.low, point), upper(bounds.high, point)};
}

inline float4 sphere_around(const Bounds& bounds) {
    return with_w((bounds.low + bounds.high) / 2.0F, length(bounds.high - bounds.low) / 2);
}

}  // namespace heddle::assets
