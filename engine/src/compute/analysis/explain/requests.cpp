#include "compute/analysis/explain/requests.h"

#include <algorithm>
#include <bit>
#include <span>

namespace heddle::compute {
namespace {

using simulator::EachLane, simulator::LaneMask, simulator::Lanes, simulator::warp_size;

/// A whole warp is the usual case, and a plain loop is several times faster.
template <class Visit>
void for_lanes(LaneMask lanes, const Visit& visit) {
    if (lanes == simulator::all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) visit(lane);
    } else {
        for (const unsigned lane : EachLane{lanes}) visit(lane);
    }
}

/// Whether each lane reads the same element as the lane `distance` away, wherever both are active.
bool are_paired(const Lanes& addresses, LaneMask lanes, unsigned shift, unsigned distance) {
    for (const unsigned lane : EachLane{lanes & (distance == 1 ? 0x55555555U : 0x33333333U)}) {
        const unsigned partner = lane + distance;
        if ((lanes >> partner & 1U) != 0 && (addresses[lane] ^ addresses[partner]) >> shift != 0) return false;
    }
    return true;
}

/// Whether all are in the 128 bytes from the first one's element on, where no two words have one bank.
bool fit_one_row(const Lanes& addresses, LaneMask lanes, unsigned shift) {
    const std::uint64_t start = addresses[simulator::first_lane(lanes)] >> shift << shift;
    std::uint64_t offsets = 0;
    for_lanes(lanes, [&](unsigned lane) { offsets |= addresses[lane] - start; });
    return offsets < std::uint64_t{bank_count} * bank_bytes;
}

/// The most elements that any one bank has to serve. An element is `1 << shift` bytes, and so covers whole banks.
unsigned deepest_bank(const Lanes& addresses, LaneMask lanes, unsigned shift, bool can_share) {
    const unsigned last_column = (bank_count * bank_bytes >> shift) - 1;
    if (can_share) {
        // Most requests have no conflict. Then every lane finds its own element in its bank.
        std::array<std::uint64_t, bank_count> served;
        std::uint64_t differences = 0;
        for_lanes(lanes, [&](unsigned lane) { served[addresses[lane] >> shift & last_column] = addresses[lane]; });
        for_lanes(lanes, [&](unsigned lane) {
            differences |= served[addresses[lane] >> shift & last_column] ^ addresses[lane];
        });
        if (differences >> shift == 0) return 1;
    }
    std::array<std::array<std::uint32_t, bank_count>, warp_size> queues;
    std::array<std::uint8_t, bank_count> depths{};
    unsigned deepest = 0;
    for (const unsigned lane : EachLane{lanes}) {
        const auto element = static_cast<std::uint32_t>(addresses[lane] >> shift);
        const unsigned column = element & last_column, depth = depths[column];
        unsigned place = can_share ? 0 : depth;
        while (place < depth && queues[place][column] != element) ++place;
        if (place < depth) continue;
        queues[depth][column] = element;
        deepest = std::max<unsigned>(deepest, ++depths[column]);
    }
    return deepest;
}

/// The commonest request by far, but for a broadcast: all lanes, with neighbouring elements.
Coalescing coalesce_run(std::uint64_t first, unsigned size_bytes) {
    const std::uint64_t last = first + std::uint64_t{size_bytes} * (warp_size - 1);
    Coalescing result;
    for (std::uint64_t sector = first / sector_bytes; sector <= last / sector_bytes; ++sector)
        result.sectors[result.sector_count++] = sector;
    result.cache_lines = static_cast<unsigned>(last / cache_line_bytes - first / cache_line_bytes + 1);
    result.ideal_sectors = size_bytes * warp_size / sector_bytes;
    result.sector_turns = result.sector_count;
    result.is_in_lane_order = true;
    return result;
}

}  // namespace

Coalescing coalesce(const Lanes& addresses, LaneMask lanes, unsigned size_bytes) {
    const unsigned leader = simulator::first_lane(lanes);
    const std::uint64_t first = addresses[leader], origin = first - std::uint64_t{leader} * size_bytes;
    Lanes listed;
    unsigned count = 0;
    std::uint64_t out_of_order = 0, unequal = 0;
    for_lanes(lanes, [&](unsigned lane) {
        listed[count++] = addresses[lane];
        out_of_order |= addresses[lane] ^ (origin + std::uint64_t{lane} * size_bytes);
        unequal |= addresses[lane] ^ first;
    });
    if (out_of_order == 0 && count == warp_size) return coalesce_run(first, size_bytes);

    const std::span sorted = std::span(listed).first(unequal == 0 ? 1 : count);
    if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
    Coalescing result;
    result.is_in_lane_order = out_of_order == 0;
    unsigned distinct = 0, repeats = 0, sector_repeats = 0;
    std::uint64_t previous = ~first;
    for (const std::uint64_t address : sorted) {
        if (address / cache_line_bytes != previous / cache_line_bytes) ++result.cache_lines;
        if (address / sector_bytes != previous / sector_bytes) {
            result.sectors[result.sector_count++] = address / sector_bytes;
            sector_repeats = 0;
        }
        repeats = address == previous ? repeats + 1 : 1;
        if (repeats == 1) ++distinct;
        if (repeats > sector_repeats) ++result.sector_turns;
        sector_repeats = std::max(sector_repeats, repeats);
        result.turns = std::max(result.turns, repeats);
        previous = address;
    }
    if (unequal == 0) result.turns = result.sector_turns = count;
    result.ideal_sectors = (distinct * size_bytes + sector_bytes - 1) / sector_bytes;
    return result;
}

// A wavefront carries 128 bytes, so a request of 8 bytes a lane is served by half warps, and one of 16 by quarters.
// Only lanes of one part can conflict. A load whose lanes read in pairs needs half as many parts.
Wavefronts count_wavefronts(const Lanes& addresses, LaneMask lanes, unsigned size_bytes, BankUse use) {
    const auto shift = static_cast<unsigned>(std::countr_zero(std::max(size_bytes, bank_bytes)));
    const bool can_share = use != BankUse::update, is_simple = can_share && fit_one_row(addresses, lanes, shift);
    unsigned part_lanes = bank_count * bank_bytes >> shift;
    if (part_lanes < warp_size && use == BankUse::load &&
        (are_paired(addresses, lanes, shift, 1) || are_paired(addresses, lanes, shift, 2)))
        part_lanes *= 2;

    Wavefronts result;
    for (unsigned first = 0; first < warp_size; first += part_lanes) {
        const LaneMask part = lanes & simulator::all_lanes >> (warp_size - part_lanes) << first;
        if (part == 0) continue;
        result.count += is_simple ? 1 : deepest_bank(addresses, part, shift, can_share);
        ++result.ideal;
    }
    return result;
}

}  // namespace heddle::compute
