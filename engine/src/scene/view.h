#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/common/view.h"

namespace heddle::scene {

/// One point of view that objects are culled and drawn for, as a value: the camera, or a shadow map of a light.
/// A frame has any number of views. The camera's comes first, then the sun's, and then those of point and spot lights.
struct View {
    static constexpr int gbuffer = -1;

    kernels::Frustum frustum;  ///< Holds every object that can affect the target.
    kernels::Projection projection;
    int target = gbuffer;  ///< Or else a layer of the sun's shadow maps, or of the lights'.

    // The rest is for shadow views.
    float min_radius = 0;  ///< Smaller objects are culled.
    std::array<float4, 4> to_clip =
        {};  ///< The rows of GL's matrix, for positions relative to the camera's eye, or to the view's light.
    float4 used = {0, 0, 1, 1};  ///< The part of the target that is read: left, bottom, right and top.
    int light = -1;              ///< Its point or spot light's index in the frame, if it has one.
    int anchor =
        -1;  ///< If that light is attached: the object. The view is then built at the origin, and a kernel moves it.
    float3 offset = {};  ///< The light's position relative to that object.

    [[nodiscard]] bool is_shadow() const { return target != gbuffer; }
    [[nodiscard]] bool is_local() const { return light >= 0; }
};

/// Where each of a frame's shadow views starts in a buffer of texels that kernels draw into. The last entry is its
/// size.
inline std::vector<std::size_t> first_texels(std::span<const View> views) {
    std::vector<std::size_t> firsts(views.size() + 1);
    for (std::size_t i = 1; i < views.size(); ++i) {
        const auto texels =
            static_cast<std::size_t>(views[i].projection.size.x) * static_cast<std::size_t>(views[i].projection.size.y);
        firsts[i] = views[i].is_local() ? firsts.back() : static_cast<std::size_t>(views[i].target) * texels;
        firsts.back() += texels;
    }
    return firsts;
}

}  // namespace heddle::scene
