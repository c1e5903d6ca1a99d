#include "visibility/districts.h"

#include <algorithm>
#include <bit>

namespace heddle::visibility {

using kernels::District;

/// A segment that keeps moving is sorted again after 1, 2, 4 and more frames, up to this. Until then its districts are
/// only larger than they need be.
constexpr unsigned max_wait_frames = 128;

Districts::Districts(interop::BufferManager& buffers, compute::Kernels& kernels)
    : spheres(buffers, "bounding spheres", interop::Role::compute),
      place_of(buffers, "places of objects", interop::Role::compute),
      object_at(buffers, "objects by slot", interop::Role::compute),
      all(buffers, "districts", interop::Role::compute),
      buffers_(buffers),
      kernels_(kernels),
      extent_(buffers, "a segment's extent", interop::Role::compute, 6),
      measure_(kernels.load_own("visibility/districts.cu", "measure_extent")),
      bin_(kernels.load_own("visibility/districts.cu", "bin_objects")),
      give_slots_(kernels.load_own("visibility/districts.cu", "give_slots")),
      bound_objects_(kernels.load_own("visibility/districts.cu", "bound_objects")),
      bound_districts_(kernels.load_own("visibility/districts.cu", "bound_districts")) {}

void Districts::reserve(std::size_t end, std::size_t count) {
    spheres.grow_to(end);
    place_of.grow_to(end);
    object_at.grow_to(end);
    if (count > District::max_objects && (!sort_ || sort_->order.size() < count)) {
        const std::size_t bins = std::min<std::size_t>(std::bit_ceil(count / 16), 1U << 20U);
        sort_ =
            std::make_unique<scene::CountingSort>(buffers_, kernels_, "objects'", count, bins, interop::Role::compute);
    }
}

void Districts::add(unsigned first, const scene::Objects::Group::Segment& given) {
    std::vector<District> districts;
    for (unsigned done = 0; done < given.count; done += District::max_objects) {
        const unsigned count = std::min(given.count - done, District::max_objects);
        districts.push_back({given.batch->index(), first + done, count, 1, {}, {}, 0});
    }
    core::RangeAllocator::Range range = ranges_.allocate(districts.size());
    all.grow_to(ranges_.end());
    all.write(range.first(), districts);
    segments_.emplace(first, Segment{given.count, std::move(range)});
    sortable_.insert(first);
    has_new_segments_ = true;
}

void Districts::update(scene::Objects& objects) {
    for (const unsigned first : objects.changed_segments) {
        const auto old = segments_.extract(first);
        if (old) all.fill(old.mapped().districts.first(), old.mapped().districts.count(), {});
        sortable_.erase(first);
    }
    for (const unsigned first : objects.changed_segments) {
        if (const auto* segment = objects.segment_from(first)) add(first, *segment);
    }
    objects.changed_segments.clear();
    // Segments that differ in their looks may merge again, up to the size of their group.
    if (sort_ && objects.totals().objects <= District::max_objects) sort_.reset();
    all.fit(ranges_.end());
    spheres.fit(objects.transforms.size());
    place_of.fit(objects.transforms.size());
    object_at.fit(objects.transforms.size());
}

bool Districts::sort_if_due(const scene::Objects& objects, unsigned first, Segment& segment) {
    const unsigned count = segment.count;
    const bool is_new = segment.wait_frames == 0, is_large = count > District::max_objects;
    ++segment.frames_since;
    if (!is_new && !(segment.moved > count / 8 && segment.frames_since >= segment.wait_frames)) return false;
    segment.moved = segment.frames_since = 0;
    segment.wait_frames = std::clamp(2 * segment.wait_frames, 1U, max_wait_frames);

    if (is_large) {
        const kernels::ArrangeArgs args{objects.transforms.in(first, count), extent_.zeroed(), sort_->start(count)};
        kernels_.run(measure_, 1024, args);
        kernels_.run(bin_, count, args);
        sort_->finish(args.binning);
    }
    kernels_.run(
        give_slots_, count,
        kernels::SlotArgs{is_large ? sort_->order.in(0, count) : Span<const unsigned>{}, place_of.out(first, count),
                          object_at.out(first, count), first, segment.districts.first()});
    return true;
}

void Districts::refit(const scene::Objects& objects, const DrawList& draws) {
    const interop::Ranges moved = objects.moved();
    interop::Ranges stale = moved;
    for (const interop::Range range : objects.tinted()) stale.add(range);
    for (const interop::Range range : objects.shown_or_hidden()) stale.add(range);
    for (auto next = sortable_.begin(); next != sortable_.end();) {
        Segment& segment = segments_.at(*next);
        const std::size_t first = *next, end = first + segment.count;
        for (const interop::Range range : moved)
            segment.moved += std::clamp(range.end, first, end) - std::clamp(range.begin, first, end);
        if (sort_if_due(objects, *next, segment)) stale.add({first, end});
        next = segment.count > District::max_objects ? std::next(next) : sortable_.erase(next);
    }
    has_new_segments_ = false;
    if (stale.empty() && objects.characters().empty()) return;

    kernels::BoundArgs args{0,
                            0,
                            {},
                            {},
                            objects.transforms.in(),
                            objects.tints.in(),
                            objects.states.in(),
                            place_of.in(),
                            draws.batches.in(),
                            spheres.out(),
                            all.out()};
    for (const interop::Range range : stale) {
        args.first_object = static_cast<unsigned>(range.begin);
        args.count = static_cast<unsigned>(range.size());
        kernels_.run(bound_objects_, args.count, args);
    }
    for (const auto& block : objects.characters()) {
        args.count = static_cast<unsigned>(block->end());
        args.object_of = block->object_of.in();
        args.pose_spheres = block->pose_spheres.in();
        kernels_.run(bound_objects_, args.count, args);
    }
    kernels_.run(bound_districts_, all.size(), kernels::DistrictArgs{spheres.in(), all.out()});
}

}  // namespace heddle::visibility
