// Instances of models, picking, and culling modes. Instances is a small handle to objects that the engine owns until
// they are removed. Use it on the engine's thread. Units are metres and seconds.
#pragma once

#include <heddle/buffer.h>
#include <heddle/model.h>
#include <heddle/playback.h>

#include <optional>
#include <string>

namespace heddle {

namespace detail {
struct GroupState;
struct InstanceRange {
    std::weak_ptr<GroupState> group;
    std::size_t first = 0;
};
}  // namespace detail

struct PlayOptions {
    float fade_seconds = 0;  ///< How long the cross-fade from the current clip takes.
    float speed = 1;         ///< If negative, the clip plays backwards from its end.
    bool loop = true;        ///< Otherwise it holds at its end.
};

/// What `Instances::info` says of them.
struct InstancesInfo {
    std::string model;  ///< The name of its file, or else of its first part. It may be empty.
    std::vector<std::string> material_names;
    float4 sphere{};  ///< It bounds the model at rest: a centre in the model's coordinates, and a radius.
};

/// Instanced copies of one model. The host or a kernel may write their buffers at any time. A copy with `no_transform`
/// is not drawn.
class HEDDLE_API Instances {
public:
    Instances(Buffer<Transform> transforms, Buffer<uchar4> tints, Buffer<Playback> playback, Buffer<Transform> joints,
              detail::InstanceRange range)
        : transforms_(std::move(transforms)),
          tints_(std::move(tints)),
          playback_(std::move(playback)),
          joints_(std::move(joints)),
          range_(std::move(range)) {}

    /// Returns a handle to a subrange of these instances.
    [[nodiscard]] Instances part(std::size_t first, std::size_t count) const;
    /// The index here of the first of `some`, if they are a subrange of these.
    [[nodiscard]] std::optional<std::size_t> index_of(const Instances& some) const;

    // Each of these changes every one of the instances. The three that set part of a transform read the rest, and so
    // wait for the GPU. All four throw for an object that is attached to another.

    void set_transform(const Transform& transform) const;
    void set_position(float3 position) const;
    /// A quaternion, as from `rotation_about`.
    void set_rotation(float4 rotation) const;
    void set_scale(float3 scale) const;
    /// See `tints`.
    void set_tint(uchar4 tint) const;
    /// A hidden object keeps its transform and still carries what is attached to it. Queries do not find it.
    void set_visible(bool visible) const;

    // These read exactly one instance, and wait for the GPU.

    [[nodiscard]] Transform transform() const;
    [[nodiscard]] float3 position() const { return position_of(transform()); }
    [[nodiscard]] bool is_visible() const;
    /// The model's material, or what this instance has replaced it with.
    [[nodiscard]] Material material(const NameOrIndex& which) const;

    // These make the instances differ from their model. Call them between frames.

    /// Hides or shows the meshes of a node and of all the nodes below it.
    void set_node_visible(const NameOrIndex& node, bool visible) const;
    /// Moves a node and all below it, in the node's own coordinates, on top of any clip. The identity undoes it.
    void set_node_pose(const NameOrIndex& node, const Transform& pose) const;
    /// Replaces one of the model's materials, for these instances only.
    void set_material(const NameOrIndex& which, const Material& material) const;
    void reset_material(const NameOrIndex& which) const;

    // A kernel applies these commands to `playback`, in order, at the start of the next frame or the end of this
    // callback. So their cost on the host does not depend on the count. They throw if nothing in the model moves.

    /// Plays a clip from its start. A clip of -1 is the rest pose.
    void play(int clip, const PlayOptions& options = {}) const;
    void play(std::string_view clip, const PlayOptions& options = {}) const;
    void cross_fade(int clip, float seconds) const { play(clip, {seconds}); }
    void cross_fade(std::string_view clip, float seconds) const { play(clip, {seconds}); }
    void set_paused(bool paused) const;
    void set_loop(bool loop) const;

    [[nodiscard]] InstancesInfo info() const;
    [[nodiscard]] std::size_t count() const { return transforms_.size(); }
    /// The model-to-world transforms, which start as the identity.
    [[nodiscard]] const Buffer<Transform>& transforms() const { return transforms_; }
    /// sRGB colours that multiply the materials' own. They are opaque white at first. Alpha fades an object.
    [[nodiscard]] const Buffer<uchar4>& tints() const { return tints_; }
    /// The animation state, which starts as the first clip, looping. Empty if nothing in the model moves.
    [[nodiscard]] const Buffer<Playback>& playback() const { return playback_; }
    /// The last frame's skinning matrix palette, in model space, by instance and then joint. Only read it.
    [[nodiscard]] const Buffer<Transform>& joints() const { return joints_; }

    [[nodiscard]] const detail::InstanceRange& range() const { return range_; }

private:
    Buffer<Transform> transforms_;
    Buffer<uchar4> tints_;
    Buffer<Playback> playback_;
    Buffer<Transform> joints_;
    detail::InstanceRange range_;
};

/// What `Engine::pick` found.
struct Hit {
    float3 position;                  ///< The point on the surface, in world coordinates.
    std::optional<Instances> object;  ///< The one instance that was hit. None for a WrittenMesh.
};

/// Which visibility tests skip objects. The picture is the same with each.
enum class Culling {
    automatic,  ///< `occlusion` in a scene of a million triangles or more, and otherwise `frustum`.
    none,
    frustum,    ///< Frustum culling skips objects that are out of view.
    occlusion,  ///< Two-pass Hi-Z occlusion culling also skips those behind others. It needs GL.
};

/// What rasterises points and small triangles: GL, Heddle's software rasteriser in CUDA, or the one measured faster.
enum class Raster { automatic, gl, compute };

}  // namespace heddle
