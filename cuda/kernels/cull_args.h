#pragma once

#include <heddle/span.h>
#include <heddle/transform.h>

namespace heddle::kernels {

/// A run of objects that share a model. It owns the same run of the visible list, which it fills from both ends:
/// ordinary objects from the front and mirrored ones, which GL draws with the other winding, from the back. An object
/// is in at most one of the two, so the run cannot overflow. Group g's counters are 2g and 2g + 1.
struct Group {
    unsigned first_object;
    unsigned object_count;
    unsigned skinned_vertices;  ///< For each object; 0 if the model is rigid.
};

/// GL's DrawElementsIndirectCommand, followed by the counter that it draws.
struct DrawCommand {
    unsigned index_count;
    unsigned instance_count;
    unsigned first_index;
    unsigned base_vertex;
    unsigned base_instance;
    unsigned counter;
};
static_assert(sizeof(DrawCommand) == 24);

struct Totals {
    unsigned skinned_vertices;
    unsigned objects_drawn;
    unsigned long long triangles_drawn;
};

/// The objects of one group.
struct BoundArgs {
    Span<const Transform> transforms;
    Span<const float4> model_spheres;  ///< One for all objects, or one each.
    Span<float4> spheres;
    Span<unsigned> counter_of;
    unsigned group;
};

struct Frustum {
    float4 planes[5];  ///< Unit normals that point inwards, and offsets. There is no far plane.
};

struct CullArgs {
    Frustum frustum;
    Span<const float4> spheres;  ///< By object, in world coordinates.
    Span<const unsigned> counter_of;
    Span<const Group> groups;
    Span<unsigned> counters;  ///< Zero at launch, like `totals`.
    Span<Totals> totals;
    Span<unsigned> visible;
    Span<unsigned> first_skinned;  ///< By object: where its vertices go this frame.
    Span<DrawCommand> commands;
};

}  // namespace heddle::kernels
