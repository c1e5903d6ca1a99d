#include "scene/objects.h"

#include <heddle/error.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "assets/load_model.h"

namespace heddle::scene {

using kernels::ObjectState;

Objects::Objects(interop::BufferManager& buffers, compute::Kernels& kernels, MaterialTable& material_table)
    : materials(material_table),
      geometry(buffers),
      attachments(kernels),
      transforms(buffers, "transforms", interop::Role::to_gl),
      tints(buffers, "tints", interop::Role::to_gl),
      states(buffers, "states of objects", interop::Role::compute),
      character_of(buffers, "characters by object", interop::Role::compute),
      buffers_(buffers),
      kernels_(kernels) {
    for (interop::Storage* pool : {&transforms.storage(), &tints.storage(), &states.storage()})
        pool->write_log = std::make_shared<interop::Ranges>();
    transforms.storage().page_bytes = page_objects * sizeof(Transform);
}

std::shared_ptr<detail::ModelState> Objects::add_model(const assets::BakedModel& baked) {
    auto model = std::make_shared<detail::ModelState>(buffers_, geometry, materials, baked);
    model->owner = this;
    return models_[model.get()] = model;
}

void Objects::take_finished_lods(const core::Log& log) {
    const auto found = std::ranges::find_if(loads_, [](const auto& entry) { return entry.second->is_over(); });
    if (found == loads_.end()) return;
    const auto finished = loads_.extract(found);
    detail::ModelState& model = *finished.key();
    try {
        model.replace_geometry(geometry, finished.mapped()->result.get());
    } catch (const Error& error) {
        if (error.blame() != Blame::input) throw;
        return log.write(LogLevel::warning, model.name + " is always drawn in full detail. " + error.what());
    }
    for (Batch* batch : model.batches) batches.redraw(*batch);
}

void Objects::remove_model(detail::ModelState& model) {
    loads_.erase(&model);
    while (!model.groups.empty()) remove({*model.groups.begin(), 0, (*model.groups.begin())->count});
    model.owner = nullptr;
    models_.erase(&model);
}

void Objects::set_material(detail::ModelState& model, unsigned index, const Material& material) {
    model.materials[index] = materials.add({&material, 1})[0];
    for (Batch* batch : model.batches) batches.redraw(*batch);
}

// Blocks double in size as a model's characters grow in number, so there are few.
std::shared_ptr<Characters> Objects::block_for(const detail::ModelState& model, std::size_t count) {
    std::size_t held = 0;
    for (const std::shared_ptr<Characters>& block : characters_) {
        if (&block->model != &model) continue;
        if (block->has_room_for(count)) return block;
        held += block->end();
    }
    const std::size_t affordable = (16U << 20U) / Characters::bytes_each(model);
    const profile::MemoryTracker::Owner owner(buffers_.device().memory_tracker, "characters");
    return std::make_shared<Characters>(buffers_, kernels_, model,
                                        std::max(count, std::min({held, affordable, Characters::max_shared})));
}

std::shared_ptr<Objects::Group> Objects::make_group(const std::shared_ptr<detail::ModelState>& model,
                                                    std::size_t count) {
    auto group = std::make_shared<Group>();
    group->owner = this;
    group->model = model;
    group->count = static_cast<unsigned>(count);
    group->objects = ranges_.allocate(std::max<std::size_t>(count, 1));
    const unsigned first = group->first();
    transforms.grow_to(ranges_.end());
    tints.grow_to(ranges_.end());
    states.grow_to(ranges_.end());
    const bool is_drawn = model && count > 0;
    if (model && model->rig() != nullptr) {
        character_of.grow_to(first + count);
        group->characters = block_for(*model, group->objects.count());
    }
    transforms.fill(first, count, model ? identity_transform() : no_transform());
    set_tint(first, count, {255, 255, 255, 255});
    if (is_drawn) states.fill(first, count, ObjectState::shown);
    if (const std::shared_ptr<Characters>& block = group->characters) {
        if (block->end() == 0) characters_.push_back(block);
        group->own_characters = block->add(first, count);
        std::vector<unsigned> indices(count);
        std::iota(indices.begin(), indices.end(), group->own_characters.first());
        character_of.write(first, indices);
    }
    if (is_drawn) add_segment(*group, 0, {group->count, batches.get(model, group->characters, {})});
    if (model) model->groups.insert(group.get());
    count_in(*group, true);
    return groups_[first] = group;
}

Instances Objects::add(const std::shared_ptr<detail::ModelState>& model, std::size_t count) {
    return handle_of(make_group(model, count));
}

void Objects::set_tint(std::size_t first, std::size_t count, uchar4 tint) const {
    interop::Ranges& log = *tints.storage().write_log;
    const interop::Ranges before = log;
    tints.fill(first, count, tint);
    if (tint.w > 0 && tint.w < 255) return;
    log = before;
    states.storage().write_log->add({first, first + count});
}

void Objects::count_in(const Group& group, bool is_added) {
    if (!group.model) return;
    const auto count = [&](std::size_t& total, std::size_t each) {
        total = is_added ? total + group.count * each : total - group.count * each;
    };
    count(totals_.objects, 1);
    count(totals_.characters, group.characters ? 1 : 0);
    count(totals_.finest_vertices, group.model->lods[0].deformed_count);
    count(totals_.coarsest_vertices, group.model->lods[group.model->coarsest_lod()].deformed_count);
}

void Objects::add_segment(Group& group, unsigned first, const Group::Segment& segment) {
    batches.set_object_count(*segment.batch, segment.batch->object_count + segment.count);
    group.segments.emplace(first, segment);
    changed_segments.insert(group.first() + first);
}

void Objects::erase_segment(Group& group, unsigned first) {
    const Group::Segment segment = std::move(group.segments.extract(first).mapped());
    batches.set_object_count(*segment.batch, segment.batch->object_count - segment.count);
    changed_segments.insert(group.first() + first);
}

void Objects::restyle(const ObjectRange& objects, const std::function<void(ObjectLook&)>& change) {
    if (objects.count == 0) return;
    Group& group = *objects.group;
    const auto begin = static_cast<unsigned>(objects.first), end = begin + static_cast<unsigned>(objects.count);
    // The segments on either side are included, so that one which now has the same look is merged.
    const Group::Segments before(group.segment_at(begin - std::min(begin, 1U)), std::next(group.segment_at(end)));
    Group::Segments after;
    const auto append = [&](unsigned from, unsigned to, const std::shared_ptr<Batch>& batch) {
        if (from >= to) return;
        if (after.empty() || after.rbegin()->second.batch != batch) after.emplace(from, Group::Segment{0, batch});
        after.rbegin()->second.count += to - from;
    };
    for (const auto& [first, segment] : before) {
        const unsigned last = first + segment.count, from = std::max(first, begin), to = std::min(last, end);
        append(first, std::min(last, begin), segment.batch);
        if (from < to) {
            ObjectLook look = segment.batch->look;
            change(look);
            append(from, to, batches.get(group.model, group.characters, look));
        }
        append(std::max(first, end), last, segment.batch);
    }

    const auto has = [](const Group::Segments& all, unsigned first, const Group::Segment& segment) {
        const auto found = all.find(first);
        return found != all.end() && found->second.count == segment.count && found->second.batch == segment.batch;
    };
    for (const auto& [first, segment] : before) {
        if (!has(after, first, segment)) erase_segment(group, first);
    }
    for (const auto& [first, segment] : after) {
        if (!has(before, first, segment)) add_segment(group, first, segment);
    }
}

// Returns whether that leaves none of the group.
bool Objects::remove_part(const ObjectRange& objects) {
    Group& group = *objects.group;
    attachments.detach_from(objects);
    transforms.fill(objects.begin(), objects.count, no_transform());
    group.removed.resize(group.count);
    for (std::size_t i = objects.first; i < objects.first + objects.count; ++i) {
        group.removed_count += group.removed[i] ? 0U : 1U;
        group.removed[i] = true;
    }
    if (group.removed_count < group.count) return false;
    // Any that has been given a transform, or a parent, since its removal is back in the scene.
    const std::vector<Transform> all = transforms.read(group.first(), group.count);
    for (std::size_t i = 0; i < all.size(); ++i) {
        group.removed[i] = std::isnan(all[i].x.w) && !attachments.carries_any({&group, i, 1});
        group.removed_count -= group.removed[i] ? 0U : 1U;
    }
    return group.removed_count == group.count;
}

void Objects::remove(const ObjectRange& objects) {
    Group& group = *objects.group;
    attachments.detach(objects);
    if (objects.count < group.count && !remove_part(objects)) return;

    states.fill(group.first(), group.count, ObjectState::unused);
    kernels_.checkpoint.forget(transforms.storage().id);
    kernels_.checkpoint.forget(tints.storage().id);
    while (!group.segments.empty()) erase_segment(group, group.segments.begin()->first);
    if (group.characters) {
        kernels_.checkpoint.forget(group.characters->playback.storage().id);
        group.characters->remove(std::move(group.own_characters));
        if (group.characters->end() == 0) std::erase(characters_, group.characters);
    }
    group.model->groups.erase(&group);
    count_in(group, false);
    group.lease->has_ended = true;
    groups_.erase(group.first());
}

Buffer<Transform> Objects::set_parent(const Instances& children, const Instances& parents) {
    const std::string attempt = "give objects a parent";
    const ObjectRange child_range = find(children, attempt), parent_range = find(parents, attempt);
    const interop::Pool<Transform> locals(buffers_, "local transforms", interop::Role::compute, child_range.count);
    locals.fill(0, child_range.count, identity_transform());
    attachments.set_parent(child_range, parent_range, locals);
    return locals.buffer();
}

Instances Objects::handle_of(const std::shared_ptr<Group>& group) const {
    const std::size_t first = group->first(), count = group->count, character = group->own_characters.first();
    const Characters* own = group->characters.get();
    const std::size_t joints = own != nullptr ? group->model->rig()->joints.size() : 0;
    return {
        transforms.buffer(first, count, group->lease),
        tints.buffer(first, count, group->lease),
        own != nullptr ? own->playback.buffer(character, count, group->lease) : Buffer<Playback>(),
        own != nullptr ? own->palette.buffer(character * joints, count * joints, group->lease) : Buffer<Transform>(),
        {group, 0}};
}

std::vector<Instances> Objects::handles() const {
    std::vector<Instances> all;
    for (const auto& [first, group] : groups_) {
        if (group->model) all.push_back(handle_of(group));
    }
    return all;
}

Instances Objects::at(unsigned index) const {
    const auto& [first, group] = *std::prev(groups_.upper_bound(index));
    return handle_of(group).part(index - first, 1);
}

const Objects::Group::Segment* Objects::segment_from(unsigned index) const {
    if (groups_.empty() || groups_.begin()->first > index) return nullptr;
    const Group& group = group_at(index);
    const auto found = group.segments.find(index - group.first());
    return found != group.segments.end() ? &found->second : nullptr;
}

ObjectRange Objects::find(const Instances& instances, const std::string& attempt) const {
    const std::shared_ptr<Group> group = instances.range().group.lock();
    if (!group || group->owner != this)
        throw Error(Blame::input, attempt, "the instances are not part of this engine's scene",
                    "Use what `add_instances` returned, until it is removed.");
    return {group.get(), instances.range().first, instances.count()};
}

void Objects::trim() {
    geometry.trim();
    transforms.fit(ranges_.end());
    tints.fit(ranges_.end());
    states.fit(ranges_.end());
    character_of.fit(characters_.empty() ? 0 : std::min(character_of.size(), ranges_.end()));
}

void Objects::apply_commands() {
    for (const auto& block : characters_) block->apply_commands();
}

void Objects::animate(float dt) {
    for (const auto& block : characters_) block->animate(dt);
    attachments.apply(transforms);
}

void Objects::forget_writes() const {
    for (interop::Storage* pool : {&transforms.storage(), &tints.storage(), &states.storage()})
        pool->write_log->clear();
}

bool Objects::is_stale() const {
    return !moved().empty() || !tinted().empty() || !shown_or_hidden().empty() || attachments.is_stale() ||
           std::ranges::any_of(characters_, [](const auto& block) { return block->is_stale(); });
}

}  // namespace heddle::scene
