// Dynamic taint tracking for one block: which registers and words of memory hold a value that came from a suspect one,
// and from which. It costs nothing while there is none.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>

#include "compute/analysis/check/code_facts.h"
#include "compute/simulator/observer.h"

namespace heddle::compute::check {

/// Each check gives it a meaning. Zero is clean.
using Mark = std::uint64_t;
using Marks = std::array<Mark, simulator::warp_size>;

struct GreaterMark {
    Mark operator()(Mark a, Mark b) const { return std::max(a, b); }
};

/// `Combine` gives the mark of a value that is made from two others.
template <class Combine = GreaterMark>
class Taint {
public:
    [[nodiscard]] bool is_clean(std::uint32_t warp) const { return counts_[warp] == 0; }

    /// Null if it is clean in every lane.
    [[nodiscard]] const Marks* find(std::uint32_t warp, Register source) const {
        if (source == no_register) return nullptr;
        const auto found = registers_.find(source * max_warps + warp);
        return found != registers_.end() ? &found->second : nullptr;
    }

    /// Of all the instruction's sources.
    [[nodiscard]] Marks merge(std::uint32_t warp, const Facts& facts) const {
        Marks all{};
        for (const Register source : facts.sources) add(all, find(warp, source), simulator::all_lanes);
        return all;
    }

    void set(std::uint32_t warp, Register target, simulator::LaneMask lanes, const Marks& marks) {
        if (target == no_register || (find(warp, target) == nullptr && marks == Marks{})) return;
        const auto [kept, is_new] = registers_.try_emplace(target * max_warps + warp);
        counts_[warp] += is_new ? 1 : 0;
        for (const unsigned lane : simulator::EachLane{lanes}) kept->second[lane] = marks[lane];
        if (kept->second != Marks{}) return;
        registers_.erase(kept);
        --counts_[warp];
    }

    /// For Observer::on_choice.
    void choose(const simulator::Event& event, const Facts& facts, simulator::LaneMask first,
                simulator::LaneMask second) {
        if (is_clean(event.warp)) return;
        const Marks *a = find(event.warp, facts.sources[0]), *b = find(event.warp, facts.sources[1]);
        Marks marks{};
        add(marks, a, first);
        add(marks, b, second);
        if (facts.sources.size() > 2) add(marks, find(event.warp, facts.sources[2]), simulator::all_lanes);
        // Either operand of `false && false` would do, so it takes a clean one to settle it.
        for (unsigned lane = 0; a != nullptr && b != nullptr && lane < marks.size(); ++lane) {
            if ((*a)[lane] != 0 && (*b)[lane] != 0) marks[lane] = Combine()((*a)[lane], (*b)[lane]);
        }
        set(event.warp, facts.targets[0], event.lanes, marks);
    }

    /// For Observer::on_shuffle.
    void shuffle(const simulator::Event& event, const Facts& facts, const simulator::Lanes& sources) {
        if (is_clean(event.warp)) return;
        const Marks* given = find(event.warp, facts.sources[0]);
        Marks marks{};
        for (unsigned lane = 0; given != nullptr && lane < marks.size(); ++lane)
            marks[lane] = (*given)[sources[lane] % simulator::warp_size];
        set(event.warp, facts.targets[0], event.lanes, marks);
    }

    std::unordered_map<std::uint64_t, Mark> memory;  ///< By address.

private:
    static constexpr std::uint64_t max_warps = 32;

    static void add(Marks& to, const Marks* from, simulator::LaneMask lanes) {
        if (from == nullptr) return;
        for (const unsigned lane : simulator::EachLane{lanes}) to[lane] = Combine()(to[lane], (*from)[lane]);
    }

    std::unordered_map<std::uint64_t, Marks> registers_;
    std::array<std::uint32_t, max_warps> counts_{};
};

}  // namespace heddle::compute::check
