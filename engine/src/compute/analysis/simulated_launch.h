// A launch for the warp simulator to study, with the user's names for its lines and its memory.
#pragma once

#include <heddle/source_line.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "compute/ptx/source_map.h"
#include "compute/simulator/simulator.h"

namespace heddle::compute {

struct SimulatedLaunch {
    /// Global memory that the kernel was given. Each starts at a multiple of 256.
    struct Buffer {
        std::string name;
        std::span<std::byte> bytes;
        std::size_t element_bytes;
    };
    /// A buffer or a variable.
    struct Array {
        std::string name = {};  ///< As in the source. Empty if there is none.
        std::uint64_t start = 0, size_bytes = 0;
        std::size_t element_bytes = 0;  ///< Zero if it is unknown, as for a variable.
    };

    /// `files` are the user's, and `kernel_place` is where the kernel is defined.
    SimulatedLaunch(const simulator::Module& loaded, const simulator::Kernel& decoded, simulator::Launch given,
                    std::vector<Buffer> named, std::vector<std::string> files, source::Place kernel_place);

    /// The user's line for an instruction. In a library's function that was not inlined, it is that of the call.
    [[nodiscard]] SourceLine line_of(const simulator::Instruction& instruction,
                                     std::span<const simulator::Instruction* const> calls = {}) const;
    [[nodiscard]] source::Place place_of(const simulator::Instruction& instruction,
                                         std::span<const simulator::Instruction* const> calls) const;
    /// The array that holds an address of that space, or else the nearest one within `reach_bytes`.
    [[nodiscard]] Array array_at(simulator::Space space, std::uint64_t address, std::uint64_t reach_bytes = 0) const;

    const simulator::Module& module;
    const simulator::Kernel& kernel;
    /// Of the whole grid. A study copies it, and sets its `blocks` and its budget.
    simulator::Launch launch;
    /// Their bytes are fetched only as the kernel reaches them, so read nothing else of them.
    std::vector<Buffer> buffers;

private:
    std::vector<std::string> files_;
    source::Place kernel_place_;
    ptx::SourceMap lines_;
};

}  // namespace heddle::compute
