#pragma once

#include <heddle/options.h>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "frame/raster_memory.h"

namespace heddle::frame {

/// Decides by measuring whether GL or kernels draw one kind of points or triangles, and when to measure again.
class RasterChoice {
public:
    /// Draws that share of them, which may be none, by one path. Returns the milliseconds until that was done.
    using Trial = std::function<double(bool by_kernels, float share)>;

    struct Limits {
        std::uint64_t fewest;  ///< For kernels to be worth trying.
        /// A trial stalls its frame, so it draws a sample, and the time is scaled up. So is its noise.
        double min_sample, max_sample;
        unsigned first_look;  ///< The `review` of a new scene that first measures, counted from 1.
    };

    /// `kind` names these primitives in `memory`.
    RasterChoice(const Limits& limits, RasterMemory& memory, const char* kind)
        : limits_(limits), memory_(&memory), kind_(kind) {}

    /// Whether kernels are to draw a scene that has that many in all. For one that is new, it is what an earlier run
    /// measured, or else a guess.
    bool expect(std::uint64_t total, Size size);
    /// Once a frame. `count` and `frame_ms` are a recent frame's. With `needs_phase`, kernels cost one more.
    void review(std::uint64_t count, Size size, float frame_ms, bool needs_phase, const Trial& time_trial);

    RasterTimes times;  ///< The last measurement's estimates for them all.

private:
    enum class Next { measure, settle, watch };

    struct Measurement {
        double count;
        float share;
        unsigned trials = 0;
        /// By path, with none and with the sample.
        std::array<std::array<double, 2>, 2> best_ms{{{1e30, 1e30}, {1e30, 1e30}}};
    };

    void begin_measuring(std::uint64_t count);
    void run_next_trial(bool needs_phase, const Trial& time_trial);

    [[nodiscard]] std::string scene_name() const;
    [[nodiscard]] bool could_gain(std::uint64_t count) const;
    void choose();

    /// Where `times` are from: an earlier run that this one has yet to bear out, trials at this size, or neither.
    enum class Source { earlier_run, this_size, elsewhere };

    Limits limits_;
    Source source_ = Source::elsewhere;
    RasterMemory* memory_;
    const char* kind_;
    std::uint64_t total_ = 0;
    Size size_;
    bool by_kernels_ = false, has_few_ = false;
    unsigned frames_ = 0;  ///< Since the scene was new.
    unsigned next_look_ = 0;
    std::optional<Measurement> measuring_;
    Next next_ = Next::measure;
    float recent_ms_ = 0, settled_ms_ = 0;
};

}  // namespace heddle::frame
