#pragma once

#include "kernels/visibility/outline_args.h"
#include "visibility/world.h"

namespace heddle::visibility {

/// Debug lines for bounding spheres and skeletons. visibility/outline.cu writes them, and GL draws them.
class Outlines {
public:
    static constexpr std::size_t max_lines = 1U << 18U;

    Outlines(interop::BufferManager& buffers, compute::Kernels& kernels)
        : kernels_(kernels),
          ends_(buffers, "outlines", interop::Role::to_gl, 2 * max_lines),
          count_(buffers, "outline count", interop::Role::compute, 1),
          spheres_(kernels.load_own("visibility/outline.cu", "outline_spheres")),
          bones_(kernels.load_own("visibility/outline.cu", "outline_bones")) {}

    /// Within a phase, after the objects' update. Each replaces all the lines.
    void trace_bounds(const World& world, const kernels::Frustum& frustum) {
        const kernels::Lines lines = start();
        for (const auto& [first, group] : world.objects.groups()) {
            if (!group->model) continue;
            kernels_.run(spheres_, group->count,
                         kernels::SphereOutlineArgs{lines, frustum, world.districts.spheres.in(first, group->count)});
        }
    }

    void trace_bones(const scene::Objects& objects) {
        const kernels::Lines lines = start();
        for (const auto& [first, group] : objects.groups()) {
            if (!group->characters) continue;
            const Span<const kernels::Node> nodes = group->model->rig()->nodes.in();
            const Span<const Transform> placed = group->characters->placed.in(
                std::size_t{group->own_characters.first()} * nodes.size, std::size_t{group->count} * nodes.size);
            kernels_.run(bones_, placed.size,
                         kernels::BoneOutlineArgs{lines, nodes, placed, objects.transforms.in(first, group->count)});
        }
    }

    [[nodiscard]] interop::Storage& ends() const { return ends_.storage(); }

private:
    kernels::Lines start() { return {ends_.zeroed(), count_.zeroed()}; }

    compute::Kernels& kernels_;
    interop::Pool<float4> ends_;
    interop::Pool<unsigned> count_;
    compute::KernelState &spheres_, &bones_;
};

}  // namespace heddle::visibility
