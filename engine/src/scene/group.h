#pragma once

#include <heddle/scene.h>

#include "scene/batch.h"

namespace heddle::detail {

/// A group: the instances of one model that one call added. They have consecutive indices in the pools of Objects. It
/// lives as long as they are in the scene. An Anchor is a group of one with no model.
struct GroupState {
    /// Consecutive objects that have one look. A group is one segment until some of its objects are given another.
    struct Segment {
        unsigned count;
        std::shared_ptr<scene::Batch> batch;
    };
    using Segments = std::map<unsigned, Segment>;  ///< By first object, counted from the group's.

    [[nodiscard]] unsigned first() const { return objects.first(); }
    [[nodiscard]] Segments::const_iterator segment_at(std::size_t offset) const {
        return std::prev(segments.upper_bound(static_cast<unsigned>(offset)));
    }

    scene::Objects* owner = nullptr;
    std::shared_ptr<ModelState> model;
    unsigned count = 0;
    core::RangeAllocator::Range objects;  ///< At least one, so that each group has an index of its own.
    std::shared_ptr<scene::Characters> characters;
    core::RangeAllocator::Range own_characters;
    Segments segments;
    std::vector<bool> removed;  ///< By object. Empty until a part of the group is removed.
    std::size_t removed_count = 0;
    std::shared_ptr<Lease> lease = std::make_shared<Lease>();
};

}  // namespace heddle::detail

namespace heddle::scene {

/// Some of a group's objects.
struct ObjectRange {
    detail::GroupState* group;
    std::size_t first, count;

    /// These three are indices of the pools of Objects, and of the group's Characters.
    [[nodiscard]] std::size_t begin() const { return group->first() + first; }
    [[nodiscard]] std::size_t end() const { return begin() + count; }
    [[nodiscard]] std::size_t first_character() const { return group->own_characters.first() + first; }
};

}  // namespace heddle::scene
