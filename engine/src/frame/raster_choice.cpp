#include "frame/raster_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "render/targets.h"

namespace heddle::frame {

constexpr double usual_share = 1.0 / 32;
/// By then a scene has usually filled in, and the mean frame time has followed any change.
constexpr unsigned settling_frames = 60;
/// Until the first trial, kernels draw a scene of at least this many primitives, since GL could take seconds over it.
constexpr std::uint64_t very_many = 1U << 22U;

/// Once the times are known, a sample is cut to take about this long by the slower path.
constexpr double trial_budget_ms = 2;

void RasterChoice::begin_measuring(std::uint64_t count) {
    const auto all = static_cast<double>(count), slower_ms = std::max(times.gl_ms, times.kernels_ms);
    double sample = std::clamp(all * usual_share, limits_.min_sample, limits_.max_sample);
    if (slower_ms > 0) sample = std::clamp(times.count * trial_budget_ms / slower_ms, sample / 8, sample);
    measuring_ = Measurement{all, static_cast<float>(std::min(sample / all, 1.0))};
}

// A scene is known by its exact total, and by its picture's rough size.
std::string RasterChoice::scene_name() const {
    return fmt::format("{} {}, 2^{} pixels", total_, kind_, std::bit_width(render::pixels_in(size_)));
}

// The other path cannot win if it alone would take longer than the whole frame does.
bool RasterChoice::could_gain(std::uint64_t count) const {
    return (by_kernels_ ? times.gl_ms : times.kernels_ms) * static_cast<double>(count) <= recent_ms_ * times.count;
}

// The margin keeps noise from switching between paths that are about as fast.
void RasterChoice::choose() {
    by_kernels_ = by_kernels_ ? times.kernels_ms < 1.15 * times.gl_ms : 1.15 * times.kernels_ms < times.gl_ms;
}

// Three rounds of four trials. The first round also allocates, and builds shaders.
void RasterChoice::run_next_trial(bool needs_phase, const Trial& time_trial) {
    auto& [count, share, trials, best] = *measuring_;
    const unsigned path = trials / 2 % 2, draws = 1 - trials % 2;
    best[path][draws] = std::min(best[path][draws], time_trial(path == 1, draws == 1 ? share : 0));
    if (++trials < 12) return;

    const auto [idle_gl, by_gl] = best[0];
    const auto [idle_kernels, by_kernels] = best[1];
    // Each trial has a phase, which a real frame has in any case unless the kernels need one of their own. Either path
    // may have further fixed costs: kernels have passes that merge their pixels, and GL may need a late phase.
    times = {
        count, std::max(by_gl - idle_gl, 0.0) / share + std::max(idle_gl - idle_kernels, 0.0),
        std::max(by_kernels - idle_kernels, 0.0) / share + std::max(idle_kernels - (needs_phase ? 0 : idle_gl), 0.0)};
    source_ = Source::this_size;
    choose();
    measuring_.reset();
    next_ = frames_ == limits_.first_look ? Next::measure : Next::settle;
    next_look_ = frames_ + settling_frames;
}

bool RasterChoice::expect(std::uint64_t total, Size size) {
    if (total > 2 * total_ || 2 * total < total_) {
        *this = RasterChoice(limits_, *memory_, kind_);
        total_ = total;
        size_ = size;
        by_kernels_ = total >= very_many;
        next_look_ = limits_.first_look;
        if (const std::optional<RasterTimes> known = memory_->recall(scene_name())) {
            times = *known;
            source_ = Source::earlier_run;
            choose();
            next_ = Next::settle;
            next_look_ += settling_frames;
        }
    }
    return by_kernels_ && !has_few_;
}

void RasterChoice::review(std::uint64_t count, Size size, float frame_ms, bool needs_phase, const Trial& time_trial) {
    ++frames_;
    recent_ms_ += (frame_ms - recent_ms_) / 8;
    if (size != size_) {
        size_ = size;
        if (source_ == Source::this_size) source_ = Source::elsewhere;
        measuring_.reset();
        next_ = Next::measure;
        next_look_ = frames_ + 8;  // A window that is being dragged is left until it rests.
    }
    if (frames_ >= limits_.first_look) has_few_ = count < limits_.fewest;
    if (has_few_) measuring_.reset();
    if (measuring_) return run_next_trial(needs_phase, time_trial);
    if (frames_ < next_look_ || has_few_) return;
    if (next_ == Next::settle) {
        // Another scene may have the same total. Frames as quick as they were leave nothing to gain.
        const bool is_doubted = source_ == Source::earlier_run && recent_ms_ > 1.25 * times.frame_ms;
        if (source_ == Source::earlier_run && !is_doubted) source_ = Source::elsewhere;
        next_ = is_doubted ? Next::measure : Next::watch;
        settled_ms_ = recent_ms_;
        times.frame_ms = recent_ms_;
        if (source_ == Source::this_size) memory_->keep(scene_name(), times);
    }
    // The view has changed much if the frame's time has.
    if (next_ == Next::watch && recent_ms_ <= 1.6F * settled_ms_ && 1.6F * recent_ms_ >= settled_ms_) return;
    if (source_ != Source::earlier_run && !could_gain(count)) {
        next_ = Next::settle;
        return;
    }
    begin_measuring(count);
    // A new scene's guess may be far off, so it is put right at once. Later, a frame has at most one trial.
    while (measuring_ && frames_ == limits_.first_look) run_next_trial(needs_phase, time_trial);
}

}  // namespace heddle::frame
