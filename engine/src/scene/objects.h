#pragma once

#include <functional>

#include "core/log.h"
#include "scene/attachments.h"

namespace heddle::scene {

/// The scene's models, and their instances, which are called objects. Objects are a structure of arrays: a transform, a
/// tint and a state for each. A change takes time in proportion to its own size, and is noted for the frame to follow.
class Objects : core::NonCopyable {
public:
    using Group = detail::GroupState;

    struct Totals {
        std::size_t objects = 0, characters = 0;
        std::size_t finest_vertices = 0,
                    coarsest_vertices = 0;  ///< To skin every character, at either end of its LODs.
    };

    /// GL reads the transforms from up to three buffers. See shaders/include/transforms.glsl.
    static constexpr std::size_t page_objects = interop::BufferManager::max_drawn_bytes / sizeof(Transform),
                                 max_count = interop::BufferManager::max_pages * page_objects;

    Objects(interop::BufferManager& buffers, compute::Kernels& kernels, MaterialTable& material_table);

    // A call that fails leaves the scene as it was.

    std::shared_ptr<detail::ModelState> add_model(const assets::BakedModel& baked);
    /// For a model that was shown early: `take_finished_lods` gives it the result of that load.
    void await_lods(detail::ModelState& model, std::shared_ptr<detail::ModelLoadState> load) {
        loads_[&model] = std::move(load);
    }
    /// Between frames. A model whose LODs do not fit stays as it is, with a warning.
    void take_finished_lods(const core::Log& log);
    /// Removes its objects too.
    void remove_model(detail::ModelState& model);
    void set_material(detail::ModelState& model, unsigned index, const Material& material);

    /// Where a new group of that many would start.
    [[nodiscard]] std::size_t place_for(std::size_t count) const {
        return ranges_.place_for(std::max<std::size_t>(count, 1));
    }
    Instances add(const std::shared_ptr<detail::ModelState>& model, std::size_t count);
    /// Adds a transform that nothing draws. See Anchor.
    Group& add_anchor() { return *make_group(nullptr, 1); }
    /// It does not touch the device, so it is safe after a fault.
    void remove_anchor(const ObjectRange& anchor) {
        attachments.detach(anchor);
        groups_.erase(anchor.group->first());
    }
    void remove(const ObjectRange& objects);
    void set_tint(std::size_t first, std::size_t count, uchar4 tint) const;
    /// Gives each of the objects the look that `change` makes of its own.
    void restyle(const ObjectRange& objects, const std::function<void(ObjectLook&)>& change);
    Buffer<Transform> set_parent(const Instances& children, const Instances& parents);

    /// One for each group that has a model.
    [[nodiscard]] std::vector<Instances> handles() const;
    /// The one object at that index of the pools.
    [[nodiscard]] Instances at(unsigned index) const;
    [[nodiscard]] const Group& group_at(unsigned index) const { return *std::prev(groups_.upper_bound(index))->second; }
    /// The segment that starts at that index of the pools, or null.
    [[nodiscard]] const Group::Segment* segment_from(unsigned index) const;
    /// Finds the instances' group. Throws unless they are of this scene.
    [[nodiscard]] ObjectRange find(const Instances& instances, const std::string& attempt) const;

    /// Between frames: gives back the memory past what is in use.
    void trim();
    /// Applies the playback commands. Call it at the start of a phase, so that the user's kernels see the result.
    void apply_commands();
    /// Within a phase: poses the characters, and moves what is attached.
    void animate(float dt);

    /// These are ranges of objects, and cover all that may have been written since `forget_writes`.
    [[nodiscard]] interop::Ranges moved() const { return written(transforms); }
    /// This leaves out the tints that `set_tint` knew not to fade, which count as shown or hidden.
    [[nodiscard]] interop::Ranges tinted() const { return written(tints); }
    [[nodiscard]] interop::Ranges shown_or_hidden() const { return written(states); }
    void forget_writes() const;
    /// Whether a pose or a bounding sphere may be out of date.
    [[nodiscard]] bool is_stale() const;

    [[nodiscard]] const std::map<unsigned, std::shared_ptr<Group>>& groups() const { return groups_; }
    [[nodiscard]] const std::vector<std::shared_ptr<Characters>>& characters() const { return characters_; }
    [[nodiscard]] const Totals& totals() const { return totals_; }
    [[nodiscard]] interop::BufferManager& buffers() const { return buffers_; }

    MaterialTable& materials;
    Geometry geometry;
    Batches batches{geometry};
    Attachments attachments;
    interop::Pool<Transform> transforms;
    interop::Pool<uchar4> tints;
    interop::Pool<kernels::ObjectState> states;
    interop::Pool<unsigned> character_of;  ///< By object, up to the last character: its index in its Characters.
    /// The first objects of the segments that have come, gone or changed. Whoever catches up with them clears it.
    std::set<unsigned> changed_segments;

private:
    template <class T>
    static interop::Ranges written(const interop::Pool<T>& pool) {
        interop::Ranges objects;
        for (const auto [begin, end] : *pool.storage().write_log)
            objects.add({std::min(begin / sizeof(T), pool.size()), std::min(end / sizeof(T), pool.size())});
        return objects;
    }

    std::shared_ptr<Group> make_group(const std::shared_ptr<detail::ModelState>& model, std::size_t count);
    std::shared_ptr<Characters> block_for(const detail::ModelState& model, std::size_t count);
    void add_segment(Group& group, unsigned first, const Group::Segment& segment);
    void erase_segment(Group& group, unsigned first);
    void count_in(const Group& group, bool is_added);
    bool remove_part(const ObjectRange& objects);
    [[nodiscard]] Instances handle_of(const std::shared_ptr<Group>& group) const;

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    core::RangeAllocator ranges_;
    std::map<const detail::ModelState*, std::shared_ptr<detail::ModelState>> models_;
    std::map<detail::ModelState*, std::shared_ptr<detail::ModelLoadState>> loads_;
    std::vector<std::shared_ptr<Characters>> characters_;
    std::map<unsigned, std::shared_ptr<Group>> groups_;  ///< By first object.
    Totals totals_;
};

}  // namespace heddle::scene
