#include "fields/plot.h"

#include <algorithm>
#include <limits>

namespace heddle::fields {

void Plot::extract(const Moment& moment) {
    const std::size_t bins = extremes_.size() / 2 / lanes();
    run("fields/colors.cu", "bin_curve", extremes_.size() / 2,
        kernels::CurveArgs{array(description.data), extremes_.out()});
    const std::vector<double> extremes = extremes_.read(0, extremes_.size());
    if ((moment.is_first && moment.simulates) || !is_history()) samples.clear();
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const std::size_t first = bin * count() / bins;
        Sample& sample =
            samples.emplace_back(Sample{is_history() ? moment.time : static_cast<double>(first) * look().spacing, {}});
        for (std::size_t lane = 0; lane < lanes(); ++lane)
            sample.lanes[lane] = {extremes[2 * (lane * bins + bin)], extremes[2 * (lane * bins + bin) + 1]};
    }
    // While paused, a history takes only a number that has changed.
    if (is_history() && !moment.simulates && samples.size() > 1 && samples.back().lanes == samples.end()[-2].lanes)
        samples.pop_back();
    if (samples.size() > max_history) samples.pop_front();
    double least = std::numeric_limits<double>::infinity(), greatest = -least;
    has_nan = false;
    for (const Sample& sample : samples) {
        for (const auto& [lowest, highest] : std::span(sample.lanes).first(lanes())) {
            least = std::min(least, lowest);
            greatest = std::max(greatest, highest);
            has_nan = has_nan || lowest > highest;
        }
    }
    set_range(least, greatest);
}

}  // namespace heddle::fields
