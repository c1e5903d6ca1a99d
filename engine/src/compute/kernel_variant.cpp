#include "compute/kernel_variant.h"

#include <algorithm>

namespace heddle::compute {
namespace {

constexpr unsigned default_block = 256, columns_of_block = 16;

bool uses_items(const KernelVariant& variant) {
    return variant.function->facts().suits_any_shape();
}

/// A variant that goes through `items` has no use for a shape that was chosen for the plain kernel.
bool keeps_shape(const KernelVariant& variant, const Work& work) {
    return work.shape && (variant.is_plain || !uses_items(variant));
}

/// If it cannot, its last block must be a smaller one.
bool can_check_bounds(const KernelVariant& variant, const Work& work) {
    const source::CodeFacts& facts = variant.function->facts();
    return keeps_shape(variant, work) || facts.reads_position || facts.calls_items;
}

std::uint64_t divide_up(std::uint64_t count, unsigned step) {
    return (count + step - 1) / step;
}

/// The block size is fixed if it sizes shared memory, or if the kernel never reads blockDim and so has it hard-coded.
bool adapts_to_block(const source::CodeFacts& facts) {
    return !facts.uses_shared_memory && (facts.suits_any_shape() || facts.reads_block_size);
}

}  // namespace

std::vector<KernelVariant> find_variants(const Module& module, const std::string& kernel, bool on_gpu) {
    Function* plain = module.find(kernel);
    if (plain == nullptr) return {};
    std::vector<KernelVariant> variants{{plain, module.find(plain->entry().cost)}};
    for (const source::VariantEntry& entry : module.manifest.variants) {
        Function *function = module.find(entry.kernel), *cost = module.find(function->entry().cost);
        const auto is_listed = [&](const KernelVariant& other) { return other.function == function; };
        if (module.find(entry.plain)->entry().symbol != plain->entry().symbol ||
            std::any_of(variants.begin() + 1, variants.end(), is_listed))
            continue;
        variants.push_back(
            {function, cost != nullptr ? cost : variants[0].cost, false, entry.threads_per_item, entry.suits_cpu});
    }
    for (KernelVariant& variant : variants)
        variant.takes_any_block = on_gpu && adapts_to_block(variant.function->facts());
    return variants;
}

bool can_launch(const KernelVariant& variant, const Work& work) {
    if (variant.is_plain) return true;
    if (work.items * variant.threads_per_item > 0x7FFFFFFFU) return false;
    return !keeps_shape(variant, work) || (volume(work.shape->block) <= variant.function->max_block_threads() &&
                                           work.shape->shared_bytes <= variant.function->max_shared_bytes());
}

bool takes_block(const KernelVariant& variant, const Work& work, unsigned block) {
    if (!variant.takes_any_block || keeps_shape(variant, work) || block == 0 || block % 32 != 0 ||
        block > variant.function->max_block_threads())
        return false;
    if (uses_items(variant)) return true;
    // A kernel with no bounds check is right when its count suits the default block, so no other may overshoot more.
    const auto stays_within = [](std::uint64_t count, unsigned step, unsigned default_step) {
        return divide_up(count, step) * step <= divide_up(count, default_step) * default_step;
    };
    if (work.rows == 0) return stays_within(work.items * variant.threads_per_item, block, default_block);
    const unsigned rows = block / columns_of_block;
    return stays_within(work.rows, rows, default_block / columns_of_block) && divide_up(work.rows, rows) <= 65535;
}

std::vector<unsigned> block_sizes(const KernelVariant& variant, const Work& work) {
    std::vector<unsigned> sizes;
    for (unsigned block = 32; block <= 1024; block += 32) {
        if (takes_block(variant, work, block)) sizes.push_back(block);
    }
    return sizes;
}

LaunchShape shape_for(const KernelVariant& variant, const Work& work, unsigned block) {
    if (keeps_shape(variant, work)) {
        LaunchShape shape = *work.shape;
        shape.grid.x *= variant.threads_per_item;
        return shape;
    }
    const auto threads = static_cast<unsigned>(work.items * variant.threads_per_item);
    if (work.rows == 0 || uses_items(variant)) return variant.function->shape_for(threads, block);
    const unsigned threads_per_block =
        block != 0 ? block : std::clamp(variant.function->max_block_threads(), columns_of_block, default_block);
    const unsigned rows = threads_per_block / columns_of_block;
    return {{static_cast<unsigned>(divide_up(threads / work.rows, columns_of_block)),
             static_cast<unsigned>(divide_up(work.rows, rows))},
            {columns_of_block, rows}};
}

LaunchShape first_launch(const KernelVariant& variant, const Work& work, unsigned block) {
    const LaunchShape shape = shape_for(variant, work, block);
    if (can_check_bounds(variant, work)) return shape;
    const auto threads = static_cast<unsigned>(work.items * variant.threads_per_item),
               each = std::min(static_cast<unsigned>(volume(shape.block)), threads);
    return {{threads / each}, {each}};
}

void launch_variant(const KernelVariant& variant, const Work& work, unsigned block, void** arguments) {
    const LaunchShape shape = first_launch(variant, work, block);
    variant.function->launch(shape, arguments);
    if (can_check_bounds(variant, work)) return;
    if (const auto rest = static_cast<unsigned>(work.items * variant.threads_per_item % shape.block.x); rest != 0)
        variant.function->launch({{1}, {rest}}, arguments);
}

}  // namespace heddle::compute
