// Launches of a live GPU build in the warp simulator, with its guards set up as the CUDA backend sets them up.
#pragma once

#include <heddle/detail/kernel_log.h>

#include <cstring>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "compute/live/build_cache.h"
#include "compute/ptx/guard_launch.h"
#include "compute/simulator/simulator.h"

namespace support {

class SimulatedGpu {
public:
    /// The build's binary is PTX.
    explicit SimulatedGpu(const heddle::compute::Build& build)
        : manifest(build.manifest), module_(build.binary, {.red_zone_bytes = 128, .heap_bytes = heap_bytes}) {
        const heddle::detail::GuardHeap header{0, heap_bytes};
        std::memcpy(heap_shadow_.data(), &header, sizeof(header));
        const void* const address = log.get();
        std::memcpy(variable("heddle_log"), &address, sizeof(address));
    }

    /// Memory that exists. Guards know of it only if it is also in `context.buffers` or `allocations`.
    void map(void* address, std::size_t size_bytes) {
        memory_.emplace_back(static_cast<std::byte*>(address), size_bytes);
    }

    /// Empties the log first.
    heddle::simulator::Outcome launch(const std::string& name, unsigned blocks, unsigned threads,
                                      std::vector<const void*> arguments, unsigned shared_bytes = 0) {
        const heddle::source::KernelEntry& entry = find(name);
        *log = {};
        heddle::simulator::Launch launch{
            .grid = {blocks}, .block = {threads}, .shared_bytes = shared_bytes, .memory = memory_};
        launch.memory.insert(launch.memory.end(), {bytes_of(log.get(), 1), bytes_of(&interrupt, 1),
                                                   bytes_of(heap_shadow_.data(), heap_shadow_.size())});
        heddle::ptx::GuardedLaunch packed;
        if (manifest.is_guarded) {
            packed = heddle::ptx::pack_launch(entry.guard_needs, launches_++, arguments.data(), context,
                                              [&](std::uintptr_t address) { return find_allocation(address); });
            packed.settings.ranges = packed.ranges.data();
            packed.settings.heap = reinterpret_cast<heddle::detail::GuardHeap*>(heap_shadow_.data());
            packed.settings.interrupt = &interrupt;
            packed.settings.stack_bytes = 4096;
            state_of(name).settings = packed.settings;
            arguments.push_back(packed.argument.data());
            if (!packed.ranges.empty()) launch.memory.push_back(bytes_of(packed.ranges.data(), packed.ranges.size()));
            launch.stack_bytes = 4096 + entry.guard_needs.spare_stack_bytes;
        }
        const heddle::simulator::Kernel kernel(module_, entry.symbol);
        launch.arguments = kernel.pack(arguments.data());
        launch.is_cooperative = entry.facts.syncs_grid;
        launch.max_cores = 1;
        launch.max_warp_instructions = 5'000'000;
        launch.start_time_ns = time_ns_;
        launch.instruction_time_ns = instruction_time_ns;
        heddle::simulator::Outcome outcome = kernel.run(launch);
        time_ns_ += (outcome.warp_instructions + 1) * instruction_time_ns;
        return outcome;
    }

    void resume(const std::string& name) { state_of(name) = {}; }

    const heddle::source::Manifest manifest;
    heddle::compute::GuardContext context;
    std::vector<heddle::compute::MemoryRange> allocations;  ///< The program's own, which the driver would know.
    std::unique_ptr<heddle::detail::KernelLog> log = std::make_unique<heddle::detail::KernelLog>();
    unsigned interrupt = 0;
    std::uint64_t instruction_time_ns = 1000;

private:
    static constexpr std::size_t heap_bytes = 1U << 16U;

    template <class T>
    static std::span<std::byte> bytes_of(T* first, std::size_t count) {
        return std::as_writable_bytes(std::span(first, count));
    }

    [[nodiscard]] const heddle::source::KernelEntry& find(const std::string& name) const {
        const heddle::source::KernelEntry* entry = manifest.find(name);
        if (entry == nullptr) throw std::invalid_argument("there is no kernel " + name);
        return *entry;
    }

    [[nodiscard]] std::optional<heddle::compute::MemoryRange> find_allocation(std::uintptr_t address) const {
        for (const heddle::compute::MemoryRange& range : allocations) {
            if (address - range.start < range.size_bytes) return range;
        }
        return std::nullopt;
    }

    void* variable(std::string_view name) { return module_.find_variable(name)->bytes; }

    heddle::detail::GuardState& state_of(const std::string& name) {
        return static_cast<heddle::detail::GuardState*>(
            variable(heddle::ptx::guard_states_symbol))[find(name).guard_needs.number];
    }

    heddle::simulator::Module module_;
    std::vector<std::span<std::byte>> memory_;
    std::vector<std::uint64_t> heap_shadow_ =
        std::vector<std::uint64_t>(heddle::ptx::heap_shadow_bytes(heap_bytes) / 8);
    unsigned launches_ = 0;
    std::uint64_t time_ns_ = 1'000'000'000;
};

}  // namespace support
