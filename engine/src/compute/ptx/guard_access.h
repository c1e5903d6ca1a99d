// Bounds checking of one memory instruction: what it touches, and the exact test that skips it if it is bad.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "compute/ptx/guard_origins.h"

namespace heddle::ptx {

/// One address of an instruction.
struct Access {
    std::size_t at = 0, operand = 0;
    Space space = Space::generic;
    unsigned size_bytes = 0;
    source::GuardSite::Action action = source::GuardSite::Action::read;
    std::vector<Origin> origins = {};  ///< Those that the instruction is able to reach.
    bool is_open = false;              ///< It may be valid outside them.
    bool is_narrow = false;            ///< Only the low 32 bits of its address count.
};

/// An address in guarded code.
struct Address {
    [[nodiscard]] std::string text() const { return fmt::format("[{}+{}]", base, offset_bytes); }

    std::string base;  ///< A register.
    std::int64_t offset_bytes = 0;
    bool is_wide = true;  ///< Of 64 bits, and not 32.
};

/// The accesses of each statement that need a test, which those at a constant offset in a variable do not. What cannot
/// be tested is noted in `body.unguarded`.
std::vector<std::vector<Access>> find_accesses(Body& body, const Origins& origins);

// Each of the rest appends to `code`.

/// The address as the instruction itself has it.
Address address_of(Body& body, std::string& code, const Access& access);

/// Where an origin starts, as an address in `space`.
std::string start_of(Body& body, std::string& code, const Origin& origin, Space space, bool is_wide);
/// The number of offsets in an origin at which `span_bytes` fit.
std::string limit_of(Body& body, std::string& code, const Origin& origin, unsigned span_bytes, bool is_wide);

/// The same for an argument, as an index of 32 or 64 bits. See GuardNeeds::Bound.
std::string index_limit_of(Body& body, std::string& code, const source::GuardNeeds::Bound& bound, bool is_wide);

/// An access at a distance from some address.
using Neighbour = std::pair<const Access*, std::int64_t>;

/// Tests accesses that have the same space and origins, and reports those that are bad. Returns a register with a bit
/// for each that may go ahead, the last one's lowest. The first is at the address itself.
std::string test_exactly(Body& body, std::string& code, const Address& address, const std::vector<Neighbour>& accesses);

/// An instruction that sets a register to zero.
std::string clear(std::string_view name, const Variable& variable);

/// An instruction with exact tests, for all of its accesses.
std::string guard_exactly(Body& body, const std::vector<Access>& accesses);

}  // namespace heddle::ptx
