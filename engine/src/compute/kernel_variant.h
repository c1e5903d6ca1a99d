// Kernel variants and launch configuration: which version of a kernel runs, and with what grid and block.
#pragma once

#include "compute/module.h"

namespace heddle::compute {

/// The amount of work in one launch.
struct Work {
    std::uint64_t items = 0;
    unsigned rows = 0;                      ///< If not zero, the items form a rectangle with that many rows.
    std::optional<LaunchShape> shape = {};  ///< The grid and block, if the caller chose them.

    static Work of(const LaunchShape& shape) { return {volume(shape.grid) * volume(shape.block), 0, shape}; }
};

/// One implementation of a kernel: the plain one, or a tuned one that VARIANT declares.
struct KernelVariant {
    Function* function;
    Function* cost = nullptr;
    bool is_plain = true;
    unsigned threads_per_item = 1;
    bool suits_cpu = true;
    bool takes_any_block = false;
};

/// Returns the plain kernel and then its variants in source order, or nothing if the module has no such kernel.
std::vector<KernelVariant> find_variants(const Module& module, const std::string& kernel, bool on_gpu);

/// Returns false if the work is too large for a tuned variant, or asks for a shape that it cannot have.
bool can_launch(const KernelVariant& variant, const Work& work);
bool takes_block(const KernelVariant& variant, const Work& work, unsigned block);
/// Lists every block size that the variant takes. Each is a multiple of the warp size.
std::vector<unsigned> block_sizes(const KernelVariant& variant, const Work& work);

/// `block` is a size that the variant takes, or zero for the device's default. The work must not be empty.
LaunchShape shape_for(const KernelVariant& variant, const Work& work, unsigned block);

/// The same, unless `launch_variant` makes two launches. Then it is the first of those.
LaunchShape first_launch(const KernelVariant& variant, const Work& work, unsigned block);

/// Launches in that shape. A kernel that never reads its position gets exactly as many threads as the work needs.
void launch_variant(const KernelVariant& variant, const Work& work, unsigned block, void** arguments);

}  // namespace heddle::compute
