// The public Instances: subranges, changes to their objects, and the playback commands that it queues.
#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "scene/objects.h"

namespace heddle {
namespace {

using kernels::ObjectState, scene::ObjectLook, scene::ObjectRange;

/// Makes their engine current.
ObjectRange find(const Instances& instances, const std::string& attempt) {
    const std::shared_ptr<detail::GroupState> group = instances.range().group.lock();
    if (!group)
        throw Error(Blame::input, attempt,
                    "they have been removed, their scene has been cleared, or their engine is gone", "Add them again.");
    group->owner->buffers().enter();
    return {group.get(), instances.range().first, instances.count()};
}

ObjectRange find_between_frames(const Instances& instances, const std::string& attempt) {
    const ObjectRange objects = find(instances, attempt);
    objects.group->owner->buffers().require_no_phase(attempt);
    return objects;
}

ObjectRange find_one(const Instances& instances, const std::string& attempt) {
    if (instances.count() != 1)
        throw Error(Blame::input, attempt, fmt::format("there are {} instances", instances.count()),
                    "Choose one with `part(index, 1)`.");
    return find(instances, attempt);
}

ObjectRange find_to_animate(const Instances& instances) {
    const ObjectRange objects = find(instances, "animate those instances");
    if (!objects.group->characters)
        throw Error(Blame::input, "animate those instances", "nothing in their model moves");
    return objects;
}

void queue(const Instances& instances, const kernels::PlaybackCommand& command) {
    const ObjectRange objects = find_to_animate(instances);
    objects.group->characters->queue(objects.first_character(), objects.count, command);
}

bool is_finite(const Transform& t) {
    return dot(t.x, t.x * 0.0F) + dot(t.y, t.y * 0.0F) + dot(t.z, t.z * 0.0F) == 0;
}

ObjectRange find_to_move(const Instances& instances, bool is_valid) {
    const std::string attempt = "move those instances";
    const ObjectRange objects = find(instances, attempt);
    if (!is_valid)
        throw Error(Blame::input, attempt, "a number is NaN or infinite, or a rotation is zero",
                    "Use `rotation_about` for a rotation, and `set_visible` to hide them.");
    if (objects.group->owner->attachments.carries_any(objects))
        throw Error(Blame::input, attempt, "they follow another object",
                    "Call `detach` first, attach them with another offset, or write what `set_parent` returned.");
    return objects;
}

/// An object with no transform starts from the identity.
template <class Change>
void change_transforms(const Instances& instances, bool is_valid, const Change& change) {
    find_to_move(instances, is_valid);
    std::vector<Transform> all = instances.transforms().read();
    for (Transform& each : all) each = change(is_finite(each) ? each : identity_transform());
    instances.transforms().write(all);
}

/// The lengths of its axes.
float3 scale_of(const Transform& t) {
    const auto along = [&](float3 axis) { return length(transform_direction(t, axis)); };
    return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
}

[[noreturn]] void refuse_mirror() {
    throw Error(Blame::input, "move those instances",
                "with a negative scale, a transform does not say which part of it is the rotation",
                "Use `set_transform`, with `make_transform`.");
}

}  // namespace

Instances Instances::part(std::size_t first, std::size_t count) const {
    const Buffer<Transform> transforms = transforms_.part(first, count);
    const std::size_t joints_each = joints_.size() / std::max<std::size_t>(this->count(), 1);
    return {transforms,
            tints_.part(first, count),
            joints_each > 0 ? playback_.part(first, count) : playback_,
            joints_each > 0 ? joints_.part(first * joints_each, count * joints_each) : joints_,
            {range_.group, range_.first + first}};
}

std::optional<std::size_t> Instances::index_of(const Instances& some) const {
    const std::shared_ptr<detail::GroupState> group = range_.group.lock();
    const bool are_among = group && group == some.range_.group.lock() && some.range_.first >= range_.first &&
                           some.range_.first + some.count() <= range_.first + count();
    return are_among ? std::optional(some.range_.first - range_.first) : std::nullopt;
}

void Instances::set_transform(const Transform& transform) const {
    const ObjectRange objects = find_to_move(*this, is_finite(transform));
    objects.group->owner->transforms.fill(objects.begin(), objects.count, transform);
}

void Instances::set_position(float3 position) const {
    change_transforms(*this, is_finite(make_transform(position)), [&](const Transform& t) {
        return Transform{with_w(xyz(t.x), position.x), with_w(xyz(t.y), position.y), with_w(xyz(t.z), position.z)};
    });
}

void Instances::set_rotation(float4 rotation) const {
    change_transforms(*this, std::isnormal(length(rotation)), [&](const Transform& t) {
        if (determinant(t) < 0) refuse_mirror();
        return make_transform(position_of(t), normalize(rotation), scale_of(t));
    });
}

void Instances::set_scale(float3 scale) const {
    change_transforms(*this, is_finite(make_transform(scale)), [&](const Transform& t) {
        if (std::min({scale.x, scale.y, scale.z}) < 0) refuse_mirror();
        // A scale of zero would lose the rotation, as one that `set_transform` has flattened already has.
        const float3 kept = upper(scale, float3{1e-9F, 1e-9F, 1e-9F});
        const Transform scaled = combine(t, make_transform({}, {0, 0, 0, 1}, kept / scale_of(t)));
        return is_finite(scaled) ? scaled : make_transform(position_of(t), {0, 0, 0, 1}, kept);
    });
}

void Instances::set_tint(uchar4 tint) const {
    const ObjectRange objects = find(*this, "tint those instances");
    objects.group->owner->set_tint(objects.begin(), objects.count, tint);
}

void Instances::set_visible(bool visible) const {
    const ObjectRange objects = find(*this, "hide or show those instances");
    objects.group->owner->states.fill(objects.begin(), objects.count,
                                      visible ? ObjectState::shown : ObjectState::hidden);
}

Transform Instances::transform() const {
    find_one(*this, "read a transform");
    return transforms_.read()[0];
}

bool Instances::is_visible() const {
    const ObjectRange object = find_one(*this, "read whether an object is visible");
    return object.group->owner->states.read(object.begin(), 1)[0] == ObjectState::shown && is_finite(transform());
}

Material Instances::material(const NameOrIndex& which) const {
    const std::string attempt = "read the material";
    const ObjectRange object = find_one(*this, attempt);
    const detail::ModelState& model = *object.group->model;
    const unsigned index = model.find_material(which, attempt);
    const ObjectLook& look = object.group->segment_at(range_.first)->second.batch->look;
    return (look.materials.contains(index) ? look.materials.at(index) : model.materials[index])->material;
}

InstancesInfo Instances::info() const {
    const detail::ModelState& model = *find(*this, "describe those instances").group->model;
    return {model.name, model.material_names, model.sphere};
}

void Instances::set_node_visible(const NameOrIndex& node, bool visible) const {
    const std::string attempt = visible ? "show the node" : "hide the node";
    const ObjectRange objects = find_between_frames(*this, attempt);
    const unsigned index = objects.group->model->find_node(node, attempt);
    objects.group->owner->restyle(objects, [&](ObjectLook& look) {
        look.hidden_nodes.erase(index);
        if (!visible) look.hidden_nodes.insert(index);
    });
}

void Instances::set_node_pose(const NameOrIndex& node, const Transform& pose) const {
    const std::string attempt = "pose the node";
    const ObjectRange objects = find_between_frames(*this, attempt);
    const detail::ModelState& model = *objects.group->model;
    const unsigned index = model.find_node(node, attempt);
    if (!is_finite(pose) || !(determinant(pose) > 0))
        throw Error(Blame::input, attempt, "the pose is not finite, or it mirrors or flattens",
                    "Keep its scales above zero, and use `set_node_visible` to hide a node.");
    const assets::NodeLink& link = model.nodes[index];
    if (link.is_in_rig)
        objects.group->characters->set_node_pose(objects.first_character(), objects.count,
                                                 static_cast<unsigned>(link.rig_node), pose);
    if (link.is_in_rig && !model.carries_static_parts[index]) return;
    using Floats = std::array<float, 12>;
    objects.group->owner->restyle(objects, [&](ObjectLook& look) {
        look.poses[index] = std::bit_cast<Floats>(pose);
        if (look.poses[index] == std::bit_cast<Floats>(identity_transform())) look.poses.erase(index);
    });
}

void Instances::set_material(const NameOrIndex& which, const Material& material) const {
    const std::string attempt = "replace the material";
    const ObjectRange objects = find_between_frames(*this, attempt);
    const unsigned index = objects.group->model->find_material(which, attempt);
    const scene::MaterialRef added = objects.group->owner->materials.add({&material, 1})[0];
    objects.group->owner->restyle(objects, [&](ObjectLook& look) { look.materials[index] = added; });
}

void Instances::reset_material(const NameOrIndex& which) const {
    const std::string attempt = "reset the material";
    const ObjectRange objects = find_between_frames(*this, attempt);
    const unsigned index = objects.group->model->find_material(which, attempt);
    objects.group->owner->restyle(objects, [&](ObjectLook& look) { look.materials.erase(index); });
}

void Instances::play(int clip, const PlayOptions& options) const {
    const std::size_t clips = find_to_animate(*this).group->model->clip_names.size();
    if (clip < -1 || clip >= static_cast<int>(clips))
        throw Error(Blame::input, fmt::format("play clip {}", clip), fmt::format("the model has {}", clips));
    if (!(options.fade_seconds >= 0 && std::isfinite(options.fade_seconds + options.speed)))
        throw Error(Blame::input, "play a clip", "its fade and speed must be finite, and the fade not negative");
    queue(*this, {kernels::PlaybackCommand::Kind::cross_fade, options.loop, clip, options.fade_seconds, options.speed});
}

void Instances::play(std::string_view clip, const PlayOptions& options) const {
    const std::vector<std::string>& names = find_to_animate(*this).group->model->clip_names;
    std::string choices;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == clip) return play(static_cast<int>(i), options);
        choices += (i > 0 ? ", " : "It has: ") + (names[i].empty() ? std::to_string(i) : names[i]);
    }
    throw Error(Blame::input, fmt::format("play '{}'", clip), "the model has no clip of that name", choices);
}

void Instances::set_paused(bool paused) const {
    queue(*this, {kernels::PlaybackCommand::Kind::set_paused, paused});
}

void Instances::set_loop(bool loop) const {
    queue(*this, {kernels::PlaybackCommand::Kind::set_loop, loop});
}

}  // namespace heddle
