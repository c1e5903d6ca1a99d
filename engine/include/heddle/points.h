// Points whose positions a kernel writes, and how they and particles look. docs/particles.md is the manual.
// Use them on their engine's thread. They are drawn until they are removed or the scene is cleared.
#pragma once

#include <heddle/buffer.h>
#include <heddle/field_look.h>
#include <heddle/image.h>

namespace heddle {

enum class PointStyle {
    glow,     ///< Additive sprites. With no texture, each is at most 48 pixels across.
    blended,  ///< Alpha-blended sprites, sorted by depth in every frame.
    streak,   ///< Like `glow`, but stretched out behind each point along its velocity.
    sphere,   ///< Solid, lit sphere impostors. They receive shadows, and cast none.
    liquid,   ///< Screen-space fluid: spheres smoothed into a clear surface. All liquids use the first's look.
    line,     ///< Each pair of points is joined by a glowing line, a pixel wide.
};

/// How points are drawn. A point's w, from 0 to 1, is its position along `colors`, `sizes` and `opacities`, which each
/// have 1 to 13 evenly spaced entries. For a particle, w is its age as a fraction of its life.
struct PointLook {
    PointStyle style = PointStyle::glow;
    std::vector<Color> colors = {{1.0F, 0.25F, 0.05F}, {1.0F, 0.8F, 0.5F}};  ///< Linear.
    std::vector<float> sizes = {0.03F};                                      ///< Metres across.
    std::vector<float> opacities = {1};  ///< For `blended`. For a liquid, it is the minimum opacity.
    float brightness = 1;                ///< Multiplies the colours.
    /// For `glow` and `blended`, in place of a soft disc. It must not change.
    std::shared_ptr<const Image> texture = {};
    /// Soft particles: sprites fade out over this many metres in front of solid surfaces. For a liquid, it is the
    /// thickness at which it has its colour.
    float fade_distance = 0;
    float streak_seconds = 0.05F;
    /// If not zero, each sprite starts at an angle of its own, and rotates this far as w goes from 0 to 1.
    float spin_radians = 0;
    bool casts_shadow = true;  ///< Only spheres can.
};

/// Returns some of the map's colours, for `PointLook::colors`.
HEDDLE_API std::vector<Color> color_map(ColorMap map);

struct PointsOptions {
    std::size_t count = 0;  ///< At most 134 million.
    PointLook look = {};
};

/// A point cloud, from `Engine::add_points`. A point whose position is NaN is not drawn.
class Points {
public:
    Points(Buffer<float4> positions, Buffer<float4> velocities, std::shared_ptr<PointLook> look)
        : positions_(std::move(positions)), velocities_(std::move(velocities)), look_(std::move(look)) {}

    [[nodiscard]] std::size_t count() const { return positions_.size(); }
    [[nodiscard]] const Buffer<float4>& positions() const { return positions_; }
    /// Empty unless they were added as streaks.
    [[nodiscard]] const Buffer<float4>& velocities() const { return velocities_; }
    /// A change shows from the next frame, which throws if it is not valid.
    [[nodiscard]] PointLook& look() const { return *look_; }

private:
    Buffer<float4> positions_, velocities_;
    std::shared_ptr<PointLook> look_;
};

}  // namespace heddle
