#include "compute/analysis/explain/counter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compute/analysis/explain/requests.h"
#include "compute/simulator/memory.h"

namespace heddle::compute {

using simulator::Access, simulator::count_lanes, simulator::Event, simulator::LaneMask, simulator::Space,
    simulator::warp_size;

namespace {

/// The lanes that go to memory. An address that seems uniform may not be, if a divergent branch chose it.
LaneMask requesting_lanes(const Lowered& lowered, const Access& access) {
    if (!lowered.is_aggregated) return access.lanes;
    const unsigned leader = simulator::first_lane(access.lanes);
    for (const unsigned lane : simulator::EachLane{access.lanes}) {
        if ((*access.addresses)[lane] != (*access.addresses)[leader]) return access.lanes;
    }
    return simulator::lane_bit(leader);
}

/// A load that is meant to see other threads' writes, or an atomic that changed nothing.
bool is_poll(const Access& access) {
    if (access.kind != Access::Kind::atomic)
        return access.kind == Access::Kind::load && access.ordering != simulator::Ordering::weak;
    const unsigned lane = simulator::first_lane(access.lanes);
    return static_cast<std::uint32_t>((*access.values[0])[lane] ^ (*access.previous)[lane]) == 0;
}

}  // namespace

Counter::Counter(const SimulatedLaunch& simulated) : simulated_(simulated), footprint_(simulated) {
    const std::vector<Lowered> lowered = lower(simulated.kernel);
    records_.reserve(lowered.size());
    for (const simulator::Instruction& each : simulated.kernel.instructions())
        records_.push_back({.lowered = lowered[each.index], .instruction = &each});
}

void Counter::on_block_start(std::uint64_t block) {
    const std::uint64_t warps = (simulated_.launch.block.count() + warp_size - 1) / warp_size;
    block_stride_ = simulated_.launch.is_cooperative ? warps : 0;
    warps_.resize(std::max<std::uint64_t>(warps_.size(), block * block_stride_ + warps));
    for (WarpState& warp : std::span(warps_).subspan(block * block_stride_, warps)) {
        warp.active = 0;
        warp.splits.clear();
    }
    block_ = block;
    work_before_block_ = work_;
    work_ += 16 + 2 * warps + simulated_.launch.shared_bytes / 1024;
    polls_ = 0;
    is_block_stopped_ = false;
    l1_epoch_ += std::uint64_t{1} << 44U;  // Above any sector's number, so it empties the cache.
}

void Counter::on_block_end(std::uint64_t /*block*/) {
    if (!is_block_stopped_ && on_finished_block) on_finished_block();
}

void Counter::on_fault(const simulator::Fault& fault) {
    is_block_stopped_ |= fault.kind >= simulator::Fault::Kind::bad_jump;
    work_ += 2;
}

void Counter::on_instruction(const Event& event) {
    ++work_;
    current_ = event.calls.empty() ? event.instruction->index : record_in_call(event);
    Record& record = records_[current_];
    if (record.tally[Count::executions]++ == 0) touched_.push_back(current_);
    record.tally[Count::active_lanes] += count_lanes(event.active);
    record.tally[Count::enabled_lanes] += count_lanes(event.lanes);
    record.warps_reached |= simulator::lane_bit(event.warp);

    WarpState& warp = warps_[event.block * block_stride_ + event.warp];
    if (event.active != warp.active) change_lanes(warp, event);
    warp.slots += record.lowered.slots;
    warp.last_record = current_;
}

// A library's function has no line of the user's, so each place that calls it is counted apart.
std::uint32_t Counter::record_in_call(const Event& event) {
    const auto [found, is_new] =
        called_.try_emplace({event.instruction->index, event.calls.front()->index, event.calls.back()->index},
                            static_cast<std::uint32_t>(records_.size()));
    if (is_new) {
        records_.push_back({.lowered = records_[event.instruction->index].lowered,
                            .instruction = event.instruction,
                            .calls = {event.calls.front(), event.calls.back()}});
    }
    ++work_;
    return found->second;
}

// Each branch on the stack is blamed for the lanes that it took away.
void Counter::change_lanes(WarpState& warp, const Event& event) {
    const auto slots = static_cast<double>(std::exchange(warp.slots, 0));
    for (std::size_t i = 0; i < warp.splits.size(); ++i) {
        const LaneMask inner = i + 1 < warp.splits.size() ? warp.splits[i + 1].lanes : warp.active;
        Tally& tally = records_[warp.splits[i].record].tally;
        tally[Count::split_slots] += slots;
        tally[Count::split_lanes] += slots * count_lanes(warp.active);
        tally[Count::idle_slots] += slots * count_lanes(warp.splits[i].lanes & ~inner) / warp_size;
    }
    const auto is_within = [&](LaneMask lanes) { return (event.active & ~lanes) == 0 && event.active != lanes; };
    while (!warp.splits.empty() && !is_within(warp.splits.back().lanes)) warp.splits.pop_back();

    Record& last = records_[warp.last_record];
    const LaneMask staying = warp.active & event.active;
    if (last.lowered.is_branch && staying != 0 && staying != warp.active) {
        ++last.tally[Count::splits];
        last.warps_split |= simulator::lane_bit(event.warp);
        // A loop that lanes leave one by one is one split.
        if (is_within(warp.active) && (warp.splits.empty() || warp.splits.back().record != warp.last_record))
            warp.splits.push_back({warp.last_record, warp.active});
    }
    warp.active = event.active;
}

void Counter::on_access(const Event& /*event*/, const Access& access) {
    Record& record = records_[current_];
    const std::uint64_t address = (*access.addresses)[simulator::first_lane(access.lanes)];
    if (access.space == Space::shared)
        count_shared(record, access);
    else if (access.space == Space::local)
        count_local(record, access);
    else if (access.space == Space::global && !simulator::is_in_window(Space::constant, address) &&
             !simulator::is_in_window(Space::param, address))
        count_global(record, access);
}

void Counter::count_global(Record& record, const Access& access) {
    const LaneMask lanes = requesting_lanes(record.lowered, access);
    const Coalescing request = coalesce(*access.addresses, lanes, access.size_bytes);
    const bool is_load = access.kind == Access::Kind::load, is_atomic = access.kind == Access::Kind::atomic;
    unsigned hits = 0;
    for (const std::uint64_t sector : std::span(request.sectors).first(request.sector_count)) {
        if (record.array == nullptr || !record.array->holds(sector))
            record.array = &footprint_.set_of(sector, !is_load);
        record.array->touch(sector, record.lowered.block_axes);
        if (is_atomic) footprint_.set_of(sector, false).touch(sector, record.lowered.block_axes);
        if (!is_load || access.ordering != simulator::Ordering::weak) continue;
        std::uint64_t& tag = l1_[record.array->name_of(sector) * 0x9e3779b97f4a7c15U >> 54U];
        hits += std::exchange(tag, sector + l1_epoch_) == sector + l1_epoch_ ? 1U : 0U;
    }
    work_ += request.cache_lines / 2;
    if (std::exchange(record.last_sector, request.sectors[0]) != request.sectors[0])
        polls_ = 0;
    else if (is_poll(access))
        ++polls_;

    Tally& tally = record.tally;
    const unsigned sectors = is_atomic ? request.sector_turns : request.sector_count;
    ++tally[Count::global_requests];
    tally[Count::requested_bytes] += count_lanes(lanes) * access.size_bytes;
    tally[Count::sectors] += sectors;
    tally[Count::ideal_sectors] += request.ideal_sectors;
    tally[Count::packed_sectors] += request.is_in_lane_order ? request.sector_count : request.ideal_sectors;
    tally[Count::cache_lines] += request.cache_lines;
    tally[Count::l2_sectors] += request.sector_count - hits;
    if (is_atomic) {
        ++tally[Count::atomic_requests];
        tally[Count::atomic_turns] += request.turns;
        tally[Count::atomic_repeats] += sectors - request.sector_count;
    }
    record.global_example.offer(access, access.size_bytes, sectors);
}

void Counter::count_shared(Record& record, const Access& access) {
    const Lowered& lowered = record.lowered;
    if (lowered.is_merged_away) return;
    const unsigned size_bytes = std::max<unsigned>(access.size_bytes, lowered.merged_bytes);
    const LaneMask lanes = requesting_lanes(lowered, access);
    const BankUse use = access.kind == Access::Kind::load ? BankUse::load : BankUse::store;
    Wavefronts wavefronts = count_wavefronts(*access.addresses, lanes, size_bytes, use);

    Tally& tally = record.tally;
    if (access.kind == Access::Kind::atomic) {
        ++tally[Count::atomic_requests];
        tally[Count::atomic_turns] += lowered.counts_lanes ? 1 : coalesce(*access.addresses, lanes, size_bytes).turns;
        if (!lowered.counts_lanes) {
            const unsigned in_turns = count_wavefronts(*access.addresses, lanes, size_bytes, BankUse::update).count;
            tally[Count::atomic_wavefronts] += in_turns - wavefronts.count;
            wavefronts.count = in_turns;
        }
    }
    ++work_;
    ++tally[Count::shared_requests];
    tally[Count::wavefronts] += wavefronts.count;
    tally[Count::ideal_wavefronts] += wavefronts.ideal;
    record.shared_example.offer(access, size_bytes, wavefronts.count);
}

// Local memory interleaves a warp's words, so each word of each distinct address is a cache line.
void Counter::count_local(Record& record, const Access& access) {
    const Coalescing request = coalesce(*access.addresses, access.lanes, sector_bytes);
    record.tally[Count::local_bytes] += count_lanes(access.lanes) * access.size_bytes;
    record.tally[Count::local_loads] += access.kind == Access::Kind::load ? 1 : 0;
    record.tally[Count::local_lines] += request.ideal_sectors * std::max(access.size_bytes / bank_bytes, 1U);
}

void Counter::keep(Stratum stratum, double copies) {
    for (const std::uint32_t index : touched_) {
        Record& record = records_[index];
        if (record.lowered.is_branch) {
            record.tally[Count::warps_reached] = count_lanes(record.warps_reached);
            record.tally[Count::warps_split] = count_lanes(record.warps_split);
        }
        record.kept[stratum].add(record.tally, copies);
    }
    footprint_.keep(block_, stratum, copies);
    forget_tallies();
}

void Counter::discard() {
    footprint_.discard();
    forget_tallies();
}

void Counter::forget_tallies() {
    for (const std::uint32_t index : touched_) {
        records_[index].tally = {};
        records_[index].warps_reached = records_[index].warps_split = 0;
    }
    touched_.clear();
}

double Counter::distinct_bytes(const ByStratum<double>& weights, bool is_write) {
    double sectors = 0;
    for (const SectorSet& set : footprint_.sets(is_write)) sectors += std::round(set.estimate(weights));
    return sectors * sector_bytes;
}

std::vector<Site> Counter::sites(const ByStratum<double>& weights) const {
    std::vector<Tally> totals(records_.size());
    std::map<const SectorSet*, Tally> arrays;
    for (std::size_t i = 0; i < records_.size(); ++i) {
        for (std::size_t stratum = 0; stratum < stratum_count; ++stratum)
            totals[i].add(records_[i].kept[stratum], weights[stratum]);
        if (records_[i].array != nullptr) arrays[records_[i].array].add(totals[i]);
    }

    std::vector<Site> sites;
    for (std::size_t i = 0; i < records_.size(); ++i) {
        const Record& record = records_[i];
        const Tally* issued = &totals[i];
        if (const std::optional<std::uint32_t> branch = record.lowered.predicated_by) {
            const auto called = record.calls.empty()
                                    ? called_.end()
                                    : called_.find({*branch, record.calls.front()->index, record.calls.back()->index});
            const Tally& at_branch = totals[called != called_.end() ? called->second : *branch];
            if (at_branch[Count::active_lanes] >= totals[i][Count::active_lanes]) issued = &at_branch;
        }
        if ((*issued)[Count::executions] == 0) continue;
        Site& site = sites.emplace_back(Site{record.instruction, record.lowered,
                                             simulated_.line_of(*record.instruction, record.calls), totals[i],
                                             (*issued)[Count::executions], (*issued)[Count::active_lanes]});
        site.global_example = record.global_example.request();
        site.shared_example = record.shared_example.request();
        if (site.tally[Count::l2_sectors] == 0) continue;
        const Tally& array = arrays.at(record.array);
        const double distinct = record.array->estimate(weights);
        const double part = site.tally[Count::l2_sectors] / array[Count::l2_sectors];
        site.memory_sectors = part * distinct;
        site.unused_sectors = part * std::max(distinct - array[Count::packed_sectors], 0.0);
    }
    return sites;
}

}  // namespace heddle::compute
