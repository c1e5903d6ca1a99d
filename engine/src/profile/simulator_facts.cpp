// Formats what the warp simulator found as text, for both the overlay and the terminal.
#include <fmt/core.h>
#include <heddle/inspector.h>
#include <heddle/kernel_profile.h>

#include <algorithm>
#include <array>

#include "core/text.h"

namespace heddle {
namespace {

std::string count_of(std::uint64_t count, const char* one, const char* many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

}  // namespace

KernelProfile::CheckOutcome KernelProfile::check_outcome() const {
    const std::vector<Examination> examined = examinations.result.value_or(std::vector<Examination>());
    const auto has_error = [](const Examination& each) { return std::ranges::any_of(each.defects, &Defect::is_error); };
    if (std::ranges::any_of(examined, has_error) ||
        (check.result && !std::ranges::all_of(*check.result, &Trial::passed)))
        return CheckOutcome::failed;
    if (examined.empty() && examinations.left_out.empty()) return CheckOutcome::none;
    // The notes of a comparison that was made say only what else might have been compared.
    const auto was_not_compared = [](const std::string& note) { return note.starts_with("the check: "); };
    return examinations.left_out.empty() && std::ranges::all_of(examined, &Examination::passed) &&
                   std::ranges::none_of(check.left_out, was_not_compared)
               ? CheckOutcome::passed
               : CheckOutcome::incomplete;
}

std::vector<Fact> facts(const WarpCounts& c) {
    std::vector<Fact> all{{"active lanes",
                           fmt::format("{:.1f} of 32, and {:.1f} with work to do", c.active_lanes(), c.working_lanes()),
                           "A warp runs one instruction at a time. With divergence some of its lanes sit idle, and in "
                           "a short `if` a predicate turns some off."}};
    if (c.global_requests > 0)
        all.push_back({"sectors a request",
                       fmt::format("{:.1f}, where coalesced would be {:.1f}", c.sectors_per_request(),
                                   c.ideal_sectors / c.global_requests),
                       "How many 32-byte sectors of global memory one warp's access touches."});
    if (c.shared_requests > 0)
        all.push_back(
            {"bank conflicts", fmt::format("{:.1f} a request", c.bank_conflicts() / c.shared_requests),
             "Extra passes through shared memory, which lanes need if they want different words of one bank."});
    if (c.atomic_requests > 0)
        all.push_back({"atomic contention", fmt::format("{:.1f} lanes on one address", c.atomic_contention()),
                       "Atomics on one address take turns."});
    if (c.local_bytes > 0)
        all.push_back({"local memory", size_text(c.local_bytes),
                       "An array that is indexed at run time lives in memory, and not in registers."});
    return all;
}

std::vector<Fact> facts(const Explanation& e) {
    std::vector<Fact> all{
        {"simulated",
         fmt::format("{} of {}{}", e.blocks_run, count_of(e.blocks, "block", "blocks"),
                     e.is_complete ? "" : ", so the totals are too low"),
         "Of one launch. The totals are scaled up to all its blocks."},
        {"bytes",
         fmt::format("{} requested; {} distinct read and {} written", size_text(e.total.requested_bytes),
                     size_text(e.distinct_read_bytes), size_text(e.distinct_written_bytes)),
         "Memory has to move the distinct bytes, in whole sectors. Caches can serve the rest."},
        {"operations",
         fmt::format("{:.3g}, with {:.3g} in doubles, among {:.3g} instructions", e.total.operations,
                     e.total.double_operations, e.total.thread_instructions),
         "Over all threads. A multiply-add is two operations."}};
    for (Fact& fact : facts(e.total)) all.push_back(std::move(fact));
    return all;
}

std::string summarise(const WarpCounts& c) {
    std::vector<std::string> parts;
    if (c.global_requests > 0) parts.push_back(fmt::format("{:.3g} sectors a request", c.sectors_per_request()));
    if (c.shared_requests > 0)
        parts.push_back(c.bank_conflicts() < 0.05 * c.shared_requests
                            ? "no bank conflict"
                            : fmt::format("{:.2g}-way bank conflict", c.wavefronts / c.ideal_wavefronts));
    if (c.atomic_contention() >= 1.5)
        parts.push_back(fmt::format("{:.0f} atomics on one address", c.atomic_contention()));
    if (c.warp_instructions > 0 && c.working_lanes() < 30)
        parts.push_back(fmt::format("{:.0f} of 32 lanes", c.working_lanes()));
    return core::join(parts, ", ");
}

std::string summarise(const Explanation& e) {
    if (!e.hot_spots.empty()) return fmt::format("{} at {}", e.hot_spots[0].label, to_string(e.hot_spots[0].place));
    const std::string counts = summarise(e.total);
    return counts.empty() ? "no hot spot" : "no hot spot; " + counts;
}

std::string to_string(const Examination& e) {
    const std::string launches = count_of(e.launches, "launch", "launches");
    if (e.blocks_run == e.blocks)
        return fmt::format("simulated all of {}, {}", launches, count_of(e.blocks, "block", "blocks"));
    return fmt::format("simulated {} of the {} of {}", e.blocks_run, count_of(e.blocks, "block", "blocks"), launches);
}

const char* to_string(KernelProfile::CheckOutcome outcome) {
    constexpr std::array names{"none", "passed", "incomplete", "failed"};
    return names.at(static_cast<std::size_t>(outcome));
}

const char* to_string(Defect::Kind kind) {
    constexpr std::array names{"race", "bad_access", "unset_shared_memory", "synchronisation", "fault", "nan"};
    return names.at(static_cast<std::size_t>(kind));
}

const char* to_string(HotSpot::Kind kind) {
    constexpr std::array names{"uncoalesced",       "bank_conflict", "divergence",
                               "atomic_contention", "local_memory",  "double_precision"};
    return names.at(static_cast<std::size_t>(kind));
}

}  // namespace heddle
