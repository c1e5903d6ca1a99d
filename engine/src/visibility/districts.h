#pragma once

#include "scene/counting_sort.h"
#include "visibility/draw_list.h"

namespace heddle::visibility {

/// A one-level BVH: sorts a segment's objects along a space-filling curve, and bounds each run of 256, a district, with
/// a box. Transforms go in, and bounding spheres and boxes come out. An object's slot is its place in the sorted order.
/// The kernels are in visibility/districts.cu.
class Districts : core::NonCopyable {
public:
    /// The memory for one object, besides that of the sort.
    static constexpr std::size_t bytes_each = sizeof(float4) + 2 * sizeof(unsigned);

    Districts(interop::BufferManager& buffers, compute::Kernels& kernels);

    /// Makes room for a group of `count` objects that ends at `end`.
    void reserve(std::size_t end, std::size_t count);
    /// Between frames: catches up with the segments that have changed.
    void update(scene::Objects& objects);
    /// Within a phase: refits the bounds of what has changed, and now and then sorts again.
    void refit(const scene::Objects& objects, const DrawList& draws);

    /// Whether some have not been bounded yet.
    [[nodiscard]] bool has_new_segments() const { return has_new_segments_; }

    interop::Pool<float4> spheres;  ///< By slot.
    interop::Pool<unsigned> place_of, object_at;
    interop::Pool<kernels::District> all;

private:
    struct Segment {
        unsigned count;
        core::RangeAllocator::Range districts;
        std::size_t moved = 0;  ///< Objects that have moved since it was last sorted.
        unsigned frames_since = 0;
        unsigned wait_frames = 0;  ///< Between sorts. It is zero before the first.
    };

    void add(unsigned first, const scene::Objects::Group::Segment& given);
    bool sort_if_due(const scene::Objects& objects, unsigned first, Segment& segment);

    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    core::RangeAllocator ranges_;
    std::map<unsigned, Segment> segments_;  ///< By first object.
    std::set<unsigned> sortable_;           ///< The segments that are new, or have several districts.
    interop::Pool<unsigned> extent_;
    std::unique_ptr<scene::CountingSort> sort_;
    compute::KernelState &measure_, &bin_, &give_slots_, &bound_objects_, &bound_districts_;
    bool has_new_segments_ = false;
};

}  // namespace heddle::visibility
