#pragma once

#include "../widgets.h"

namespace heddle::overlay {

/// Where the picture is among ImGui's coordinates.
class PictureArea {
public:
    explicit PictureArea(const Engine& shown);

    [[nodiscard]] float2 to_picture(ImVec2 point) const { return to_float2(point) / scale_ - corner_; }
    /// None if it is behind the camera.
    [[nodiscard]] std::optional<ImVec2> project(float3 place) const;
    [[nodiscard]] bool contains(ImVec2 point) const {
        return point.x >= low.x && point.y >= low.y && point.x < high.x && point.y < high.y;
    }

    const Engine& engine;
    ImVec2 low, high;

private:
    float2 corner_, scale_;
};

/// A translation gizmo: a handle for each axis, and one in the middle for the plane that faces the camera.
class Gizmo {
public:
    /// Returns where the user has dragged it, if anywhere.
    std::optional<float3> draw(const PictureArea& area, float3 place);

private:
    float3 start_{}, grip_{};  ///< Where it was when the drag began, and the point that was under the mouse.
};

}  // namespace heddle::overlay
