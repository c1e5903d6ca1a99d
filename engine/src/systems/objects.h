#pragma once

#include <heddle/scene.h>

#include <list>

#include "compute/readback.h"
#include "kernels/cull_args.h"
#include "systems/characters.h"

namespace heddle::systems {

/// Which side of its triangles a draw keeps. Draws are sorted by it, so each is one call.
enum class Facing { anticlockwise, clockwise, both };

/// One part of one group's model, for its ordinary or its mirrored objects.
struct Draw {
    const detail::ModelState* model;
    const assets::BakedPart* part;
    unsigned counter;
    bool mirrored;  ///< By the object and the part together.
    Facing facing;
};

/// Every copy of every model, in pooled arrays, and the kernels that turn them into draw commands.
/// The host's work in a frame depends on how many groups there are, and never on how many objects.
class Objects : core::Pinned {
public:
    Objects(interop::Exchange& exchange, compute::Kernels& kernels);

    Instances add(const detail::ModelState& model, std::size_t count);

    /// Between frames: brings `draws` and `commands` up to date with what was added.
    void prepare();
    /// Within a phase: animates, bounds, culls and skins.
    void update(const kernels::Frustum& frustum, float dt);

    void add_to(Counts& counts);
    [[nodiscard]] const std::vector<Draw>& draws() const { return draws_; }

    Geometry geometry;
    Pool<Transform> transforms;
    Pool<uchar4> tints;
    Pool<unsigned> visible;
    Pool<unsigned> first_skinned;
    Pool<Vertex> skinned;
    Pool<kernels::DrawCommand> commands;  ///< One for each of `draws`.

private:
    struct Group {
        const detail::ModelState* model;
        unsigned index, first, count;
        std::unique_ptr<Characters> characters;
    };

    void bound(const Group& group);
    void skin(const Group& group);

    interop::Exchange& exchange_;
    compute::Kernels& kernels_;
    Pool<float4> spheres_;
    Pool<unsigned> counter_of_;
    Pool<kernels::Group> device_groups_;
    Pool<unsigned> counters_;
    Pool<kernels::Totals> totals_;
    compute::Readback<kernels::Totals> readback_;
    compute::KernelState &bound_, &cull_, &write_draws_;
    std::vector<Group> groups_;
    std::vector<Draw> draws_;
    std::size_t groups_prepared_ = 0;
};

}  // namespace heddle::systems
