// The registers that a thread can only read: where it is, how large the launch is, and the time.
#include <optional>
#include <string_view>

#include "compute/simulator/block.h"
#include "compute/simulator/instructions/families.h"

namespace heddle::simulator {
namespace {

u64 along(const Dim3& size, unsigned axis) {
    return axis == 0 ? size.x : axis == 1 ? size.y : size.z;
}

/// For a value that all of a warp's lanes share.
Slot broadcast(Decoder& d, u64 (*value)(const Warp& warp, unsigned axis), unsigned axis = 0) {
    const Slot slot = d.temporary();
    d.emit([=](Warp& warp) { warp.target(slot).fill(value(warp, axis)); });
    return slot;
}

std::optional<Slot> read_index(Decoder& d, std::string_view name, unsigned axis) {
    if (name == "%tid") {
        const Slot slot = d.temporary();
        d.emit([=](Warp& warp) { warp.target(slot) = warp.thread_index(axis); });
        return slot;
    }
    if (name == "%ntid")
        return broadcast(
            d, [](const Warp& w, unsigned a) { return along(w.core.grid.launch.block, a); }, axis);
    // Each block is a cluster of its own.
    if (name == "%ctaid" || name == "%clusterid")
        return broadcast(
            d, [](const Warp& w, unsigned a) { return along(w.block.index(), a); }, axis);
    if (name == "%nctaid" || name == "%nclusterid")
        return broadcast(
            d, [](const Warp& w, unsigned a) { return along(w.core.grid.launch.grid, a); }, axis);
    if (name == "%cluster_ctaid") return d.constant(0);
    if (name == "%cluster_nctaid") return d.constant(1);
    return std::nullopt;
}

std::optional<Slot> read_lane_mask(Decoder& d, std::string_view relation) {
    Lanes masks;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const LaneMask own = lane_bit(lane), below = own - 1, above = ~(own | below);
        if (relation != "eq" && relation != "lt" && relation != "le" && relation != "gt" && relation != "ge")
            return std::nullopt;
        masks[lane] =
            (relation[1] != 't' ? own : 0) | (relation[0] == 'l' ? below : 0) | (relation[0] == 'g' ? above : 0);
    }
    return d.linker.constant(masks);
}

std::optional<Slot> read_time(Decoder& d, std::string_view name) {
    if (name == "%clock" || name == "%clock64")
        return broadcast(d, [](const Warp& w, unsigned) { return w.core.clock(); });
    if (name == "%clock_hi") return broadcast(d, [](const Warp& w, unsigned) { return w.core.clock() >> 32U; });
    if (name == "%globaltimer" || name == "%globaltimer_lo")
        return broadcast(d, [](const Warp& w, unsigned) { return w.core.time_ns(); });
    if (name == "%globaltimer_hi") return broadcast(d, [](const Warp& w, unsigned) { return w.core.time_ns() >> 32U; });
    return std::nullopt;
}

std::optional<Slot> read_shared_layout(Decoder& d, std::string_view name) {
    if (name == "%dynamic_smem_size")
        return broadcast(d, [](const Warp& w, unsigned) { return u64{w.core.grid.launch.shared_bytes}; });
    if (name == "%total_smem_size") {
        // A GPU allocates it in units.
        return broadcast(d, [](const Warp& w, unsigned) {
            const Grid& grid = w.core.grid;
            return align_up(grid.code.dynamic_shared_address - reserved_shared_bytes + grid.launch.shared_bytes, 128);
        });
    }
    if (name == "%reserved_smem_offset_end" || name == "%reserved_smem_offset_cap")
        return d.constant(reserved_shared_bytes);
    if (name == "%reserved_smem_offset_begin") return d.constant(0);
    if (name == "%reserved_smem_offset_0" || name == "%reserved_smem_offset_1") {
        // Cooperative groups keep the state of tiles larger than a warp there.
        d.linker.code.uses_reserved_shared = true;
        return d.constant(name.ends_with('0') ? 0 : reserved_shared_bytes / 4);
    }
    return std::nullopt;
}

}  // namespace

std::optional<Slot> read_special_register(Decoder& d, std::string_view name) {
    if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z"))
        return read_index(d, name.substr(0, name.size() - 2), static_cast<unsigned>(name.back() - 'x'));
    if (name.starts_with("%lanemask_")) return read_lane_mask(d, name.substr(name.find('_') + 1));
    if (name == "%laneid") return d.lane_numbers();
    if (name == "%warpid") return broadcast(d, [](const Warp& w, unsigned) { return u64{w.event().warp}; });
    if (name == "%nwarpid") return d.constant(64);
    // One multiprocessor, so that no result depends on the host's cores.
    if (name == "%smid" || name == "%gridid" || name == "%cluster_ctarank" || name == "%is_explicit_cluster")
        return d.constant(0);
    if (name == "%nsmid" || name == "%cluster_nctarank") return d.constant(1);
    if (name == "%envreg1")
        return broadcast(d, [](const Warp& w, unsigned) { return w.core.grid.workspace_address() >> 32U; });
    if (name == "%envreg2")
        return broadcast(d, [](const Warp& w, unsigned) { return w.core.grid.workspace_address(); });
    const std::optional<Slot> time = read_time(d, name);
    return time ? time : read_shared_layout(d, name);
}

}  // namespace heddle::simulator
