#pragma once

#include <deque>

#include "fields/drawing.h"

namespace heddle::fields {

/// A line chart of an array against its index, or of one element against time. It only gathers the numbers:
/// frame/annotations.cpp draws them.
class Plot final : public Drawing {
public:
    /// The least and the greatest finite value of each lane in one bin. If there is none, the least is the larger.
    struct Sample {
        double x;
        std::array<std::pair<double, double>, 3> lanes;
    };

    Plot(Services services, Description described) : Drawing(services, std::move(described)) {}

    void extract(const Moment& moment) override;
    [[nodiscard]] bool has_color_map() const override { return false; }
    [[nodiscard]] bool is_history() const { return count() == 1; }
    [[nodiscard]] unsigned lanes() const { return description.data.numbers.lanes; }

    std::deque<Sample> samples;
    float4 place = {};  ///< Left, top, width and height in the picture.

private:
    static constexpr std::size_t max_bins = 1024, max_history = 1200;

    [[nodiscard]] std::size_t count() const { return std::size_t{shape().x} * shape().y * shape().z; }

    interop::Pool<double> extremes_ =
        pool<double>("curve", interop::Role::compute, std::size_t{2} * lanes() * std::min(count(), max_bins));
};

}  // namespace heddle::fields
