#include "compute/analysis/model.h"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <array>

#include "compute/module.h"
#include "compute/source/manifest.h"

namespace heddle::compute {
namespace {

using Bound = Prediction::Bound;

/// Shares of a ceiling. Above `near_ceiling`, that ceiling is the limit. Above `past`, the model is wrong.
constexpr double near_ceiling = 0.7, past = 1.15;

/// Returns the verdict and its remedy.
std::pair<std::string, std::string> verdict_of(const KernelProfile& kernel) {
    const Prediction& prediction = *kernel.prediction;
    const bool on_gpu = kernel.occupancy.has_value();
    const bool has_hot_spots = kernel.explanation.result && !kernel.explanation.result->hot_spots.empty();
    const double percent = 100 * prediction.share_of_ceiling;
    switch (prediction.bound) {
        case Bound::memory:
            return {fmt::format("memory-bound at {:.0f}% of the ceiling", percent),
                    "Only moving fewer bytes will make it much faster: use smaller types, or merge it with a kernel "
                    "that reads the same data."};
        case Bound::arithmetic:
            return {fmt::format("compute-bound at {:.0f}% of the ceiling", percent),
                    "Only doing fewer operations will make it much faster."};
        case Bound::cache:
            return {"faster than memory: its data is in the cache",
                    "With more data than the cache holds, expect the predicted time for each item."};
        case Bound::launch:
            return {"launch-bound",
                    "Starting it takes about as long as its work. Give each launch more to do, or merge it with "
                    "another."};
        case Bound::too_few_threads:
            return {"too few threads to fill the GPU",
                    "A GPU hides each thread's waiting behind other threads. Launch more items, or give each item "
                    "several threads."};
        case Bound::impossible:
            if (!kernel.has_cost)
                return {"faster than its counts allow",
                        "They are from one launch, and from code that the compiler may have shortened further."};
            return {"faster than its COST allows",
                    "The COST counts more than the kernel does, or the compiler has removed work whose result is "
                    "unused."};
        case Bound::latency:
            break;
    }
    const bool is_memory = prediction.memory_ms >= prediction.arithmetic_ms;
    return {fmt::format("at only {:.0f}% of the {} ceiling", percent, is_memory ? "memory" : "arithmetic"),
            !on_gpu         ? "The CPU's ceilings need every SIMD lane busy. Branches, calls such as sinf, atomics, "
                              "barriers and scattered accesses keep a loop scalar."
            : has_hot_spots ? ""
            : is_memory ? "Likely causes are scattered accesses, atomics on one address, and loads that wait for each "
                          "other."
                        : "The ceiling is for multiply-adds alone. Division, sinf, integer work and threads of a warp "
                          "that take different branches all cost more."};
}

/// A core runs about two billion of a GPU thread's instructions in a second, or more.
bool is_dominated_by_fibers(const KernelProfile& kernel) {
    if (kernel.timing->emulation != Timing::Emulation::fibers) return false;
    const std::optional<Explanation>& counted = kernel.explanation.result;
    if (!counted || !counted->is_complete) return !kernel.prediction || kernel.prediction->bound == Bound::latency;
    const double launches = static_cast<double>(kernel.timing->items()) / static_cast<double>(counted->items);
    const double working_ms = launches * counted->total.thread_instructions / 2e6 / omp_get_max_threads();
    return working_ms < kernel.timing->median_ms() / 2;
}

void advise_from_counters(KernelProfile& kernel) {
    const Counters& counters = *kernel.counters.result;
    if (counters.active_threads_per_warp.value_or(32) < 24)
        kernel.advice.push_back(
            fmt::format("Only {:.0f} of a warp's 32 threads are active on average: they take different branches, or "
                        "loop for different times.",
                        *counters.active_threads_per_warp));
    const double sectors = std::max(counters.sectors_per_load.value_or(0), counters.sectors_per_store.value_or(0));
    if (sectors > 18)
        kernel.advice.push_back(
            fmt::format("A warp's access touches {:.0f} sectors, where neighbouring floats take 4 and float4s 16. Have "
                        "neighbouring threads use neighbouring elements.",
                        sectors));
    if (!kernel.prediction || kernel.timing->items() == 0) return;
    const double declared =
        kernel.prediction->bytes * static_cast<double>(counters.items) / static_cast<double>(kernel.timing->items());
    if (declared > 4e6 && counters.dram_bytes.value_or(0) > 1.5 * declared)
        kernel.advice.push_back(
            fmt::format("It moves {:.1f} times the bytes that the model expects. Memory is fetched 32 bytes or more at "
                        "a time, used or not.",
                        *counters.dram_bytes / declared));
}

}  // namespace

Prediction predict(const Observed& observed, const Ceilings& ceilings) {
    const detail::Cost& cost = observed.cost;
    Prediction p{cost.items.value, cost.bytes.value, cost.operations.value, cost.double_operations.value};
    p.memory_ms = 1000 * p.bytes / ceilings.memory_bytes_per_second;
    p.arithmetic_ms = 1000 * (p.operations / ceilings.operations_per_second +
                              p.double_operations / ceilings.double_operations_per_second);
    p.launch_ms = observed.launches * ceilings.launch_ms;
    const double work_ms = std::max(p.memory_ms, p.arithmetic_ms);
    p.predicted_ms = p.launch_ms + work_ms;
    p.measured_ms = observed.measured_ms;
    p.share_of_ceiling = p.predicted_ms / std::max(p.measured_ms, 1e-6);

    const double in_cache_ms = std::max(1000 * p.bytes / ceilings.cache_bytes_per_second, p.arithmetic_ms);
    if (work_ms < p.launch_ms && p.share_of_ceiling >= 0.6)
        p.bound = Bound::launch;
    else if (p.share_of_ceiling > past)
        p.bound = in_cache_ms <= past * p.measured_ms ? Bound::cache : Bound::impossible;
    else if (p.share_of_ceiling >= near_ceiling)
        p.bound = p.memory_ms >= p.arithmetic_ms ? Bound::memory : Bound::arithmetic;
    else
        p.bound = observed.threads < observed.resident_threads / 2 ? Bound::too_few_threads : Bound::latency;
    return p;
}

Occupancy occupancy_on_h100(const LaunchShape& shape, unsigned registers) {
    constexpr unsigned multiprocessors = 132, max_warps = 64, max_blocks = 32, shared_bytes = 228 * 1024;
    const auto threads = static_cast<unsigned>(volume(shape.block)), warps = (threads + 31) / 32;
    // A warp takes its registers in units of 256, from one of four files of 16,384. The system takes 1 KiB of a block.
    const std::array blocks_by_limit{max_warps / warps, max_blocks, 16384 / ((registers + 7) / 8 * 256) * 4 / warps,
                                     shared_bytes / ((shape.shared_bytes + 127) / 128 * 128 + 1024)};
    const auto* const least = std::ranges::min_element(blocks_by_limit);
    const std::uint64_t all_blocks = std::uint64_t{std::max(*least, 1U)} * multiprocessors;
    return {.registers = registers,
            .shared_bytes = shape.shared_bytes,
            .theoretical = 1.0 * *least * warps / max_warps,
            .limit = static_cast<Occupancy::Limit>(least - blocks_by_limit.begin()),
            .resident_threads = all_blocks * threads,
            .waves = static_cast<double>(volume(shape.grid)) / static_cast<double>(all_blocks)};
}

void judge(KernelProfile& kernel) {
    const Finding<Explanation>& explanation = kernel.explanation;
    if (kernel.timing->emulation == Timing::Emulation::simulator) {
        kernel.verdict = "simulated, so its time says nothing of a GPU's";
    } else if (is_dominated_by_fibers(kernel)) {
        kernel.verdict = "its time on the CPU is dominated by emulation";
        kernel.advice.emplace_back(
            "At each barrier or warp operation, the CPU has to switch from one thread to the next. A GPU does that "
            "for nothing, so do not judge the kernel by this time.");
    } else if (kernel.prediction) {
        const auto [verdict, remedy] = verdict_of(kernel);
        kernel.verdict = verdict;
        if (!remedy.empty()) kernel.advice.push_back(remedy);
    } else if (kernel.has_cost ||
               (explanation.left_out.empty() && (!explanation.result || explanation.result->is_complete))) {
        kernel.verdict = "no prediction yet";
    } else {
        kernel.verdict = "the simulator could not count it, so there is no model";
        kernel.advice.push_back(
            fmt::format("After the kernel, say what one item needs: COST({}, .bytes = 32, .operations = 10);",
                        source::template_of(kernel.forms.at(0))));
    }
    if (kernel.timing->checked())
        kernel.advice.push_back("This time includes the guards, since " + kernel.timing->why_checked() + '.');
    const std::optional<Occupancy>& occupancy = kernel.occupancy ? kernel.occupancy : kernel.h100_occupancy;
    if (occupancy && occupancy->theoretical < 0.3)
        kernel.advice.push_back(
            fmt::format("Its occupancy is low: only {:.0f}% of {} warps can be resident, for want of {}.",
                        100 * occupancy->theoretical, kernel.occupancy ? "the GPU's" : "an H100's",
                        occupancy->limit == Occupancy::Limit::blocks ? "larger blocks" : to_string(occupancy->limit)));
    if (kernel.counters.result) advise_from_counters(kernel);
}

}  // namespace heddle::compute
