// Runs a launch under all the checks at once, and keeps it within its budget.
#include "compute/analysis/check/examine.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>

#include "compute/analysis/check/barrier_divergence.h"
#include "compute/analysis/check/block_sample.h"
#include "compute/analysis/check/faults.h"
#include "compute/analysis/check/nan_tracker.h"
#include "compute/analysis/check/race_detector.h"
#include "compute/analysis/check/speculation.h"
#include "compute/analysis/check/unset_memory.h"

namespace heddle::compute {
namespace {

using namespace check;
using simulator::Access, simulator::Event, simulator::Fault, simulator::LaneMask;

/// A block that has started may take this many budgets, so that some block ends.
constexpr std::uint64_t max_overrun = 20;
/// Shadow memory is a second budget, which a block may overrun to twice this.
constexpr std::uint64_t shadow_budget_bytes = std::uint64_t{512} << 20U;

/// Notices a block that keeps reading the same flags in global memory, and changes nothing there.
class SpinDetector {
public:
    [[nodiscard]] bool is_spinning() const { return polls_ > 4096; }

    void watch(const Event& event, const Access& access) {
        if (access.space != simulator::Space::global) return;
        const unsigned lane = simulator::first_lane(access.lanes);
        if (access.kind == Access::Kind::store ||
            (access.kind == Access::Kind::atomic &&
             std::memcmp(&(*access.previous)[lane], &(*access.values[0])[lane], access.size_bytes) != 0)) {
            polls_ = 0;
        } else if (access.ordering != simulator::Ordering::weak || event.instruction->statement->has("cg")) {
            const std::uint64_t address = (*access.addresses)[lane];
            polls_ += std::exchange(polled_[{event.instruction->index, event.warp}], address) == address ? 1U : 0U;
        }
    }

private:
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> polled_;  ///< By instruction and warp.
    std::uint64_t polls_ = 0;
};

class Examiner final : public simulator::Observer {
public:
    Examiner(const SimulatedLaunch& simulated, std::uint64_t budget, unsigned seed)
        : simulated_(simulated),
          budget_(std::clamp<std::uint64_t>(budget, 1, UINT64_MAX / max_overrun)),
          seed_(seed),
          code_(simulated.module.program(), simulated.kernel.instructions()),
          report_(simulated),
          speculation_(code_),
          checks_({code_, report_, speculation_}, {code_, report_}, {code_, report_}, {code_, report_},
                  Faults(report_)) {}

    Examination run() {
        simulator::Launch launch = simulated_.launch;
        launch.blocks.clear();
        launch.max_warp_instructions = UINT64_MAX;
        launch.should_stop = [this] { return should_stop(); };
        simulated_.kernel.run(launch, this);
        if (is_stranded_ && sample_) {
            sample_->keep_order();
            has_ended_ = false;
            simulated_.kernel.run(launch, this);
        }
        return {{}, report_.defects(), 1, launch.grid.count(), blocks_run_};
    }

    std::optional<std::uint64_t> choose_block(std::uint64_t planned) override {
        if (simulated_.launch.is_cooperative) return planned;  // Each of its blocks may wait for any other.
        if (!sample_) sample_.emplace(simulated_.launch.grid, seed_);
        return sample_->next(std::max(static_cast<double>(instructions_) / static_cast<double>(budget_),
                                      static_cast<double>(shadow_bytes()) / shadow_budget_bytes));
    }

    void on_block_start(std::uint64_t block) override {
        block_start_ = instructions_;
        spin_ = {};
        each([&](auto& check) { check.on_block_start(block); });
    }
    void on_block_end(std::uint64_t block) override {
        blocks_run_ += has_ended_ ? 0 : 1;
        each([&](auto& check) { check.on_block_end(block); });
    }
    void on_instruction(const Event& event) override {
        ++instructions_;
        each([&](auto& check) { check.on_instruction(event); });
    }
    void on_access(const Event& event, const Access& access) override {
        spin_.watch(event, access);
        each([&](auto& check) { check.on_access(event, access); });
    }
    void on_branch(const Event& event, LaneMask taken) override {
        each([&](auto& check) { check.on_branch(event, taken); });
    }
    void on_choice(const Event& event, LaneMask first, LaneMask second) override {
        each([&](auto& check) { check.on_choice(event, first, second); });
    }
    void on_fence(const Event& event, simulator::Ordering ordering, simulator::Scope scope) override {
        each([&](auto& check) { check.on_fence(event, ordering, scope); });
    }
    void on_arrival(const Event& event, const simulator::Arrival& arrival) override {
        each([&](auto& check) { check.on_arrival(event, arrival); });
    }
    void on_barrier(std::uint64_t block, std::uint32_t barrier, std::span<const LaneMask> arrived) override {
        each([&](auto& check) { check.on_barrier(block, barrier, arrived); });
    }
    void on_warp_sync(const Event& event, LaneMask met, bool orders_memory) override {
        each([&](auto& check) { check.on_warp_sync(event, met, orders_memory); });
    }
    void on_shuffle(const Event& event, const simulator::Lanes& sources) override {
        each([&](auto& check) { check.on_shuffle(event, sources); });
    }
    [[nodiscard]] bool wants_non_finite() const override { return true; }
    void on_non_finite(const Event& event, LaneMask nans, LaneMask infinities) override {
        each([&](auto& check) { check.on_non_finite(event, nans, infinities); });
    }
    void on_fault(const Fault& fault) override {
        has_ended_ |= fault.kind >= Fault::Kind::bad_jump;
        each([&](auto& check) { check.on_fault(fault); });
    }

private:
    template <class Tell>
    void each(const Tell& tell) {
        std::apply([&](auto&... check) { (tell(check), ...); }, checks_);
        tell(speculation_);  // Last, since the race detector consults it at the end of a block.
    }

    [[nodiscard]] std::uint64_t shadow_bytes() const { return std::get<RaceDetector>(checks_).size_bytes(); }

    bool should_stop() {
        if (simulated_.launch.should_stop && simulated_.launch.should_stop()) return true;
        if (sample_ && !sample_->is_in_order() && spin_.is_spinning()) return is_stranded_ = true;
        // A block in order may be waiting too: for a later one, or for the one that was given up.
        const std::uint64_t allowed = !spin_.is_spinning() || !sample_ ? max_overrun * budget_
                                      : is_stranded_                   ? 0
                                                                       : budget_;
        return instructions_ - block_start_ > allowed || shadow_bytes() > 2 * shadow_budget_bytes;
    }

    const SimulatedLaunch& simulated_;
    std::uint64_t budget_;
    unsigned seed_;
    CodeFacts code_;
    Report report_;
    Speculation speculation_;
    std::tuple<RaceDetector, UnsetMemory, NanTracker, BarrierDivergence, Faults> checks_;
    std::optional<BlockSample> sample_;  ///< Made once the simulator has accepted the grid.
    SpinDetector spin_;
    std::uint64_t instructions_ = 0, block_start_ = 0, blocks_run_ = 0;
    bool has_ended_ = false;
    bool is_stranded_ = false;  ///< A sampled block waited for one that was left out, and was given up.
};

}  // namespace

Examination examine(const SimulatedLaunch& simulated, std::uint64_t budget, unsigned seed) {
    return Examiner(simulated, budget, seed).run();
}

}  // namespace heddle::compute
