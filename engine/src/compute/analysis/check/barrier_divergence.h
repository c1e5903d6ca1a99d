// Finds `__syncthreads()` in divergent code: threads that wait at different ones, or that go round one while others
// wait at it. A GPU may let either pass, but CUDA promises nothing. A thread that simply returns is allowed.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "compute/analysis/check/code_facts.h"
#include "compute/analysis/check/per_block.h"
#include "compute/analysis/check/report.h"

namespace heddle::compute::check {

class BarrierDivergence final : public simulator::Observer {
public:
    BarrierDivergence(const CodeFacts& code, Report& report) : code_(code), report_(report) {}

    void on_block_start(std::uint64_t block) override { blocks_.start(block); }
    void on_block_end(std::uint64_t block) override { blocks_.end(block); }
    void on_branch(const simulator::Event& event, simulator::LaneMask taken) override;
    void on_arrival(const simulator::Event& event, const simulator::Arrival& arrival) override;
    void on_barrier(std::uint64_t block, std::uint32_t barrier, std::span<const simulator::LaneMask> arrived) override;

private:
    struct Waiter {
        Site site;
        std::uint32_t thread;
    };
    /// Since its last barrier.
    struct Block {
        std::optional<Waiter> first;
        std::map<Site, std::array<simulator::LaneMask, 32>> jumped;  ///< Over a barrier, for each branch and warp.
    };

    void report(std::uint64_t block, Waiter waiter, Waiter other, bool other_waits);

    const CodeFacts& code_;
    Report& report_;
    PerBlock<Block> blocks_;
    bool has_reported_ = false;
};

}  // namespace heddle::compute::check
