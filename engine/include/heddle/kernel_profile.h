// The profiler's results for one kernel: its launch configuration, occupancy, roofline prediction and studies.
#pragma once

#include <heddle/defect.h>
#include <heddle/explanation.h>
#include <heddle/kernel_handle.h>
#include <heddle/profile.h>

#include <vector>

namespace heddle {

/// The roofs of the roofline model: the peak rates that simple kernels reach. A multiply-add is two operations.
struct Ceilings {
    double memory_bytes_per_second = 0;
    double cache_bytes_per_second = 0;  ///< For data that stays in the last level of cache.
    double operations_per_second = 0;
    double double_operations_per_second = 0;
    double launch_ms = 0;  ///< Launch overhead: a kernel that starts and waits once for memory.
    std::size_t cache_bytes = 0;
};

/// The resources that a launch uses, and the theoretical occupancy that they allow.
struct Occupancy {
    enum class Limit { threads, blocks, registers, shared_memory };

    unsigned registers = 0;     ///< For each thread.
    unsigned shared_bytes = 0;  ///< For each block, static and dynamic.
    unsigned local_bytes = 0;   ///< For each thread: spilled registers, and arrays indexed at run time.
    double theoretical = 0;     ///< The share of a multiprocessor's warps that can be resident, from 0 to 1.
    Limit limit = Limit::threads;
    std::uint64_t resident_threads = 0;  ///< How many threads the whole GPU holds at once.
    double waves = 0;                    ///< How many times the launch fills the GPU.
};

/// The roofline model's prediction, from a kernel's COST or else from its Explanation. Totals and times cover all its
/// launches in a frame.
struct Prediction {
    enum class Bound {
        memory,
        cache,
        arithmetic,
        launch,
        too_few_threads,
        latency,     ///< Far below both ceilings, despite having enough threads.
        impossible,  ///< Faster than its counts allow.
    };

    double items = 0, bytes = 0, operations = 0, double_operations = 0;
    double memory_ms = 0, arithmetic_ms = 0, launch_ms = 0;
    double predicted_ms = 0;  ///< `launch_ms` plus the larger of `memory_ms` and `arithmetic_ms`.
    double measured_ms = 0;   ///< The median.
    Bound bound = Bound::memory;
    double share_of_ceiling = 0;  ///< Predicted over measured.
};

/// Hardware counters of one launch, replayed with cold caches. Rates and occupancy are from 0 to 1. A counter that the
/// GPU lacks is empty.
struct Counters {
    std::uint64_t items = 0;
    std::optional<double> elapsed_ms;
    std::optional<double> dram_bytes;
    std::optional<double> l1_hit_rate, l2_hit_rate;
    std::optional<double> achieved_occupancy;
    std::optional<double> active_threads_per_warp;
    std::optional<double> sectors_per_load, sectors_per_store;  ///< For each request of a warp; empty if none.
};

/// Which variant of a kernel runs, and with what block size.
struct Choice {
    std::string variant = {};  ///< A VARIANT's name or the kernel's own. Empty leaves it to the engine.
    unsigned block = 0;        ///< Threads. 0 leaves it to the engine.
    bool operator==(const Choice&) const = default;
};

/// The autotuner's measurements for one launch: a time for each variant and block size.
struct Sweep {
    struct Point {
        Choice choice;  ///< Its block is 0 if the block could not be varied.
        double median_ms;
    };

    std::uint64_t items = 0;
    std::vector<Point> points;  ///< By variant, then by block size.
    Point untuned{}, winner{};
};

/// How one buffer differs between two runs of a launch.
struct Difference {
    struct Place {
        std::size_t index;
        std::string field;
        double value, expected;
    };

    std::string buffer;
    bool unordered = false;
    std::size_t compared = 0;     ///< Elements.
    std::size_t differing = 0;    ///< Elements that are past the tolerance.
    double largest_error = 0;     ///< Absolute. Infinite where only one of two values is finite.
    double largest_relative = 0;  ///< Relative, in the same sense as the tolerance.
    std::optional<Place> first = {};
    bool passed = true;
};

/// The comparison of one variant or backend with the plain kernel, on the same input.
struct Trial {
    std::string subject, reference;
    std::vector<Difference> buffers = {};  ///< Those that either run changed.
    std::string problem = {};              ///< A bad index, a missed barrier or a fault.

