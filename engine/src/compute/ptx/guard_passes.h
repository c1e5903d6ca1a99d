// The passes that add_guards runs over each function, in this order.
#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "compute/ptx/guard_body.h"

namespace heddle::ptx {

/// Gives every access a test.
void guard_accesses(Body& body);

/// The call graph of a module's defined functions. A call through a pointer may go to any function of the same
/// signature whose address is taken.
class CallGraph {
public:
    struct Call {
        std::size_t at;
        std::size_t start;    ///< Where its arguments are stored. Nothing may branch between that and the call.
        std::size_t operand;  ///< The one that names the function.
        bool is_indirect;
        std::vector<const Body*> callees;  ///< None for one of CUDA's own.
    };

    explicit CallGraph(const std::deque<Body>& bodies);

    [[nodiscard]] const std::vector<Call>& calls_in(const Body& body) const { return nodes_.at(&body).calls; }
    /// The function itself comes first.
    [[nodiscard]] const std::vector<const Body*>& reached_from(const Body& body) const {
        return nodes_.at(&body).reached;
    }
    [[nodiscard]] bool is_recursive(const Body& body) const { return nodes_.at(&body).is_recursive; }
    [[nodiscard]] bool has_loops(const Body& body) const { return nodes_.at(&body).has_loops; }

    /// Whether `test` holds for a function or for any that it may call.
    template <class Test>
    [[nodiscard]] bool reaches(const Body& body, Test test) const {
        return std::ranges::any_of(reached_from(body), [&](const Body* each) { return test(*each); });
    }
    template <class Test>
    [[nodiscard]] bool reaches(const Call& call, Test test) const {
        return std::ranges::any_of(call.callees, [&](const Body* each) { return reaches(*each, test); });
    }

private:
    struct Node {
        std::vector<Call> calls;
        std::vector<const Body*> reached;
        bool is_recursive = false, has_loops = false;
    };

    std::map<const Body*, Node> nodes_;
};

/// A natural loop, by statements.
struct Loop {
    std::size_t header, latch;   ///< Where it starts, and the last statement from which it is repeated.
    std::vector<bool> contains;  ///< For each statement.
};

/// Every cycle of the function passes the header of one of these.
std::vector<Loop> find_loops(const Body& body);

/// Makes loops poll the deadline, and a kernel end at once if it has been stopped.
void guard_loops(Body& body, const CallGraph& graph);

/// Passes the guards' context to callees, and guards the stack, the heap, traps and calls through pointers.
void guard_calls(Body& body, const CallGraph& graph);

/// Once every function has been through the passes above, adds to a kernel what its callees need and lack.
void sum_up_kernel(Body& kernel, const CallGraph& graph);

/// Undoes the effect of the tests' branches on which multiplies and adds the assembler fuses.
void keep_contractions(Body& body);

}  // namespace heddle::ptx
