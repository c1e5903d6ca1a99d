// A throughput model of a GPU. An instruction's counts go in, and out come the cycles for which it keeps each part of a
// multiprocessor busy. It knows nothing of latency or occupancy, so it ranks lines and does not predict a time.
#pragma once

#include "compute/analysis/explain/tally.h"

namespace heddle::compute {

struct Cycles {
    Cycles& operator+=(const Cycles& other);
    [[nodiscard]] Cycles operator-(const Cycles& other) const;
    [[nodiscard]] double dot(const Cycles& other) const;

    /// The parts work at the same time, but never perfectly so. The root of the sum of their squares is near the
    /// busiest one's time, and a little more.
    [[nodiscard]] double time() const;
    /// How much of the time of `whole` is due to this part of it. The parts' shares sum to 1.
    [[nodiscard]] double share_of(const Cycles& whole) const;

    double issue = 0;       ///< The warp schedulers.
    double arithmetic = 0;  ///< The units for special functions and for doubles.
    double l1 = 0;          ///< Which is shared memory too.
    double l2 = 0;
    double memory = 0;
};

Cycles cost_of(const Site& site);
/// The part of the cost that would go if that fault were cured.
Cycles saving_of(const Site& site, HotSpot::Kind kind);

}  // namespace heddle::compute
