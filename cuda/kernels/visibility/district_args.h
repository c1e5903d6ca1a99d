#pragma once

#include <heddle/transform.h>

#include "../common/sort_args.h"
#include "batch.h"

namespace heddle::kernels {

/// A BVH leaf: nearby objects of one batch. An object's slot is its index once its segment is sorted into districts.
/// Its place is its district's index times `max_objects`, plus its rank there.
struct District {
    static constexpr unsigned max_objects = 256;

    unsigned batch, first_slot, count;
    unsigned is_stale;
    float3 centre, half_size;  ///< The bounding box (AABB) of their spheres.
    unsigned present;          ///< How many of them are not hidden.
};

/// An index of the object pools is `unused` if it has no object to draw, and so no place.
enum class ObjectState : unsigned char { unused, shown, hidden };

inline constexpr unsigned no_object = ~0U;

/// The arguments of `measure_extent` and `bin_objects`, for one segment.
struct ArrangeArgs {
    Span<const Transform> transforms;
    Span<unsigned> extent;  ///< The maxima of x, y, z, -x, -y and -z, as order-preserving integers. Zero at launch.
    Binning binning;
};

/// The arguments of `give_slots`, for one segment.
struct SlotArgs {
    Span<const unsigned> order;  ///< The objects in sorted order. Empty to keep the order that they have.
    Span<unsigned> place_of, object_at;
    unsigned first_object;  ///< Slots and objects are numbered over the scene. A segment has the same range of both.
    unsigned first_district;
};

/// The arguments of `bound_objects`: either a range of objects, of which it skips the characters, or some characters.
struct BoundArgs {
    unsigned first_object, count;
    Span<const unsigned> object_of;   ///< By character, or empty.
    Span<const float4> pose_spheres;  ///< By character.

    Span<const Transform> transforms;  ///< These four are by object.
    Span<const uchar4> tints;
    Span<const ObjectState> states;
    Span<const unsigned> place_of;
    Span<const Batch> batches;
    /// By slot, in world coordinates. A radius has a minus sign if the object is mirrored, and its lowest bit is set if
    /// the object is faded. A hidden object's sphere is NaN.
    Span<float4> spheres;
    Span<District> districts;
};

/// The arguments of `bound_districts`.
struct DistrictArgs {
    Span<const float4> spheres;
    Span<District> districts;
};

/// The arguments of `find_faded`, for a range of objects.
struct FadeArgs {
    Span<const uchar4> tints;
    Span<const ObjectState> states;
    Span<unsigned> found;
};

}  // namespace heddle::kernels
