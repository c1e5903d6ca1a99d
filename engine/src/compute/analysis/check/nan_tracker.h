// Finds where arithmetic makes a NaN that reaches global memory. The NaN is followed from register to register, since
// the maths library makes and discards some, and an integer may have the same bits.
#pragma once

#include <cstdint>
#include <set>

#include "compute/analysis/check/code_facts.h"
#include "compute/analysis/check/per_block.h"
#include "compute/analysis/check/report.h"
#include "compute/analysis/check/taint.h"

namespace heddle::compute::check {

class NanTracker final : public simulator::Observer {
public:
    NanTracker(const CodeFacts& code, Report& report) : code_(code), report_(report) {}

    void on_block_start(std::uint64_t block) override { blocks_.start(block); }
    void on_block_end(std::uint64_t block) override { blocks_.end(block); }
    void on_instruction(const simulator::Event& event) override;
    void on_access(const simulator::Event& event, const simulator::Access& access) override;
    void on_shuffle(const simulator::Event& event, const simulator::Lanes& sources) override {
        blocks_[event.block].shuffle(event, code_[*event.instruction], sources);
    }
    [[nodiscard]] bool wants_non_finite() const override { return true; }
    void on_non_finite(const simulator::Event& event, simulator::LaneMask nans,
                       simulator::LaneMask infinities) override;

private:
    void load(Taint<>& taint, const simulator::Event& event, const simulator::Access& access) const;
    void store(Taint<>& taint, const simulator::Event& event, const simulator::Access& access);
    void report(const simulator::Event& event, Mark mark, std::uint64_t address);

    const CodeFacts& code_;
    Report& report_;
    PerBlock<Taint<>> blocks_;
    std::set<Site> reported_;
};

}  // namespace heddle::compute::check
