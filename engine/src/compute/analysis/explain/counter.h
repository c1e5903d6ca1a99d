// The Observer that counts. Each instruction and request of a block goes into a tally, which is then kept in one of
// the strata, or discarded.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "compute/analysis/explain/footprint.h"
#include "compute/analysis/explain/strata.h"
#include "compute/analysis/explain/tally.h"
#include "compute/analysis/explain/typical_request.h"
#include "compute/analysis/simulated_launch.h"

namespace heddle::compute {

class Counter final : public simulator::Observer {
public:
    explicit Counter(const SimulatedLaunch& simulated);

    /// What has been counted since the last of these is kept, as `copies` of itself, or is forgotten.
    void keep(Stratum stratum, double copies = 1);
    void discard();

    /// The effort of simulating so far, in warp instructions. Scattered sectors and new blocks add to it.
    [[nodiscard]] std::uint64_t work() const { return work_; }
    [[nodiscard]] std::uint64_t block_work() const { return work_ - work_before_block_; }
    [[nodiscard]] std::uint64_t block() const { return block_; }
    /// The block has long done nothing in global memory but poll it.
    [[nodiscard]] bool is_waiting() const { return polls_ > max_polls; }

    /// Totals, with each stratum scaled up by its weight.
    [[nodiscard]] std::vector<Site> sites(const ByStratum<double>& weights) const;
    [[nodiscard]] double distinct_bytes(const ByStratum<double>& weights, bool is_write);

    std::function<void()> on_finished_block;  ///< Not for one that was stopped.
    std::optional<std::uint32_t> only_warp;   ///< The block's other warps do not run.

    [[nodiscard]] bool wants_warp(std::uint32_t warp) const override { return only_warp.value_or(warp) == warp; }
    void on_block_start(std::uint64_t block) override;
    void on_block_end(std::uint64_t block) override;
    void on_instruction(const simulator::Event& event) override;
    void on_access(const simulator::Event& event, const simulator::Access& access) override;
    void on_fault(const simulator::Fault& fault) override;

private:
    static constexpr unsigned max_polls = 4096, l1_sectors = 1024;

    struct Record {
        Tally tally = {};  ///< Of the running block.
        Lowered lowered = {};
        simulator::LaneMask warps_reached = 0, warps_split = 0;
        const simulator::Instruction* instruction = nullptr;
        std::vector<const simulator::Instruction*> calls = {};
        SectorSet* array = nullptr;  ///< Of its latest request.
        std::uint64_t last_sector = 0;
        TypicalRequest global_example = {}, shared_example = {};
        ByStratum<Tally> kept = {};
    };
    /// A branch whose lanes have not met again, as on a reconvergence stack.
    struct Split {
        std::uint32_t record;
        simulator::LaneMask lanes;
    };
    struct WarpState {
        simulator::LaneMask active = 0;
        std::uint32_t last_record = 0;
        std::uint64_t slots = 0;  ///< Since `active` changed.
        std::vector<Split> splits = {};
    };
    /// An instruction's index, with the outermost and the innermost call that led to it.
    using CalledInstruction = std::array<std::uint32_t, 3>;

    std::uint32_t record_in_call(const simulator::Event& event);
    void change_lanes(WarpState& warp, const simulator::Event& event);
    void count_global(Record& record, const simulator::Access& access);
    void count_shared(Record& record, const simulator::Access& access);
    static void count_local(Record& record, const simulator::Access& access);
    void forget_tallies();

    const SimulatedLaunch& simulated_;
    Footprint footprint_;
    std::vector<Record> records_;  ///< One for each instruction, and then those within calls.
    std::map<CalledInstruction, std::uint32_t> called_;
    std::vector<std::uint32_t> touched_;
    std::uint32_t current_ = 0;
    std::vector<WarpState> warps_;
    std::uint64_t block_stride_ = 0;  ///< In `warps_`. Zero unless blocks take turns.
    /// A direct-mapped cache of the sectors that the block has loaded: its share of a multiprocessor's L1.
    std::array<std::uint64_t, l1_sectors> l1_ = {};
    std::uint64_t l1_epoch_ = 0;
    std::uint64_t work_ = 0, work_before_block_ = 0, block_ = 0, polls_ = 0;
    bool is_block_stopped_ = false;
};

}  // namespace heddle::compute
