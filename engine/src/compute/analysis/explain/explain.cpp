#include "compute/analysis/explain/explain.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "compute/analysis/explain/block_sampler.h"
#include "compute/analysis/explain/cost_model.h"
#include "compute/analysis/explain/counter.h"
#include "compute/analysis/explain/hot_spots.h"

namespace heddle::compute {
namespace {

void add(WarpCounts& counts, const Site& site) {
    const Tally& tally = site.tally;
    const simulator::Instruction& instruction = *site.instruction;
    const double slots = site.lowered.slots, operations = tally[Count::enabled_lanes] * instruction.flops;
    counts.warp_instructions += site.issues * slots;
    counts.thread_instructions += site.issued_lanes * slots;
    // A lane that does not take a branch is not idle.
    counts.predicated_off +=
        (site.issued_lanes - tally[site.lowered.is_branch ? Count::active_lanes : Count::enabled_lanes]) * slots;
    counts.operations += operations;
    if (instruction.float_bytes == sizeof(double)) counts.double_operations += operations;
    if (site.lowered.is_branch) counts.branches += tally[Count::executions];
    counts.divergent_branches += tally[Count::splits];
    counts.global_requests += tally[Count::global_requests];
    counts.requested_bytes += tally[Count::requested_bytes];
    counts.sectors += tally[Count::sectors];
    counts.ideal_sectors += tally[Count::ideal_sectors];
    counts.local_bytes += tally[Count::local_bytes];
    counts.shared_requests += tally[Count::shared_requests];
    counts.wavefronts += tally[Count::wavefronts];
    counts.ideal_wavefronts += tally[Count::ideal_wavefronts];
    counts.atomic_requests += tally[Count::atomic_requests];
    counts.atomic_turns += tally[Count::atomic_turns];
}

/// Names the examples' arrays. The host's addresses differ from run to run, so global ones become offsets.
void describe_examples(Site& site, const SimulatedLaunch& simulated) {
    const auto array_of = [&](simulator::Space space, const WarpRequest& request) {
        return simulated.array_at(space, request.addresses[simulator::first_lane(request.lanes)]);
    };
    if (site.shared_example) site.shared_example->array = array_of(simulator::Space::shared, *site.shared_example).name;
    if (!site.global_example) return;
    WarpRequest& request = *site.global_example;
    const SimulatedLaunch::Array first = array_of(simulator::Space::global, request);
    request.array = first.name;
    site.element_bytes = first.element_bytes;

    constexpr std::uint64_t alignment = 256, array_spacing = std::uint64_t{1} << 40U;
    std::vector<std::uint64_t> starts;
    for (const unsigned lane : simulator::EachLane{request.lanes}) {
        std::uint64_t& address = request.addresses[lane];
        const bool is_in_first = address - first.start < first.size_bytes;
        const std::uint64_t known =
            is_in_first ? first.start : simulated.array_at(simulator::Space::global, address).start;
        const std::uint64_t start = (known != 0 ? known : address) / alignment * alignment;
        const auto rank = static_cast<std::size_t>(std::ranges::find(starts, start) - starts.begin());
        if (rank == starts.size()) starts.push_back(start);
        address += rank * array_spacing - start;
    }
}

LineCounts count_line(std::span<const Site> sites, const Cycles& whole) {
    LineCounts line{sites[0].place};
    std::tuple<double, double> worst{-1, 0};
    for (const Site& site : sites) {
        add(line.counts, site);
        const double share = cost_of(site).share_of(whole);
        line.share += share;
        if (!site.global_example && !site.shared_example) continue;
        Cycles saving = saving_of(site, HotSpot::Kind::uncoalesced);
        saving += saving_of(site, HotSpot::Kind::bank_conflict);
        saving += saving_of(site, HotSpot::Kind::atomic_contention);
        if (const std::tuple rank{saving.share_of(whole), share}; rank > worst) {
            worst = rank;
            line.example = site.global_example ? site.global_example : site.shared_example;
        }
    }
    return line;
}

}  // namespace

Explanation explain(const SimulatedLaunch& simulated, std::uint64_t budget) {
    const auto start = std::chrono::steady_clock::now();
    Counter counter(simulated);
    const BlockSample sample = sample_blocks(simulated, budget, counter);
    Explanation result;
    result.blocks = simulated.launch.grid.count();
    result.blocks_run = sample.blocks_run;
    result.is_complete = sample.is_complete;
    result.simulated_instructions = sample.thread_instructions;
    result.simulated_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    result.distinct_read_bytes = counter.distinct_bytes(sample.weights, false);
    result.distinct_written_bytes = counter.distinct_bytes(sample.weights, true);

    std::vector<Site> sites = counter.sites(sample.weights);
    std::ranges::stable_sort(sites, {}, [](const Site& site) { return std::tie(site.place.file, site.place.line); });
    Cycles whole;
    for (Site& site : sites) {
        describe_examples(site, simulated);
        add(result.total, site);
        whole += cost_of(site);
    }
    for_each_line(sites, [&](std::span<const Site> line_sites) {
        if (LineCounts line = count_line(line_sites, whole); line.share > 0) result.lines.push_back(std::move(line));
    });
    result.hot_spots = find_hot_spots(sites);
    return result;
}

}  // namespace heddle::compute
