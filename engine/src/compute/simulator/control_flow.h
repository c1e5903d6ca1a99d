// Orders a function's instructions so that diverged lanes reconverge. The control-flow graph goes in, and a rank for
// each instruction comes out.
//
// A warp always runs the path with the lowest rank, and paths merge when their ranks are equal. The ranks are a
// topological order in which each loop is contiguous, so lanes that skip a branch or leave a loop wait where the others
// will come. A jump back to a loop's head has the rank of the loop's end, so all lanes finish one iteration before any
// starts the next.
#pragma once

#include <cstdint>
#include <vector>

#include "compute/simulator/code.h"

namespace heddle::simulator {

class ControlFlow {
public:
    using Node = std::uint32_t;

    /// Node 0 is the entry. Its step will be `first_step`.
    ControlFlow(const std::vector<std::vector<Node>>& successors, std::uint32_t first_step);

    /// The nodes that can be reached, in the order of their steps.
    [[nodiscard]] const std::vector<Node>& order() const { return order_; }
    [[nodiscard]] Target entering(Node node) const { return {places_[node].step, places_[node].rank}; }
    [[nodiscard]] Target edge(Node from, Node to) const;

private:
    struct Place {
        std::uint32_t number = 0;  ///< In reverse postorder.
        std::uint32_t step = 0, rank = 0, end_rank = 0;
    };

    std::vector<Place> places_;
    std::vector<Node> order_;
};

}  // namespace heddle::simulator
