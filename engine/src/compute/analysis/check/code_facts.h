// Static analysis of a kernel's PTX: the registers that each instruction reads and writes, where a loaded value goes,
// and what can run after what. It tells the checks what an access is for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "compute/simulator/instruction.h"

namespace heddle::compute::check {

/// Numbers the registers of all the kernel's functions.
using Register = std::uint32_t;
/// The first stands for a constant, and the second for every argument and result of a call.
enum : Register { no_register, call_register, first_register };

struct Facts {
    enum class Role : std::uint8_t {
        other,
        load,
        store,
        atomic,
        move,
        bits,    ///< Packs, masks or shifts.
        choice,  ///< See Observer::on_choice.
        compare,
        shuffle,
        branch,
        call,
        leave,
        barrier,
        copy,  ///< `cp.async`, and then what groups copies and waits for them.
        commit_copies,
        await_groups,
        await_copies,
    };

    Role role = Role::other;
    Register guard = no_register, address = no_register;
    std::vector<Register> sources, targets;  ///< In order, with one for each element of a vector.
    std::optional<std::uint32_t> jump;       ///< Where a `bra` goes.
    std::uint32_t unused_elements = 0;       ///< A bit for each element of a load that nothing reads.
    std::uint64_t speculation_bit = 0;       ///< One of 64, for a plain load from a fixed address.
    bool reassigns = false;                  ///< Another instruction has the same target.
    bool bypasses_cache = false;             ///< As `__ldcg` does, to see other blocks' writes.
    bool jumps_over_barrier = false;
    bool gives_library_nan = false;  ///< It picks the constant that `powf` and the like return for a bad argument.
};

class CodeFacts {
public:
    using Instruction = simulator::Instruction;

    CodeFacts(const ptx::Program& program, std::span<const Instruction> instructions);

    const Facts& operator[](const Instruction& instruction) const { return facts_[instruction.index]; }

    [[nodiscard]] bool calls_free() const;
    /// Whether a plain load only looks ahead for an atomic like this one, so that a stale value does no harm.
    [[nodiscard]] bool is_peek(const Instruction& load, const Instruction& atomic) const;
    /// Whether it is the load or the store of something like `x[i] += y`.
    [[nodiscard]] bool is_update(const Instruction& access) const;
    /// Whether the load is one of several that one expression makes from one pointer, as to copy a struct.
    [[nodiscard]] bool is_one_of_many(const Instruction& load) const;
    [[nodiscard]] bool has_barrier_between(const Instruction& first, const Instruction& second) const;
    [[nodiscard]] bool can_follow(const Instruction& first, const Instruction& second) const {
        return reachable(first.index)[second.index];
    }
    /// Whether threads that take the branch go round the barrier, and then rejoin those that wait at it.
    [[nodiscard]] bool bypasses(const Instruction& branch, const Instruction& barrier) const;
    /// The compiler may have made both from one expression.
    [[nodiscard]] bool have_same_source(const Instruction& a, const Instruction& b) const;

private:
    struct Uses {
        bool steers = false, feeds_swap = false, feeds_atomic = false, is_shared = false, escapes = false;
    };

    void find_speculation();
    void find_library_nans();
    [[nodiscard]] Uses uses_of(const Instruction& load) const;
    /// What can run after `from`, short of passing `wall`.
    [[nodiscard]] std::vector<bool> reachable(std::uint32_t from, std::optional<std::uint32_t> wall = {}) const;
    [[nodiscard]] std::span<const Instruction> near(const Instruction& instruction) const;

    const ptx::Program& program_;
    std::span<const Instruction> instructions_;
    std::vector<Facts> facts_;
    std::vector<std::vector<std::uint32_t>> readers_;  ///< Of each register.
    std::vector<std::uint32_t> barriers_before_;
    mutable std::map<std::pair<std::uint32_t, std::uint32_t>, bool> answers_;  ///< Of `is_peek` and `bypasses`.
};

}  // namespace heddle::compute::check
