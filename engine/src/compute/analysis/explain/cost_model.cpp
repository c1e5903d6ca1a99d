#include "compute/analysis/explain/cost_model.h"

#include <algorithm>
#include <cmath>

#include "compute/analysis/explain/requests.h"

namespace heddle::compute {
namespace {

// Cycles of one multiprocessor, in round figures for an H100. A wavefront or a cache line takes one of L1's.
constexpr double issue_cycles = 0.25;        // It has four schedulers.
constexpr double special_cycles = 2;         // 16 lanes a cycle.
constexpr double double_cycles = 4;          // Between an H100's 0.5 and a GeForce's 16.
constexpr double l2_sector_cycles = 1.5;     // Its share of about 5.5 TB/s.
constexpr double memory_sector_cycles = 3;   // Its share of about 3 TB/s.
constexpr double atomic_repeat_cycles = 16;  // Other multiprocessors are likely to queue at that address too.

Cycles local_cost(const Tally& tally) {
    // L1 writes through to L2.
    const double stored_sectors = tally[Count::local_loads] > 0 ? 0 : tally[Count::local_bytes] / sector_bytes;
    return {.l1 = tally[Count::local_lines], .l2 = stored_sectors * l2_sector_cycles};
}

Cycles contention_cost(const Tally& tally) {
    return {.l1 = tally[Count::atomic_wavefronts], .l2 = tally[Count::atomic_repeats] * atomic_repeat_cycles};
}

}  // namespace

Cycles& Cycles::operator+=(const Cycles& other) {
    return *this = {issue + other.issue, arithmetic + other.arithmetic, l1 + other.l1, l2 + other.l2,
                    memory + other.memory};
}

Cycles Cycles::operator-(const Cycles& other) const {
    const auto less = [](double a, double b) { return std::max(a - b, 0.0); };
    return {less(issue, other.issue), less(arithmetic, other.arithmetic), less(l1, other.l1), less(l2, other.l2),
            less(memory, other.memory)};
}

double Cycles::dot(const Cycles& other) const {
    return issue * other.issue + arithmetic * other.arithmetic + l1 * other.l1 + l2 * other.l2 + memory * other.memory;
}

double Cycles::time() const {
    return std::sqrt(dot(*this));
}

double Cycles::share_of(const Cycles& whole) const {
    return whole.time() > 0 ? dot(whole) / whole.dot(whole) : 0;
}

Cycles cost_of(const Site& site) {
    const Tally& tally = site.tally;
    Cycles cycles{.issue = site.issues * site.lowered.slots * issue_cycles,
                  .arithmetic = tally[Count::executions] *
                                (site.lowered.special * special_cycles + site.lowered.doubles * double_cycles),
                  .l1 = tally[Count::cache_lines] + tally[Count::wavefronts] - tally[Count::atomic_wavefronts],
                  .l2 = tally[Count::l2_sectors] * l2_sector_cycles,
                  .memory = site.memory_sectors * memory_sector_cycles};
    cycles += local_cost(tally);
    return cycles += contention_cost(tally);
}

Cycles saving_of(const Site& site, HotSpot::Kind kind) {
    const Tally& tally = site.tally;
    switch (kind) {
        case HotSpot::Kind::uncoalesced: {
            const double packed = tally[Count::packed_sectors];
            const double packed_lines =
                std::max(packed * sector_bytes / cache_line_bytes, tally[Count::global_requests]);
            return {.l1 = std::max(tally[Count::cache_lines] - packed_lines, 0.0),
                    .l2 = std::max(tally[Count::l2_sectors] - packed, 0.0) * l2_sector_cycles,
                    .memory = site.unused_sectors * memory_sector_cycles};
        }
        case HotSpot::Kind::bank_conflict:
            return {.l1 = tally[Count::wavefronts] - tally[Count::ideal_wavefronts] - tally[Count::atomic_wavefronts]};
        case HotSpot::Kind::divergence:
            return {.issue = site.lowered.is_bounds_check ? 0 : tally[Count::idle_slots] * issue_cycles};
        case HotSpot::Kind::atomic_contention:
            return contention_cost(tally);
        case HotSpot::Kind::local_memory:
            return local_cost(tally);
        case HotSpot::Kind::double_precision:
            return {.arithmetic = tally[Count::executions] * site.lowered.doubles * double_cycles};
    }
    return {};
}

}  // namespace heddle::compute
