// The kernel profiler: roofline predictions, hardware counters, autotuning and correctness checks. docs/profiler.md is
// the manual.
#pragma once

#include <heddle/kernel_profile.h>
#include <heddle/timeline.h>

#include <memory>
#include <string_view>

namespace heddle {

namespace detail {
class EngineState;
struct ScopeState;
}  // namespace detail

/// A study works by kernel replay: it runs a launch on copies of its buffers just before the real one, so the
/// simulation is not affected. That frame takes longer.
enum class Study {
    counters,  ///< Reads the GPU's hardware counters.
    tune,      ///< Autotuning: times each variant and block size, then uses and stores the fastest.
    /// Looks for races and bad accesses in the warp simulator. It also compares each variant with the plain kernel, and
    /// CUDA with the CPU.
    check,
    /// Counts what each line costs a GPU, in the warp simulator. This one runs on another thread while frames go on.
    explain,
};

/// Ways of doing one job, which the overlay and the report show side by side.
struct Comparison {
    struct Side {
        std::string label;
        std::vector<std::string> timings;  ///< Names. The side's time is the sum of their medians.
    };

    std::string title;
    std::string text;
    std::vector<Side> sides;
};

/// Times the work that is queued on the engine's stream during its lifetime. See `Profiler::scope`.
class HEDDLE_API Scope {
public:
    explicit Scope(std::weak_ptr<detail::ScopeState> timed) : timed_(std::move(timed)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

private:
    std::weak_ptr<detail::ScopeState> timed_;
};

/// From `Engine::profiler`, and valid as long as the engine. Use it on the engine's thread, between frames, as from a
/// Layer. A kernel has the name of its Timing; an unknown name throws.
class HEDDLE_API Profiler {
public:
    explicit Profiler(detail::EngineState& engine) : engine_(engine) {}

    /// While off, only whole frames are timed.
    [[nodiscard]] bool enabled() const;
    void set_enabled(bool enabled);

    /// Measures the roofline's ceilings, which predictions need. It takes a moment and up to 1 GiB of device memory.
    const Ceilings& measure_ceilings();
    [[nodiscard]] const std::optional<Ceilings>& ceilings() const;

    /// The kernels that have run, in order of first use.
    [[nodiscard]] std::vector<KernelProfile> kernels() const;
    [[nodiscard]] KernelProfile kernel(std::string_view name) const;

    /// Asks for a study in the next frame that launches the kernel. With no name it is for every kernel, except that
    /// Heddle's own are explained only by name. A check goes on for `frames` such frames, and keeps the worst that it
    /// finds.
    void request(Study study, std::string_view kernel = {}, unsigned frames = 1);
    /// Drops every check, tuning and count that is still waiting for a launch.
    void cancel_studies();
    /// Waits for the explanations of launches that have been made.
    void await_explanations();
    /// Why the warp simulator cannot be used on this machine, with the remedy. Empty if it can.
    [[nodiscard]] const std::string& simulator_obstacle() const;

    /// Overrides any tuning, until it is called with `{}`. A launch that cannot take the block size keeps its own.
    void choose(std::string_view kernel, const Choice& choice);
    /// The same, for a kernel that may not be loaded yet: the engine loads some only when a frame first needs them.
    /// What such a kernel cannot take is ignored. To be told of that, call `choose` after the frame.
    void choose_ahead(std::string_view kernel, const Choice& choice);
    /// Forgets the kernel's times so far, as after a change of its input.
    void forget_times(std::string_view kernel);
    /// Removes what tuning stored for the kernel's current text on this device.
    void forget_tuning(std::string_view kernel);

    /// Keeps the last `frames` frames from now on; 0, as at first, records nothing.
    void record_timeline(std::size_t frames);
    [[nodiscard]] std::size_t timeline_capacity() const;
    /// Frames that the GPU has finished, oldest first.
    [[nodiscard]] const std::deque<TimelineFrame>& timeline() const;

    /// Times the program's own launches by the device's clock, as a Timing of that name. If a frame has several scopes
    /// of one name, only the middle one is timed: the Timing shows one scope, and the others cost nothing. It may be
    /// called in a callback.
    [[nodiscard]] Scope scope(std::string_view name, std::uint64_t items = 0);
    /// Adds a time that the program measured to this frame's Timing of that name. It may be called in a callback.
    void add_time(std::string_view name, float elapsed_ms);
    /// The comparison lasts until `Engine::clear_scene`.
    void add_comparison(Comparison comparison);
    [[nodiscard]] const std::vector<Comparison>& comparisons() const;
    /// None until each of the side's timings has a sample.
    [[nodiscard]] std::optional<float> median_ms(const Comparison::Side& side) const;

private:
    detail::EngineState& engine_;
};

}  // namespace heddle
