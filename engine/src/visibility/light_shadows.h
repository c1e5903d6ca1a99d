#pragma once

#include <optional>

#include "scene/camera_view.h"
#include "scene/lights.h"

namespace heddle::visibility {

/// Gives shadow maps to the point and spot lights that matter most, makes their views, and knows which maps are still
/// good. A narrow spot light has one map. Any other light has the six faces of a cube.
class LightShadows {
public:
    struct Budget {
        std::size_t lights, views;
        int side;  ///< Of a map, in texels.
    };
    /// While these numbers stay the same, so do the casters and the way that they are drawn.
    using Casters = std::array<std::uint64_t, 3>;

    /// Before a frame: appends views to `views`, and tells each light of its maps. `focus` is where the camera looks.
    void plan(std::span<scene::FrameLight> lights, const scene::CameraView& camera, float3 focus, Budget budget,
              std::vector<scene::View>& views);
    /// It grows by doubling, and every map is then drawn again.
    [[nodiscard]] int layer_count() const { return static_cast<int>(6 * slots_.size()); }

    /// Once the frame's objects have moved. None stands for casters that change in every frame, or for a trial.
    void set_casters(const std::optional<Casters>& casters) {
        if (std::exchange(casters_, casters) != casters || !casters) forget();
    }
    /// Whether the view's map need not be drawn.
    [[nodiscard]] bool is_kept(const scene::View& view) const { return drawn_[static_cast<std::size_t>(view.target)]; }
    void note_drawn(std::span<const scene::View> views);

private:
    /// Six layers, and the light that last had them.
    struct Slot {
        std::optional<std::size_t> light;
        std::array<float, 11> shape = {};  ///< All of that light that its maps depend on.
    };

    [[nodiscard]] std::vector<std::size_t> rank(std::span<const scene::FrameLight> lights,
                                                const scene::CameraView& camera, float3 focus) const;
    void forget() { drawn_.assign(6 * slots_.size(), false); }
    void assign_slots(const std::vector<std::size_t>& chosen);

    std::vector<Slot> slots_;
    std::vector<bool> drawn_;  ///< By layer: whether it holds the present casters.
    std::optional<Casters> casters_;
};

}  // namespace heddle::visibility
