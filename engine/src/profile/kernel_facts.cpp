// Formats a kernel's profile as text, for both the overlay and the terminal.
#include <fmt/core.h>
#include <heddle/inspector.h>
#include <heddle/kernel_profile.h>

#include <algorithm>

#include "core/text.h"

namespace heddle {
namespace {

std::string percent(double share) {
    return fmt::format("{:.0f}%", 100 * share);
}

std::string milliseconds(double ms) {
    return fmt::format("{:.{}f} ms", ms, ms < 0.1 ? 4 : 3);
}

std::string rate(double per_second, const char* unit) {
    return fmt::format("{:.{}f} G{}/s", per_second / 1e9, per_second < 1e11 ? 1 : 0, unit);
}

std::string spell(Dim3 d) {
    return std::to_string(d.x) + (d.y > 1 || d.z > 1 ? fmt::format("x{}", d.y) : "") +
           (d.z > 1 ? fmt::format("x{}", d.z) : "");
}

std::string spell(const Sweep::Point& point) {
    return point.choice.variant + (point.choice.block != 0 ? fmt::format(" in blocks of {}", point.choice.block) : "") +
           ", at " + milliseconds(point.median_ms);
}

}  // namespace

std::vector<Fact> launch_facts(const KernelProfile& kernel) {
    std::vector<Fact> all{
        {"launches", fmt::format("{} a frame, {} items", kernel.launches, kernel.timing->items()),
         "Times and totals are of all its launches in a frame. The shape is of the largest."},
        {"shape",
         fmt::format("{} block{} of {}", spell(kernel.shape.grid), spell(kernel.shape.grid) == "1" ? "" : "s",
                     spell(kernel.shape.block)),
         kernel.occupancy
             ? "Unless the launch or tuning sets it, a block has at most 256 threads. For a kernel that uses only "
               "`items`, CUDA's occupancy calculator picks the size."
             : "On the CPU, blocks are shared among the cores. A kernel that uses `items` has one for each."}};
    if (const std::optional<Occupancy>& o = kernel.h100_occupancy)
        all.push_back({"occupancy on an H100",
                       fmt::format("{}, limited by {}; {} registers a thread", percent(o->theoretical),
                                   to_string(o->limit), o->registers),
                       "The share of a multiprocessor's warps that could be resident. About half is usually enough."});
    if (!kernel.occupancy) return all;
    const Occupancy& o = *kernel.occupancy;
    all.insert(all.end(),
               {{"registers", fmt::format("{} a thread", o.registers),
                 "A multiprocessor's registers are divided among its threads, so more for each means fewer threads."},
                {"shared memory", fmt::format("{} bytes a block", o.shared_bytes),
                 "Divided among the blocks on a multiprocessor in the same way."},
                {"spills and stack", fmt::format("{} bytes a thread", o.local_bytes),
                 "Values that did not fit in registers, and arrays that are indexed at run time. Both live in slow "
                 "memory. sinf and cosf reserve about 32 bytes that only huge angles use."},
                {"occupancy", fmt::format("{}, limited by {}", percent(o.theoretical), to_string(o.limit)),
                 "The share of a multiprocessor's warps that can be resident. While one waits for memory another runs, "
                 "so about half is usually enough."},
                {"waves", fmt::format("{:.2f} of {} resident threads", o.waves, o.resident_threads),
                 "How many times the launch fills the GPU. Below one, part of it is idle throughout."}});
    return all;
}

std::vector<Fact> facts(const Ceilings& ceilings) {
    return {
        {"memory", rate(ceilings.memory_bytes_per_second, "B"),
         "The better of a copy and an update in place, counting bytes read and written."},
        {"cache", rate(ceilings.cache_bytes_per_second, "B"), "An update in place of data that stays in the cache."},
        {"floats", rate(ceilings.operations_per_second, " operations"),
         "Independent multiply-adds, each of which counts as two."},
        {"doubles", rate(ceilings.double_operations_per_second, " operations"), "The same in double precision."},
        {"launch", milliseconds(ceilings.launch_ms),
         "The time of a kernel that starts and waits once for memory. Every kernel's time includes that."}};
}

std::vector<Fact> facts(const Prediction& p) {
    const double seconds = std::max(p.measured_ms, 1e-6) / 1000;
    return {
        {"measured", milliseconds(p.measured_ms), "The median of recent frames."},
        {"predicted", milliseconds(p.predicted_ms),
         "Launching, plus the longer of moving the bytes and doing the operations, each at the ceiling."},
        {"  to launch", milliseconds(p.launch_ms), "The time of the smallest useful kernel, for each launch."},
        {"  for memory",
         fmt::format("{}; {} done at {}", milliseconds(p.memory_ms), size_text(p.bytes), rate(p.bytes / seconds, "B")),
         "The distinct bytes that it touches, or that its COST declares, and the rate that it reached."},
        {"  for arithmetic",
         fmt::format("{}; done at {}", milliseconds(p.arithmetic_ms),
                     rate((p.operations + p.double_operations) / seconds, " operations")),
         "The operations that were counted, or that its COST declares, and the rate that it reached."}};
}

std::vector<Fact> facts(const Counters& c) {
    const auto part = [](const char* before, std::optional<double> value, const auto& spell_value) {
        return value ? before + spell_value(*value) : std::string();
    };
    const auto both = [](const std::string& a, const std::string& b) {
        return a + (a.empty() || b.empty() ? "" : ", ") + b;
    };
    const auto tenths = [](double value) { return fmt::format("{:.1f}", value); };
    const auto time = [&](double ms) { return fmt::format("{} for {} items", milliseconds(ms), c.items); };
    const auto traffic = [&](double bytes) {
        return both(size_text(bytes),
                    part("at ", c.elapsed_ms, [&](double ms) { return rate(bytes / ms * 1000, "B"); }));
    };
    std::vector<Fact> all{
        {"time", part("", c.elapsed_ms, time), "Of one launch by the GPU's own clock, from cold caches."},
        {"DRAM traffic", part("", c.dram_bytes, traffic),
         "What really crossed to and from memory. Writes that are still in the cache at the end are not counted."},
        {"cache hits", both(part("L1 ", c.l1_hit_rate, percent), part("L2 ", c.l2_hit_rate, percent)),
         "The share of 32-byte sectors that were found in each level. Writes count as hits in L2."},
        {"achieved occupancy", part("", c.achieved_occupancy, percent),
         "The share of warps that were resident on average. It is below the theoretical one if blocks are few or "
         "uneven."},
        {"threads in a warp",
         part("", c.active_threads_per_warp, [&](double count) { return tenths(count) + " of 32 active"; }),
         "A warp runs one instruction at a time. Threads on the other side of a branch sit idle."},
        {"sectors a request",
         both(part("loads ", c.sectors_per_load, tenths), part("stores ", c.sectors_per_store, tenths)),
         "How many 32-byte sectors one warp's access touches: 4 for neighbouring floats, 16 for float4s, and 32 if "
         "each thread has its own."}};
    std::erase_if(all, [](const Fact& fact) { return fact.value.empty(); });
    return all;
}

const char* to_string(Occupancy::Limit limit) {
    constexpr std::array names{"thread slots", "block slots", "registers", "shared memory"};
    return names.at(static_cast<std::size_t>(limit));
}

const char* to_string(Prediction::Bound bound) {
    constexpr std::array names{"memory", "cache", "arithmetic", "launch", "too_few_threads", "latency", "impossible"};
    return names.at(static_cast<std::size_t>(bound));
}

const char* to_string(KernelProfile::Chooser chooser) {
    constexpr std::array names{"engine", "tuning", "user"};
    return names.at(static_cast<std::size_t>(chooser));
}

std::string to_string(const Difference& d) {
    const std::string elements =
        fmt::format("{} element{}{}", d.compared, d.compared == 1 ? "" : "s", d.unordered ? ", as a set" : "");
    if (d.largest_error == 0) return fmt::format("{}: the same in {}", d.buffer, elements);
    const std::string largest =
        fmt::format("the largest error is {:.3g} ({:.2g} relative)", d.largest_error, d.largest_relative);
    if (!d.first) return fmt::format("{}: agrees in {}; {}", d.buffer, elements, largest);
    const Difference::Place& first = *d.first;
    return fmt::format("{}: differs in {} of {}{}; {}. The first is [{}]{}{} = {:.10g}, not {:.10g}", d.buffer,
                       d.differing, elements, d.passed ? ", which its COMPARE allows" : "", largest, first.index,
                       first.field.empty() || first.field[0] == '[' ? "" : ".", first.field, first.value,
                       first.expected);
}

std::string to_string(const Sweep& sweep) {
    if (sweep.points.size() == 1) return "There is nothing to choose: only " + spell(sweep.winner);
    if (sweep.winner.choice == sweep.untuned.choice)
        return fmt::format("None of {} ways clearly beats the usual one, {}", sweep.points.size(), spell(sweep.winner));
    return fmt::format("The fastest of {} ways is {}. The usual one is {}", sweep.points.size(), spell(sweep.winner),
                       spell(sweep.untuned));
}

}  // namespace heddle
