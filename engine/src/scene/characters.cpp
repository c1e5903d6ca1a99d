#include "scene/characters.h"

#include <algorithm>
#include <numeric>

#include "assets/geometry.h"

namespace heddle::scene {

Characters::Characters(interop::BufferManager& buffers, compute::Kernels& kernels,
                       const detail::ModelState& given_model, std::size_t capacity)
    : model(given_model),
      playback(buffers, "playback", interop::Role::compute, capacity),
      placed(buffers, "node transforms", interop::Role::compute, capacity * model.rig()->nodes.size()),
      palette(buffers, "joint matrices", interop::Role::compute, capacity * model.rig()->joints.size()),
      pose_spheres(buffers, "pose bounds", interop::Role::compute, capacity),
      object_of(buffers, "objects by character", interop::Role::compute, capacity),
      buffers_(buffers),
      kernels_(kernels),
      rig_(*model.rig()),
      weights_(buffers, "morph weights", interop::Role::compute, capacity * rig_.weight_groups.size()),
      allocated_in_(buffers, "frames last skinned", interop::Role::compute, capacity),
      wanted_counts_(buffers, "counts to skin", interop::Role::compute, model.lods.size()),
      wanted_(buffers, "characters to skin", interop::Role::compute, capacity * model.lods.size()),
      first_skinned_(buffers, "characters' skinned ranges", interop::Role::compute, capacity),
      apply_command_(kernels.load_own("animation/direct.cu", "cue_characters")),
      sample_weights_(kernels.load_own("animation/animate.cu", "sample_weights")),
      pose_(kernels.load_own("animation/animate.cu", "pose")),
      advance_clips_(kernels.load_own("animation/animate.cu", "advance_clips")),
      skin_(kernels.load_own("animation/skin.cu", "skin")) {
    playback.storage().write_log = writes_;
}

std::size_t Characters::bytes_each(const detail::ModelState& model) {
    if (model.rig() == nullptr) return 0;
    const DeviceRig& rig = *model.rig();
    return sizeof(Playback) + (5 + model.lods.size()) * sizeof(unsigned) +
           (1 + rig.weight_groups.size()) * sizeof(float4) + (rig.nodes.size() + rig.joints.size()) * sizeof(Transform);
}

bool Characters::has_room_for(std::size_t count) const {
    return playback.size() <= max_shared && ranges_.place_for(count) + count <= playback.size();
}

Characters::Range Characters::add(unsigned first_object, std::size_t count) {
    Range range = ranges_.allocate(std::max<std::size_t>(count, 1));
    std::vector<unsigned> objects(range.count(), kernels::no_object);
    if (count > 0) std::iota(objects.begin(), objects.end(), first_object);
    object_of.write(range.first(), objects);
    playback.fill(range.first(), count, {});
    const std::size_t nodes = rig_.nodes.size();
    if (node_poses_) node_poses_->fill(range.first() * nodes, count * nodes, identity_transform());
    return range;
}

void Characters::remove(Range range) {
    object_of.fill(range.first(), range.count(), kernels::no_object);
    std::erase_if(commands_, [&](const QueuedCommand& each) { return each.first - range.first() < range.count(); });
}

void Characters::queue(std::size_t first, std::size_t count, const kernels::PlaybackCommand& command) {
    if (count > 0) commands_.push_back({first, count, command});
}

void Characters::set_node_pose(std::size_t first, std::size_t count, unsigned node, const Transform& pose) {
    const std::size_t nodes = rig_.nodes.size();
    if (!node_poses_) {
        const profile::MemoryTracker::Owner owner(buffers_.device().memory_tracker, "characters");
        node_poses_.emplace(buffers_, "node poses", interop::Role::compute, placed.size());
        node_poses_->fill(0, placed.size(), identity_transform());
        node_poses_->storage().write_log = writes_;
    }
    is_stretched_ = is_stretched_ || assets::is_stretched(pose);
    if (count == 1) return node_poses_->fill(first * nodes + node, 1, pose);
    std::vector<Transform> poses = node_poses_->read(first * nodes, count * nodes);
    for (std::size_t i = 0; i < count; ++i) poses[i * nodes + node] = pose;
    node_poses_->write(first * nodes, poses);
}

void Characters::apply_commands() {
    for (const auto& [first, count, command] : commands_)
        kernels_.run(apply_command_, count, kernels::PlaybackArgs{playback.out(first, count), command});
    commands_.clear();
}

void Characters::animate(float dt) {
    apply_commands();
    const std::size_t count = end();
    const kernels::AnimateArgs args{rig_.nodes.in(),
                                    rig_.joints.in(),
                                    rig_.weight_groups.in(),
                                    rig_.durations.in(),
                                    rig_.tracks.in(),
                                    rig_.weight_tracks.in(),
                                    rig_.key_times.in(),
                                    rig_.key_values.in(),
                                    node_poses_ ? node_poses_->in() : Span<const Transform>{},
                                    playback.out(0, count),
                                    placed.out(),
                                    palette.out(),
                                    weights_.out(0, count * rig_.weight_groups.size()),
                                    pose_spheres.out(),
                                    dt};
    kernels_.run(sample_weights_, args.weights.size, args);
    kernels_.run(pose_, count, args);
    kernels_.run(advance_clips_, count, args);
    writes_->clear();
}

kernels::SkinArgs Characters::pose() const {
    kernels::SkinArgs args{};
    args.joints = rig_.vertex_joints.in();
    args.more_joints = rig_.more_joints.in();
    args.weights = rig_.vertex_weights.in();
    args.more_weights = rig_.more_weights.in();
    args.is_stretched = is_stretched_;
    args.palette = palette.in();
    args.joint_count = static_cast<unsigned>(rig_.joints.size());
    args.first_delta = rig_.first_delta.in();
    args.deltas = rig_.deltas.in();
    const Span<const float4> groups = weights_.in();
    args.morph_weights = {reinterpret_cast<const float*>(groups.data), 4 * groups.size, groups.buffer};
    args.morph_weight_count = static_cast<unsigned>(4 * rig_.weight_groups.size());
    return args;
}

void Characters::describe_lods(std::span<kernels::SkinLod> lods) const {
    for (std::size_t i = 0; i < model.lods.size(); ++i)
        lods[i] = {model.lods[i].first_deformed, model.lods[i].deformed_count};
}

kernels::AllocateArgs Characters::start_lists() const {
    kernels::AllocateArgs args{};
    describe_lods(args.lods);
    args.allocated_in = allocated_in_.out();
    args.wanted_counts = wanted_counts_.zeroed();
    args.wanted = wanted_.out();
    args.first_skinned = first_skinned_.out();
    return args;
}

void Characters::skin(const Geometry& geometry, const kernels::AllocateArgs& allocated, Span<Vertex> pool,
                      bool is_full_detail) {
    kernels::SkinArgs args = pose();
    args.rest = geometry.vertices.in(model.first_vertex(), model.deformed_count);
    args.has_tangents = std::ranges::any_of(
        model.parts, [](const assets::BakedPart& part) { return part.deforms && part.has_tangents; });
    std::ranges::copy(allocated.lods, args.lods);
    args.wanted_counts = wanted_counts_.in(0, is_full_detail ? 1 : model.lods.size());
    args.wanted = allocated.wanted;
    args.first_skinned = allocated.first_skinned;
    args.skinned = pool;
    // The host does not know how many are wanted. Past enough threads to fill a GPU, there is one for each pair of
    // vertices of a batch.
    const std::size_t max_vertices = std::min<std::size_t>(end() * args.lods[0].vertex_count, pool.size);
    kernels_.run(skin_,
                 std::max(std::min<std::size_t>(max_vertices, 1U << 18U), max_vertices / 2 / kernels::SkinArgs::batch),
                 args);
}

}  // namespace heddle::scene
