// Pointer provenance, as a flow-insensitive data-flow analysis: a function in, the objects that each of its registers
// may point into out. PTX does not tell a pointer from an integer, so any 64-bit parameter may be an origin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "compute/ptx/guard_body.h"

namespace heddle::ptx {

struct Origin {
    enum class Kind { variable, argument, log };

    Kind kind;
    const Variable* variable = nullptr;
    unsigned parameter = 0, offset_bytes = 0;  ///< Of a word in a kernel's arguments.
    bool operator==(const Origin&) const = default;
};

/// All that a value may be.
struct Trace {
    enum Flag : unsigned {
        constant = 1U << 0U,
        number = 1U << 1U,      ///< Worked out from nothing that could be a pointer.
        unknown = 1U << 2U,     ///< Loaded, returned or pieced together. It may point anywhere.
        pointer = 1U << 3U,     ///< Known to be an address.
        doubtful = 1U << 4U,    ///< An address or an integer.
        difference = 1U << 5U,  ///< Of two addresses, so that adding it may lead to either's object.
    };

    /// Whether an address with this trace may be valid and yet in none of the origins.
    [[nodiscard]] bool is_open() const { return (flags & (number | unknown)) != 0 || origins.empty(); }

    std::vector<Origin> origins = {};
    unsigned flags = 0;
    bool may_be_marked = false;  ///< With `outside_span`.
};

/// An address that is a constant distance into a variable.
struct FixedAddress {
    const Variable* variable;
    std::int64_t offset_bytes;
    Space space;  ///< The variable's own, or generic.
};

class Origins {
public:
    explicit Origins(const Body& body);

    /// For an operand of the statement `at`, or the base of its address.
    [[nodiscard]] Trace trace(const Operand& operand, std::size_t at) const;
    [[nodiscard]] std::optional<FixedAddress> fixed(const Operand& operand, std::size_t at, int depth = 0) const;

private:
    [[nodiscard]] Trace result_of(std::size_t at, std::size_t index) const;
    [[nodiscard]] Trace loaded_by(std::size_t at, std::size_t index) const;

    const Body& body_;
    std::vector<Trace> traces_;  ///< By register.
};

}  // namespace heddle::ptx
