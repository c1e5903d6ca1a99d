// What can be put in a scene. These are small values that refer to things the engine owns until `clear_scene`.
#pragma once

#include <heddle/buffer.h>
#include <heddle/mesh.h>
#include <heddle/playback.h>

#include <string>

namespace heddle {

namespace detail {
struct ModelState;
}

struct ClipInfo {
    std::string name;
    float duration_seconds = 0;
};

/// Geometry, materials and any skeleton, on the GPU. It is drawn through Instances.
struct Model {
    Bounds bounds{};  ///< Of the rest pose.
    std::size_t vertex_count = 0;
    std::size_t triangle_count = 0;
    std::size_t joint_count = 0;  ///< Zero if nothing in it moves.
    std::vector<ClipInfo> clips;
    std::weak_ptr<detail::ModelState> state;
};

/// Copies of one model. The host or a kernel may write their buffers at any time. A copy whose transform is NaN is
/// not drawn.
class Instances {
public:
    Instances(Buffer<Transform> transforms, Buffer<uchar4> tints, Buffer<Playback> playback)
        : transforms_(std::move(transforms)), tints_(std::move(tints)), playback_(std::move(playback)) {}

    [[nodiscard]] std::size_t count() const { return transforms_.size(); }
    /// The identity at first.
    [[nodiscard]] const Buffer<Transform>& transforms() const { return transforms_; }
    /// sRGB colours that multiply the materials' own. White at first.
    [[nodiscard]] const Buffer<uchar4>& tints() const { return tints_; }
    /// The first clip, looping, at first. Empty if nothing in the model moves.
    [[nodiscard]] const Buffer<Playback>& playback() const { return playback_; }

private:
    Buffer<Transform> transforms_;
    Buffer<uchar4> tints_;
    Buffer<Playback> playback_;
};

/// How points glow. A point's w, from 0 to 1, picks its colour between `cold` and `hot`.
struct PointLook {
    Color cold = {1.0F, 0.25F, 0.05F};
    Color hot = {1.0F, 0.8F, 0.5F};
    float brightness = 1;
    float size = 0.03F;  ///< Metres across.
};

struct PointsOptions {
    std::size_t count = 0;  ///< At most 134 million.
    PointLook look = {};
};

/// Glowing points whose positions the user's kernel writes.
class Points {
public:
    explicit Points(Buffer<float4> positions) : positions_(std::move(positions)) {}

    [[nodiscard]] std::size_t count() const { return positions_.size(); }
    [[nodiscard]] const Buffer<float4>& positions() const { return positions_; }

private:
    Buffer<float4> positions_;
};

/// A fountain that the engine simulates. Forces are the tunables of particles.cu.
struct ParticlesOptions {
    std::size_t count = 0;
    float3 origin = {0, 0, 0};
    float radius = 0.1F;          ///< Of the region that they start from, in metres.
    float speed = 12;             ///< The fastest launch, in metres a second.
    float spread_radians = 0.4F;  ///< From straight up.
    float life_seconds = 3;       ///< The longest; the shortest is half that.
    PointLook look = {.cold = {0, 0, 0}, .hot = {1.0F, 0.5F, 0.15F}};
};

/// A particle system's state, in pages of at most 2^26 particles.
struct Particles {
    struct Page {
        Buffer<float4> positions;   ///< w: heat, from about 1 towards 0.
        Buffer<float4> velocities;  ///< w: seconds left to live.
    };
    std::vector<Page> pages;
};

struct PointLight {
    float3 position = {0, 0, 0};
    Color intensity = {0, 0, 0};  ///< At one metre.
};

/// The sky, which also lights the scene.
struct Lighting {
    static constexpr std::size_t max_point_lights = 8;

    float3 towards_sun = {0.5F, 0.7F, 0.6F};
    Color sun = {2.8F, 2.6F, 2.3F};
    Color zenith = {0.16F, 0.28F, 0.55F};
    Color horizon = {0.55F, 0.62F, 0.7F};
    Color ground = {0.2F, 0.19F, 0.18F};
    float fog_per_metre = 0;
    std::vector<PointLight> point_lights = {};  ///< Any past the limit are ignored.
};

/// A perspective camera with y up and no far plane. The mouse and keys move it unless `control` is `none`.
struct Camera {
    enum class Control { orbit, fly, none };

    float3 eye = {0, 3, 12};
    float3 target = {0, 1, 0};
    float fov_radians = 0.85F;  ///< Vertical.
    float near_distance = 0.05F;
    Control control = Control::orbit;
};

enum class Culling { none, frustum };

}  // namespace heddle
