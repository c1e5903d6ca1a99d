#pragma once

#include "compute/kernels.h"
#include "kernels/animation/direct_args.h"
#include "kernels/animation/skin_args.h"
#include "scene/model_state.h"

namespace heddle::scene {

/// Skeletal animation and compute skinning for a block of characters of one rigged model. animation/animate.cu turns
/// each one's Playback into a palette of joint matrices, and animation/skin.cu applies that and the morph targets.
/// Characters that are added a few at a time share a block, and so share its launches.
class Characters : core::NonCopyable {
public:
    using Range = core::RangeAllocator::Range;

    /// A larger block belongs to one group, and goes with it.
    static constexpr std::size_t max_shared = 1024;

    Characters(interop::BufferManager& buffers, compute::Kernels& kernels, const detail::ModelState& given_model,
               std::size_t capacity);

    /// The memory for one character, or zero if the model has no rig.
    static std::size_t bytes_each(const detail::ModelState& model);

    [[nodiscard]] bool has_room_for(std::size_t count) const;
    /// Adds the characters of consecutive objects, in their first state. Even none take one place, to keep the block.
    Range add(unsigned first_object, std::size_t count);
    void remove(Range range);
    /// One past the last character. Some before it may have been removed.
    [[nodiscard]] std::size_t end() const { return ranges_.end(); }

    void queue(std::size_t first, std::size_t count, const kernels::PlaybackCommand& command);
    /// Between frames: sets AnimateArgs::node_poses for one of the rig's nodes.
    void set_node_pose(std::size_t first, std::size_t count, unsigned node, const Transform& pose);
    /// Whether anything that decides the poses has changed since `animate`.
    [[nodiscard]] bool is_stale() const { return !commands_.empty() || !writes_->empty(); }

    /// Within a phase: applies the playback commands, in order.
    void apply_commands();
    /// Poses every character as its Playback says, and then advances that by `dt` seconds.
    void animate(float dt);
    /// The arguments of skinning that describe the current pose. They have no vertices.
    [[nodiscard]] kernels::SkinArgs pose() const;
    void describe_lods(std::span<kernels::SkinLod> lods) const;
    /// Just the arguments of `claim_vertices` that this class has. It empties the lists of characters to skin.
    [[nodiscard]] kernels::AllocateArgs start_lists() const;
    /// Skins the characters that `claim_vertices` listed into `pool`. With `is_full_detail`, only LOD 0 is in use.
    void skin(const Geometry& geometry, const kernels::AllocateArgs& allocated, Span<Vertex> pool, bool is_full_detail);
    /// Whether the vertex shader can skin it: it has no morph targets, and at most four weights to a vertex.
    [[nodiscard]] bool suits_shader() const { return rig_.deltas.size() == 0 && rig_.more_joints.size() == 0; }

    const detail::ModelState& model;
    interop::Pool<Playback> playback;
    interop::Pool<Transform> placed, palette;  ///< By character: its nodes in model space, and its joint matrices.
    interop::Pool<float4> pose_spheres;
    interop::Pool<unsigned> object_of;
    std::map<unsigned, const Batch*> batches;  ///< Those that its characters are in, by index.
    bool is_skinned_in_shader = false;

private:
    struct QueuedCommand {
        std::size_t first, count;
        kernels::PlaybackCommand command;
    };

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    const DeviceRig& rig_;
    core::RangeAllocator ranges_;
    interop::Pool<float4> weights_;
    interop::Pool<unsigned> allocated_in_, wanted_counts_, wanted_, first_skinned_;
    std::optional<interop::Pool<Transform>> node_poses_;
    bool is_stretched_ = rig_.is_stretched;
    std::vector<QueuedCommand> commands_;
    std::shared_ptr<interop::Ranges> writes_ = std::make_shared<interop::Ranges>();
    compute::KernelState &apply_command_, &sample_weights_, &pose_, &advance_clips_, &skin_;
};

}  // namespace heddle::scene
