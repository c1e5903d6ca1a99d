// How a warp's lanes meet for `__syncwarp`, a shuffle, a vote and the like. Each lane leaves its operands and waits.
// When every live lane of its mask has done so for the same operation and mask, from any instruction, all get their
// results.
#pragma once

#include <array>

#include "compute/simulator/lanes.h"

namespace heddle::simulator {

class Warp;

struct WarpOperation {
    /// Gives a result to each lane of `group`, from the operands of all of them.
    void (*combine)(LaneMask group, const Lanes& values, const Lanes& selectors, Lanes& results);
    bool orders_memory = false;
};

class Rendezvous {
public:
    /// For the warp's running lanes, after Warp::wait. Operations are told apart by their addresses.
    void arrive(Warp& warp, const WarpOperation& operation, const Lanes& masks, const Lanes& values,
                const Lanes& selectors);
    void release_complete(Warp& warp);

private:
    LaneMask arrived_ = 0;
    std::array<const WarpOperation*, warp_size> operations_{};
    std::array<LaneMask, warp_size> masks_{};
    Lanes values_{}, selectors_{};
};

}  // namespace heddle::simulator
