#include "compute/analysis/explain/hot_spots.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <utility>

#include "compute/analysis/explain/advice.h"
#include "compute/analysis/explain/cost_model.h"

namespace heddle::compute {
namespace {

using Kind = HotSpot::Kind;

constexpr std::array kinds{Kind::uncoalesced,       Kind::bank_conflict, Kind::divergence,
                           Kind::atomic_contention, Kind::local_memory,  Kind::double_precision};
constexpr std::size_t max_hot_spots = 5;
/// Curing a fault on all its lines must save this much of the launch, and each line after its worst a third of it.
constexpr double min_waste = 0.1;

/// Whether the instruction has that fault, and not just a cost that good kernels have too.
bool has_fault(const Site& site, Kind kind) {
    const Tally& tally = site.tally;
    // The lanes of these have no choice of address.
    const std::string_view opcode = site.instruction->statement->opcode;
    if (opcode == "wmma" || (kind == Kind::atomic_contention && opcode != "atom" && opcode != "red")) return false;
    switch (kind) {
        case Kind::uncoalesced: {
            // Each field of a float3 takes three times its sectors, but all their bytes are used, and it runs well.
            const double excess = site.unused_sectors > 0.25 * site.memory_sectors ? 1.5 : 3.1;
            return tally[Count::sectors] - tally[Count::atomic_repeats] > excess * tally[Count::packed_sectors];
        }
        case Kind::bank_conflict:
            // Random words conflict 3.5 ways however they are laid out, as in a histogram.
            return tally[Count::wavefronts] - tally[Count::atomic_wavefronts] >
                   (site.lowered.is_indirect ? 4 : 1.8) * tally[Count::ideal_wavefronts];
        case Kind::divergence: {
            // Some warp must hold the edge of any range of threads, and one lane must store what a warp has summed.
            const bool is_usual =
                tally[Count::warps_split] >= 4 && 3 * tally[Count::warps_split] > tally[Count::warps_reached];
            const bool is_brief_solo = tally[Count::idle_slots] > 0.96 * tally[Count::split_slots] &&
                                       tally[Count::split_slots] < 24 * tally[Count::splits];
            return is_usual && !is_brief_solo;
        }
        case Kind::atomic_contention:
            return tally[Count::atomic_turns] > 2.5 * tally[Count::atomic_requests];
        case Kind::local_memory:
            return tally[Count::local_bytes] > 0;
        case Kind::double_precision:
            return site.lowered.doubles > 0;
    }
    return false;
}

/// Local memory that is only written is `printf`'s arguments. Doubles that were never floats are meant.
bool is_plausible(std::span<const Site> sites, Kind kind) {
    if (kind == Kind::local_memory)
        return std::ranges::any_of(sites, [](const Site& site) { return site.tally[Count::local_loads] > 0; });
    if (kind != Kind::double_precision) return true;
    return std::ranges::any_of(sites, [](const Site& site) { return site.lowered.widens_float; }) &&
           std::ranges::none_of(sites, [](const Site& site) {
               return site.tally[Count::global_requests] > 0 && site.instruction->statement->has("f64");
           });
}

/// The instructions of one line that have a fault.
struct Suspect {
    Site sum;  ///< With the place and the examples of the worst.
    Cycles saving;
};

std::vector<Suspect> find_suspects(std::span<const Site> sites, Kind kind, const Cycles& whole) {
    std::vector<Suspect> suspects;
    for_each_line(sites, [&](std::span<const Site> line) {
        Suspect suspect;
        double worst = 0;
        for (const Site& site : line) {
            const Cycles saving = saving_of(site, kind);
            if (saving.time() == 0 || !has_fault(site, kind)) continue;
            suspect.saving += saving;
            suspect.sum.tally.add(site.tally);
            suspect.sum.memory_sectors += site.memory_sectors;
            suspect.sum.unused_sectors += site.unused_sectors;
            if (saving.share_of(whole) <= worst) continue;
            worst = saving.share_of(whole);
            suspect.sum.place = site.place;
            suspect.sum.global_example = site.global_example;
            suspect.sum.shared_example = site.shared_example;
            suspect.sum.element_bytes = site.element_bytes;
        }
        if (worst > 0) suspects.push_back(std::move(suspect));
    });
    std::ranges::stable_sort(suspects, std::greater(),
                             [&](const Suspect& each) { return each.saving.share_of(whole); });
    return suspects;
}

}  // namespace

std::vector<HotSpot> find_hot_spots(std::span<const Site> sites) {
    Cycles whole;
    for (const Site& site : sites) whole += cost_of(site);

    std::vector<HotSpot> found;
    for (const Kind kind : kinds) {
        if (!is_plausible(sites, kind)) continue;
        const std::vector<Suspect> suspects = find_suspects(sites, kind, whole);
        if (suspects.empty()) continue;
        Cycles saving;
        for (const Suspect& each : suspects) saving += each.saving;
        const double waste = 1 - (whole - saving).time() / whole.time();
        if (waste < min_waste) continue;
        for (const Suspect& each : suspects) {
            const double part = waste * each.saving.dot(whole) / saving.dot(whole);
            if (part < min_waste / 3 && &each != suspects.data()) break;
            found.push_back(advise(kind, each.sum));
            found.back().waste = part;
        }
    }
    std::ranges::stable_sort(found, std::greater(), &HotSpot::waste);
    found.resize(std::min(found.size(), max_hot_spots));
    return found;
}

}  // namespace heddle::compute