    [[nodiscard]] bool passed() const {
        for (const Difference& buffer : buffers) {
            if (!buffer.passed) return false;
        }
        return problem.empty();
    }
};

/// The outcome of a study. `result` is empty if nothing could be done.
template <class Result>
struct Finding {
    bool pending = false;  ///< It waits for the kernel's next launch.
    std::optional<Result> result = {};
    std::vector<std::string> left_out = {};  ///< Each message says what was skipped, and why.
};

struct KernelProfile {
    enum class Chooser { engine, tuning, user };
    enum class CheckOutcome {
        none,  ///< No check has been made.
        passed,
        incomplete,  ///< Nothing is known to be wrong, but the simulator could not examine all its forms.
        failed,
    };

    [[nodiscard]] HEDDLE_API CheckOutcome check_outcome() const;

    const Timing* timing = nullptr;  ///< It also holds the kernel's name. Never null.
    SourceLine place;
    bool is_engines = false;         ///< It is one of Heddle's own kernels.
    std::vector<std::string> forms;  ///< The plain kernel, then its variants.
    std::string running;             ///< The one of `forms` that is in use.
    Chooser chosen_by = Chooser::engine;
    unsigned launches = 0;                    ///< In the last frame in which it ran.
    LaunchShape shape;                        ///< The shape of the largest of those launches.
    std::vector<unsigned> block_sizes;        ///< The sizes that `running` accepts. Empty if its block is fixed.
    std::optional<Occupancy> occupancy;       ///< None on the CPU.
    std::optional<Occupancy> h100_occupancy;  ///< On the CPU, once it has been explained: what an H100 would give.
    bool has_cost = false;
    /// It needs the ceilings, and a COST or an explanation.
    std::optional<Prediction> prediction;
    std::string verdict;  ///< A line, as in "memory-bound at 92% of the ceiling".
    std::vector<std::string> advice;

    Finding<Counters> counters;
    Finding<Sweep> sweep;
    Finding<std::vector<Trial>> check;
    Finding<std::vector<Examination>> examinations;  ///< The check's other half, in the simulator.
    std::string gpu_errors;  ///< On the CPU, if a study has found that no GPU would build its file: NVRTC's errors.
    Finding<Explanation> explanation;
    bool is_explanation_stale = false;  ///< A tunable of its file has changed since.
};

/// One figure as text, with its label and an explanation for a tooltip.
struct Fact {
    const char* label;
    std::string value;
    const char* meaning;
};

HEDDLE_API std::vector<Fact> launch_facts(const KernelProfile& kernel);
HEDDLE_API std::vector<Fact> facts(const Ceilings& ceilings);
HEDDLE_API std::vector<Fact> facts(const Prediction& prediction);
HEDDLE_API std::vector<Fact> facts(const Counters& counters);
HEDDLE_API std::vector<Fact> facts(const Explanation& explanation);
HEDDLE_API std::vector<Fact> facts(const WarpCounts& counts);

HEDDLE_API const char* to_string(Occupancy::Limit limit);
HEDDLE_API const char* to_string(Prediction::Bound bound);
HEDDLE_API const char* to_string(KernelProfile::Chooser chooser);
HEDDLE_API const char* to_string(KernelProfile::CheckOutcome outcome);
HEDDLE_API const char* to_string(Defect::Kind kind);
HEDDLE_API const char* to_string(HotSpot::Kind kind);
/// A few words for what the counts show, as in "4.0 sectors a request, 16 of 32 lanes".
HEDDLE_API std::string summarise(const WarpCounts& counts);
/// Its worst hot spot, or else the same for its totals.
HEDDLE_API std::string summarise(const Explanation& explanation);
/// Each returns one sentence. An Examination's says what was covered.
HEDDLE_API std::string to_string(const Examination& examination);
HEDDLE_API std::string to_string(const Difference& difference);
HEDDLE_API std::string to_string(const Sweep& sweep);

}  // namespace heddle
