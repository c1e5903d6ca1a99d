// Turns the simulator's Faults into findings: bad accesses, deadlocks, traps and the like.
#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "compute/analysis/check/report.h"

namespace heddle::compute::check {

class Faults final : public simulator::Observer {
public:
    explicit Faults(Report& report) : report_(report) {}

    void on_fault(const simulator::Fault& fault) override;
    void on_block_end(std::uint64_t block) override;

private:
    Report& report_;
    std::set<std::pair<std::uint32_t, simulator::Fault::Kind>> seen_;
    std::vector<simulator::Fault> deadlocked_;  ///< A thread for each place at which some wait.
};

}  // namespace heddle::compute::check
