// The public face of a decoded kernel: its arguments, and the limits that a launch must keep.
#include <heddle/error.h>

#include <algorithm>
#include <string>

#include "compute/simulator/grid.h"
#include "compute/simulator/linker.h"
#include "compute/simulator/simulator.h"

namespace heddle::simulator {
namespace {

// An H100's.
constexpr std::uint64_t max_block_threads = 1024, max_shared_bytes = 227U << 10U, max_resident_warps = 8448;

/// The product of a directive's operands, such as the threads of `.maxntid`.
std::uint64_t product(const ptx::Statement& directive) {
    std::uint64_t result = 1;
    for (const ptx::Operand& operand : directive.operands) result *= static_cast<std::uint64_t>(operand.value);
    return result;
}

/// Empty if the launch is possible.
std::string find_objection(const Code& code, const Launch& launch) {
    const Dim3 &grid = launch.grid, &block = launch.block;
    if (grid.x > INT32_MAX || grid.y > UINT16_MAX || grid.z > UINT16_MAX || grid.count() == 0)
        return "the grid is empty or too large";
    if (std::max(block.x, block.y) > max_block_threads || block.z > 64 || block.count() == 0 ||
        block.count() > max_block_threads)
        return "a block must have from 1 to 1024 threads, and at most 64 in z";
    for (const ptx::Statement& directive : code.source->directives) {
        if ((directive.opcode == "maxntid" && block.count() > product(directive)) ||
            (directive.opcode == "reqntid" && block.count() != product(directive)))
            return "it was compiled for blocks of " + std::to_string(product(directive)) + " threads";
    }
    if (std::uint64_t{code.static_shared_bytes} + launch.shared_bytes > max_shared_bytes)
        return "a block may have at most 227 KiB of shared memory";
    if (launch.arguments.size() != code.argument_bytes) {
        return "it takes " + std::to_string(code.argument_bytes) + " bytes of arguments, and was given " +
               std::to_string(launch.arguments.size());
    }
    if (std::ranges::any_of(launch.blocks, [&](std::uint64_t number) { return number >= grid.count(); }))
        return "a chosen block is not in the grid";
    if (launch.is_cooperative && grid.count() > max_resident_warps * warp_size / align_up(block.count(), warp_size))
        return "a cooperative launch of so many threads would not fit on a GPU";
    if (launch.stack_bytes > max_frame_bytes) return "a thread's stack may be at most 512 KiB";
    for (const Texture& texture : launch.textures) {
        if (!texture.is_valid()) return "a texture's texels do not match its description";
    }
    return {};
}

}  // namespace

Kernel::Kernel(Module& module, std::string_view name) : module_(&module), code_(link(module, name)) {}

std::span<const Instruction> Kernel::instructions() const {
    return code_->instructions;
}

std::span<const Symbol> Kernel::parameters() const {
    return code_->parameters;
}

std::span<const Symbol> Kernel::shared_variables() const {
    return code_->shared_variables;
}

std::vector<std::byte> Kernel::pack(const void* const* arguments) const {
    std::vector<std::byte> bytes(code_->argument_bytes);
    for (const Symbol& parameter : code_->parameters)
        std::copy_n(static_cast<const std::byte*>(*arguments++), parameter.size_bytes,
                    bytes.data() + parameter.address);
    return bytes;
}

void Kernel::check_sizes(const std::vector<std::size_t>& sizes_bytes) const {
    if (!std::ranges::equal(sizes_bytes, code_->parameters, {}, {}, &Symbol::size_bytes))
        throw Error(Blame::input, "simulate " + std::string(code_->source->name), "it has other parameters");
}

Outcome Kernel::run(const Launch& launch, Observer* observer) const {
    if (const std::string objection = find_objection(*code_, launch); !objection.empty())
        throw Error(Blame::input, "simulate " + std::string(code_->source->name), objection);
    return Grid(*module_, *code_, launch, observer).run();
}

}  // namespace heddle::simulator
