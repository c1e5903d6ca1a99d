#include "compute/simulator/request.h"

#include "compute/simulator/warp.h"

namespace heddle::simulator {

// NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): next_space fills `memory`
Request::Request(Warp& warp, const MemoryOperand& operand, LaneMask which)
    : warp_(warp), operand_(operand), pending_(warp.lanes() & which) {
    const Lanes bases = warp.read(operand.base);  // The copy tells the compiler that nothing overlaps.
    const std::uint64_t offset = operand.offset, mask = operand.address_mask;
    for (unsigned lane = 0; lane < warp_size; ++lane) addresses_[lane] = (bases[lane] + offset) & mask;
}

bool Request::next_space() {
    if (pending_ == 0) return false;
    take_lanes_of_one_space();
    if (space == Space::local || !resolve_together()) {
        for (const unsigned lane : EachLane{lanes}) resolve(lane);
    }
    Pager* pager = warp_.core.grid.launch.pager;
    if (pager != nullptr && space == Space::global) pager->fetch(addresses_, lanes);
    return true;
}

void Request::take_lanes_of_one_space() {
    space = operand_.space;
    lanes = pending_;
    if (space == Space::generic) {
        space = space_of(addresses_[first_lane(pending_)]);
        for (const unsigned lane : EachLane{pending_}) {
            if (space_of(addresses_[lane]) == space)
                addresses_[lane] -= window_of(space);
            else
                lanes &= ~lane_bit(lane);
        }
    }
    pending_ &= ~lanes;
}

/// The usual case, with no branch for each lane: all are aligned, and in the first one's region.
bool Request::resolve_together() {
    const std::uint64_t first = addresses_[first_lane(lanes)], size_bytes = operand_.size_bytes;
    const Region region = warp_.find(space, first, 0);
    if (!region.holds(first, size_bytes) || (!region.is_writable && operand_.kind != Access::Kind::load)) return false;

    const std::uint64_t start = region.start, last = start + region.size_bytes - size_bytes;
    const std::uint64_t to_host = address_of(region.bytes) - start;
    std::uint64_t signs = 0, low_bits = 0;
    const auto take = [&](unsigned lane) {
        const std::uint64_t address = addresses_[lane];
        signs |= (address - start) | (last - address);
        low_bits |= address;
        memory[lane] = reinterpret_cast<std::byte*>(address + to_host);  // NOLINT(performance-no-int-to-ptr)
    };
    if (lanes == all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) take(lane);
    } else {
        for (const unsigned lane : EachLane{lanes}) take(lane);
    }
    return signs >> 63U == 0 && (low_bits & (size_bytes - 1)) == 0;
}

void Request::resolve(unsigned lane) {
    const std::uint64_t address = addresses_[lane];
    const Region region = warp_.find(space, address, lane);
    const bool is_write = operand_.kind != Access::Kind::load, is_inside = region.holds(address, operand_.size_bytes);
    const bool is_aligned = (address & (operand_.size_bytes - 1)) == 0;
    if (is_inside && is_aligned && (region.is_writable || !is_write)) {
        memory[lane] = region.at(address);
        return;
    }
    using enum Fault::Kind;
    Fault fault = warp_.fault(!is_inside ? out_of_range : !is_aligned ? misaligned : read_only, lane, address);
    fault.space = space;
    fault.size_bytes = operand_.size_bytes;
    fault.is_write = is_write;
    warp_.core.report(fault);
    lanes &= ~lane_bit(lane);
    failed |= lane_bit(lane);
}

void Request::announce(std::span<const Lanes* const> values, const Lanes* previous) const {
    if (warp_.observer == nullptr || operand_.is_parameter || lanes == 0) return;
    warp_.observer->on_access(warp_.event(), {operand_.kind, space, operand_.ordering, operand_.scope, lanes,
                                              operand_.size_bytes, &addresses_, &memory, values, previous});
}

}  // namespace heddle::simulator
