// What can be put in a scene. These are small values that refer to things the engine owns until `clear_scene`.
#pragma once

#include <heddle/buffer.h>
#include <heddle/model.h>
#include <heddle/playback.h>

#include <string>

namespace heddle {

/// Copies of one model. The host or a kernel may write their buffers at any time. A copy whose transform is NaN is
/// not drawn.
class Instances {
public:
    Instances(Buffer<Transform> transforms, Buffer<uchar4> tints, Buffer<Playback> playback, Buffer<Transform> joints)
        : transforms_(std::move(transforms)),
          tints_(std::move(tints)),
          playback_(std::move(playback)),
          joints_(std::move(joints)) {}

    [[nodiscard]] std::size_t count() const { return transforms_.size(); }
    /// The identity at first.
    [[nodiscard]] const Buffer<Transform>& transforms() const { return transforms_; }
    /// sRGB colours that multiply the materials' own. White at first.
    [[nodiscard]] const Buffer<uchar4>& tints() const { return tints_; }
    /// The first clip, looping, at first. Empty if nothing in the model moves.
    [[nodiscard]] const Buffer<Playback>& playback() const { return playback_; }
    /// To read. By copy and then joint: the last frame's matrices, which lead to the model's coordinates.
    [[nodiscard]] const Buffer<Transform>& joints() const { return joints_; }

private:
    Buffer<Transform> transforms_;
    Buffer<uchar4> tints_;
    Buffer<Playback> playback_;
    Buffer<Transform> joints_;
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

enum class Culling { none, frustum };

}  // namespace heddle
