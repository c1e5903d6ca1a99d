// The tests of one group of accesses. Those with one base register share one test in line. If any fails, a cold path
// has the runtime test each access exactly.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compute/ptx/guard_hoisting.h"

namespace heddle::ptx {

struct Member {
    const Access* access;
    Address address;
    std::string instruction = {};
    std::optional<IndexedAddress> indexed = {};
    std::vector<std::pair<std::string, const Variable*>> results = {};  ///< Registers that nothing else uses.
};

/// Appends the members' instructions, of which there are at most 32, with their tests.
void write_group(Body& body, std::string& code, const std::vector<Member>& members);

}  // namespace heddle::ptx
