// Picks one of an instruction's requests to draw: the one whose cost is nearest to the mean, with most lanes.
#pragma once

#include <heddle/explanation.h>

#include <cmath>
#include <memory>
#include <optional>

#include "compute/simulator/observer.h"

namespace heddle::compute {

class TypicalRequest {
public:
    /// `size_bytes` is more than the access's own if the assembler widens it.
    void offer(const simulator::Access& access, unsigned size_bytes, double cost) {
        total_cost_ += cost;
        ++offers_;
        if (!chosen_)
            chosen_ = std::make_unique<WarpRequest>();
        else if (!is_better(access, cost))
            return;
        chosen_cost_ = cost;
        *chosen_ = {access.space == simulator::Space::shared, access.kind != simulator::Access::Kind::load, size_bytes,
                    access.lanes};
        for (const unsigned lane : simulator::EachLane{access.lanes})
            chosen_->addresses[lane] = (*access.addresses)[lane] / size_bytes * size_bytes;
    }

    [[nodiscard]] std::optional<WarpRequest> request() const {
        return chosen_ ? std::optional(*chosen_) : std::nullopt;
    }

private:
    [[nodiscard]] bool is_better(const simulator::Access& access, double cost) const {
        if (cost == chosen_cost_) return simulator::count_lanes(access.lanes) > simulator::count_lanes(chosen_->lanes);
        const double mean = total_cost_ / offers_;
        return std::abs(cost - mean) < std::abs(chosen_cost_ - mean);
    }

    std::unique_ptr<WarpRequest> chosen_;  ///< Most instructions have none.
    double chosen_cost_ = 0, total_cost_ = 0, offers_ = 0;
};

}  // namespace heddle::compute
