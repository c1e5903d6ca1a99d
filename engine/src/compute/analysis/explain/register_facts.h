// Data-flow analysis of one PTX function: what an assembler can prove of each register. It is flow-insensitive, so a
// fact holds for every value that the register is ever given.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "compute/ptx/program.h"
#include "compute/simulator/instruction.h"

namespace heddle::compute {

class RegisterFacts {
public:
    struct Fact {
        bool operator==(const Fact&) const = default;

        /// Known-bits analysis: the value is `remainder` more than a multiple of `alignment`, a power of two up to 16.
        std::uint32_t alignment = 1, remainder = 0;
        bool is_uniform = true;       ///< It is the same in all lanes.
        bool is_data = false;         ///< It depends on what each lane loaded, and not just on indices and arguments.
        bool is_bound = false;        ///< It is a predicate that only compares indices by `<` and the like.
        std::uint8_t block_axes = 0;  ///< A bit for each of `blockIdx.x`, `y` and `z` that it may depend on.
    };

    RegisterFacts(const ptx::Function& function, std::span<const simulator::Symbol> shared_variables);

    /// For an address, it is of the base plus the offset.
    [[nodiscard]] Fact of(const ptx::Operand& operand) const;
    [[nodiscard]] Fact of(std::string_view name) const;
    [[nodiscard]] bool is_read(std::string_view name) const;

private:
    struct Register {
        Fact fact;
        bool is_set = false, is_read = false;
    };

    [[nodiscard]] Fact result_of(const ptx::Statement& statement) const;
    bool assign(std::string_view name, Fact fact);
    void note_read(const ptx::Operand& operand);

    std::unordered_map<std::string_view, Register> registers_;
};

/// The registers that an instruction writes.
std::vector<std::string_view> results_of(const ptx::Statement& statement);

}  // namespace heddle::compute
