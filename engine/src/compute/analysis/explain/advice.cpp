#include "compute/analysis/explain/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>

#include "compute/analysis/explain/requests.h"

namespace heddle::compute {
namespace {

struct Words {
    std::string label, cause, cure;
};

/// As in "32" or "3.4".
std::string figure(double value) {
    return fmt::format("{:g}", value < 10 ? std::round(value * 10) / 10 : std::round(value));
}

std::string name_of(const WarpRequest& request) {
    return !request.array.empty() ? '`' + request.array + '`' : request.is_shared ? "shared memory" : "global memory";
}

/// The distance between neighbouring lanes' addresses, if most have the same one.
std::optional<std::int64_t> stride_of(const WarpRequest& request) {
    std::map<std::int64_t, unsigned> strides;
    const simulator::LaneMask pairs = request.lanes & request.lanes >> 1U;
    for (const unsigned lane : simulator::EachLane{pairs})
        ++strides[std::abs(static_cast<std::int64_t>(request.addresses[lane + 1] - request.addresses[lane]))];
    for (const auto& [stride, count] : strides) {
        if (stride > 0 && 4 * count >= 3 * simulator::count_lanes(pairs)) return stride;
    }
    return std::nullopt;
}

Words uncoalesced(const Site& site, const WarpRequest& request) {
    const Tally& tally = site.tally;
    const double requests = tally[Count::global_requests];
    const double sectors = tally[Count::sectors] - tally[Count::atomic_repeats];
    const std::optional<std::int64_t> stride = stride_of(request);
    Words words;
    words.label = fmt::format("not coalesced: {} sectors a request", figure(sectors / requests));
    words.cause = fmt::format(
        "Neighbouring threads {} {} {}, so the access is not coalesced: a warp's request touches {} sectors of 32 "
        "bytes, where {} would hold its data.",
        request.is_write ? "write" : "read", name_of(request),
        stride ? fmt::format("{} bytes apart", *stride) : "at scattered places", figure(sectors / requests),
        figure(tally[Count::ideal_sectors] / requests));
    if (site.unused_sectors > 0.25 * site.memory_sectors) {
        words.cause += fmt::format(" At least {:.0f}% of the bytes that memory moves for it are never used.",
                                   std::floor(100 * site.unused_sectors / site.memory_sectors));
    } else if (tally[Count::l2_sectors] < 0.5 * sectors) {
        words.cause += fmt::format(
            " L1 serves {:.0f}% of them, since nearby loads use the same sectors, so the cost is L1's time and not "
            "memory's.",
            std::floor(100 * (1 - tally[Count::l2_sectors] / sectors)));
    }

    // A struct is the buffer's element, or else a stride that is too short for a row.
    const auto element = static_cast<std::int64_t>(site.element_bytes);
    if (!stride) {
        words.cure =
            "Sort or group the work so that neighbouring threads use neighbouring elements. If it is a table, compute "
            "the value instead, or make the table small enough for shared memory.";
    } else if (*stride == element || *stride <= sector_bytes) {
        words.cure =
            "Use a struct of arrays in place of this array of structs, so that each field is contiguous. If all the "
            "fields are used, declare the struct `alignas(16)` and copy it whole, which moves 16 bytes at a time.";
    } else {
        words.cure =
            "Let `threadIdx.x` step through neighbouring elements, along a row and not down a column. If the pattern "
            "is needed, as in a transpose, pass a tile through shared memory.";
    }
    return words;
}

Words bank_conflict(const Site& site, const WarpRequest& request) {
    const Tally& tally = site.tally;
    const double wavefronts = tally[Count::wavefronts] - tally[Count::atomic_wavefronts];
    const double requests = tally[Count::shared_requests];
    const std::optional<std::int64_t> stride = stride_of(request);
    // An odd stride reaches every bank, so it cannot be the cause.
    const bool is_strided = stride && *stride % (std::int64_t{2} * std::max(request.size_bytes, bank_bytes)) == 0;
    return {fmt::format("{}-way bank conflict", figure(wavefronts / tally[Count::ideal_wavefronts])),
            fmt::format("Threads of a warp {} different words of {} that are in the same bank{}. These bank conflicts "
                        "make a request take {} passes, where {} would do.",
                        request.is_write ? "write" : "read", name_of(request),
                        is_strided ? fmt::format(", since neighbours are {} bytes apart and the 32 banks repeat every "
                                                 "128",
                                                 *stride)
                                   : "",
                        figure(wavefronts / requests), figure(tally[Count::ideal_wavefronts] / requests)),
            is_strided && *stride >= 64
                ? "Pad each row by one element, as in `tile[32][33]`, so that a column is spread over all the banks."
                : "Index it so that neighbouring threads use neighbouring words, or pad it so that a warp's words fall "
                  "in different banks."};
}

Words divergence(const Site& site) {
    const Tally& tally = site.tally;
    return {
        fmt::format("divergence in {:.0f}% of warps", 100 * tally[Count::warps_split] / tally[Count::warps_reached]),
        fmt::format("Threads of one warp go different ways here, or loop for different times. A warp runs one "
                    "way at a time, so this divergence leaves lanes idle: {} of 32 work, on average, until they "
                    "meet again.",
                    figure(tally[Count::split_lanes] / tally[Count::split_slots])),
        "Give the 32 threads of a warp the same way to go: sort or compact the items by their case, or branch on "
        "something that a whole warp shares."};
}

Words atomic_contention(const Site& site, const WarpRequest& request) {
    const std::string turns = figure(site.tally[Count::atomic_turns] / site.tally[Count::atomic_requests]);
    return {fmt::format("atomic contention: {} lanes on one address", turns),
            fmt::format("{} threads of a warp update the same element of {}, on average. Atomics on one address take "
                        "turns, so this contention makes them serial.",
                        turns, name_of(request)),
            request.is_shared
                ? "Combine the values first, in a register or across the warp with `__shfl_down_sync`, and let one "
                  "thread do the atomic."
                : "Combine the values first, in a register, across the warp or in shared memory, and do one atomic "
                  "for each warp or block."};
}

Words local_memory(const Site& site) {
    return {"array in local memory",
            fmt::format("Registers cannot be indexed at run time, so a thread's array is in local memory, which is as "
                        "slow as global memory. Each access here touches {} cache lines.",
                        figure(site.tally[Count::local_lines] / site.tally[Count::executions])),
            "Make every index a constant, with loops of a fixed length that the compiler can unroll, or move the array "
            "to shared memory."};
}

Words double_precision() {
    return {"double precision",
            "This computes in double precision, though the kernel's data is float. Most GPUs do that at 1/32 or 1/64 "
            "of the speed, and data-centre GPUs at half.",
            "Write constants as `0.5f` and not `0.5`, and keep variables `float`, unless the precision is needed."};
}

Words words_for(HotSpot::Kind kind, const Site& site) {
    const WarpRequest shared = site.shared_example.value_or(WarpRequest{});
    const WarpRequest request = site.global_example.value_or(shared);
    switch (kind) {
        case HotSpot::Kind::uncoalesced:
            return uncoalesced(site, request);
        case HotSpot::Kind::bank_conflict:
            return bank_conflict(site, shared);
        case HotSpot::Kind::divergence:
            return divergence(site);
        case HotSpot::Kind::atomic_contention:
            return atomic_contention(site, request);
        case HotSpot::Kind::local_memory:
            return local_memory(site);
        case HotSpot::Kind::double_precision:
            break;
    }
    return double_precision();
}

}  // namespace

HotSpot advise(HotSpot::Kind kind, const Site& site) {
    const Words words = words_for(kind, site);
    return {kind, site.place, words.label, words.cause, words.cure};
}

}  // namespace heddle::compute
