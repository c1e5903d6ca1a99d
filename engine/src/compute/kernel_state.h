#pragma once

#include <heddle/detail/annotations.h>

#include "compute/kernel_file.h"
#include "compute/kernel_variant.h"

namespace heddle::detail {

/// A loaded kernel, with its variants, its launch statistics and its profiler findings. It survives hot reloads.
struct KernelState {
    /// The launches of the last frame in which it ran.
    struct Launches {
        std::uint64_t frame = ~std::uint64_t{0};
        unsigned count = 0;
        std::uint64_t items = 0;
        compute::Work largest = {};
        std::uint64_t largest_before = 0;  ///< The items of the largest launch in the frame before that.
    };
    /// When and how its unguarded build was last timed. See UnguardedTimer.
    struct Sampling {
        std::uint64_t frame = ~std::uint64_t{0};
        unsigned samples = 0;
        core::Clock::time_point time = {};
        float cost_ms = 0;  ///< What that frame's measuring took.
        double ms = 0, items = 0;
        std::uint64_t tunables_revision = 0;
    };
    struct Running {
        const compute::KernelVariant& variant;
        unsigned block;
        KernelProfile::Chooser chooser;
    };

    /// Picks the variant and block size for `work`: the user's choice, or else the autotuner's, or else the default.
    [[nodiscard]] Running running(const compute::Work& work) const;
    [[nodiscard]] const compute::KernelVariant* find_variant(const std::string& variant_name) const;
    /// The same variant in the unguarded build, if there is one beside the guarded. Otherwise `variant` itself.
    [[nodiscard]] const compute::KernelVariant& unguarded(const compute::KernelVariant& variant) const;
    void note_launch(std::uint64_t frame, const compute::Work& work);
    /// Drops the times and costs so far. Call it when the code or the block size changes.
    void start_afresh(std::uint64_t frame);

    const void* owner;
    unsigned id;  ///< From 1.
    compute::KernelFile& file;
    std::string name;
    Timing& timing;
    bool on_gpu;

    std::vector<compute::KernelVariant> variants = {};  ///< Empty if a scene no longer has it.
    std::vector<compute::KernelVariant> unguarded_variants = {};
    bool may_fault = false;  ///< It is a live kernel, and not all that it does is guarded.
    /// Why its guards stopped a launch. While this is set the kernel is held: its launches are left out.
    std::optional<Diagnostic> stopped = {};
    Sampling sampling = {};
    /// The argument and offset of each Span among its parameters, once they have been looked for.
    std::optional<std::vector<std::pair<std::size_t, std::size_t>>> spans = {};
    Choice chosen = {}, tuned = {};
    Launches launches = {};
    std::uint64_t first_frame = 0, frames_run = 0;  ///< Since it started afresh.
    std::optional<Cost> cost = {};                  ///< The mean for one launched item.

    bool awaits_comparison = false;  ///< With the version before. See EditHistory.

    Finding<Counters> counters = {};
    Finding<Sweep> sweep = {};
    Finding<std::vector<Trial>> check = {};
    Finding<std::vector<Examination>> examinations = {};
    unsigned check_frames = 0, examined_launches = 0;
    std::string gpu_errors = {};  ///< NVRTC's, if it has refused the running text.

    Finding<Explanation> explanation = {};
    std::optional<Occupancy> h100_occupancy = {};
    compute::TunableValues explained_tunables = {};
    bool is_being_explained = false;
    unsigned generation = 0;  ///< How often it has started afresh.
};

}  // namespace heddle::detail

namespace heddle::compute {

using KernelState = detail::KernelState;

/// The address of each argument's value.
using Arguments = std::span<const void* const>;

/// The same in the form that `Function::launch` takes. `last`, if given, is the address of one extra argument.
using ArgumentAddresses = std::array<void*, detail::max_parameters + 1>;
ArgumentAddresses addresses_of(Arguments arguments, void* last = nullptr);

}  // namespace heddle::compute
