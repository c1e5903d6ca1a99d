// Finds a function's natural loops in its control-flow graph, and the statement that each comes from.
#pragma once

#include <map>

#include "compute/cpu/guards/listing.h"

namespace heddle::compute::cpu_guards {

/// A `for`, `while` or `do` in the user's text.
struct LoopStatement {
    source::Place place;
    int last_line;
};

/// In the order in which they start.
std::vector<LoopStatement> find_loop_statements(const source::SourceSet& sources);

struct Loop {
    source::Place place;
    unsigned nesting = 0;  ///< How many of the function's loops are around it.
};

/// By the line of the first instruction of each one's header. Every cycle passes through one of those lines.
std::map<std::size_t, Loop> find_loops(const Listing& listing, const Listing::Function& function,
                                       const std::vector<LoopStatement>& statements);

}  // namespace heddle::compute::cpu_guards
