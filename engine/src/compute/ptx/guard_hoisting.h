// Code motion for a group of accesses that all take place at one statement: an address in, the same address as it can
// be worked out there out, and if possible in the form of a pointer argument and an index.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compute/ptx/guard_access.h"

namespace heddle::ptx {

/// An address that is `argument + index * stride_bytes + offset`. One comparison of the index tests it.
struct IndexedAddress {
    Address address;  ///< Without the marks.
    std::string index = {};
    bool is_wide = false, is_signed = false;
    unsigned stride_bytes = 0;
    /// Predicates, each with any `!`. For each that is false, Span's operator[] has added `outside_span`.
    std::vector<std::string> is_unmarked = {};
};

class Hoister {
public:
    /// What it appends to `code` will run just before the statement `position`.
    Hoister(Body& body, std::string& code, std::size_t position) : body_(body), code_(code), position_(position) {}

    /// The value that an operand has at the statement `at`, which is in the same basic block. None if that takes more
    /// than integer arithmetic, or is lost.
    std::optional<std::string> value_of(std::string_view name, std::size_t at);

    std::optional<IndexedAddress> find_index(const Access& access);

    /// The same address in 32 bits.
    Address narrow(const Address& address);

private:
    std::optional<std::string> copy(std::size_t at, const Variable& result);
    [[nodiscard]] bool is_unchanged(const Body::Register& value, std::size_t since) const;
    /// These take an operand of the statement `at`, and return false if it does not fit the form.
    bool add_term(IndexedAddress& sum, unsigned& pointers, const Operand& operand, std::size_t at, int depth);
    bool set_index(IndexedAddress& sum, std::size_t at);

    Body& body_;
    std::string& code_;
    std::size_t position_;
    std::map<std::size_t, std::optional<std::string>> copies_;  ///< By the statement that was copied.
    std::map<std::string, std::string> bases_;
};

}  // namespace heddle::ptx
