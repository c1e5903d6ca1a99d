// Cooperative groups on the CPU: the block, tiles of up to a warp, coalesced threads, and the grid's ranks and sizes.
#pragma once

#include <heddle/detail/cpu_warp_groups.cuh>

#define HEDDLE_SITE heddle::detail::Site site = {__builtin_FILE(), __builtin_LINE()}

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's
namespace cooperative_groups {

class thread_block : public thread_group {
public:
    static void sync() { thread_group().sync(); }
    static unsigned thread_rank() { return heddle::detail::rank_in_block(); }
    static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned size() { return num_threads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

class grid_group {
public:
    /// Whether `sync` may be called, which takes a cooperative launch.
    static bool is_valid() { return false; }
    template <bool can_sync = false>
    static void sync() {
        static_assert(can_sync, "the CPU backend needs NVRTC in order to simulate a grid that syncs");
    }

    static unsigned long long block_rank() {
        return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
    static unsigned long long size() { return num_threads(); }
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static dim3 group_dim() { return gridDim; }
    static dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
    static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

template <unsigned tile_size, class Parent = void>
class thread_block_tile : public coalesced_group {
    static_assert(tile_size <= 32, "the CPU backend needs NVRTC in order to simulate a tile of over 32 threads");
    static_assert(tile_size > 0 && (tile_size & (tile_size - 1)) == 0, "a tile's size is a power of two");

public:
    explicit thread_block_tile(const coalesced_group& tile) : coalesced_group(tile) {}
    template <class OtherParent>
    thread_block_tile(const thread_block_tile<tile_size, OtherParent>& tile) : coalesced_group(tile) {}

    static constexpr unsigned num_threads() { return tile_size; }
    static constexpr unsigned size() { return tile_size; }
    static unsigned thread_rank() { return heddle::detail::lane_id() % tile_size; }

    template <class T>
    T shfl_xor(T value, unsigned bits, HEDDLE_SITE) const {
        return shfl(value, thread_rank() ^ bits, site);
    }
};

inline thread_block this_thread_block() {
    return {};
}
inline grid_group this_grid() {
    return {};
}
inline coalesced_group coalesced_threads(HEDDLE_SITE) {
    return {__activemask(site), 0, 1};
}
inline thread_block_tile<1> this_thread() {
    return thread_block_tile<1>({1U << heddle::detail::lane_id(), 0, 1});
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned tile_size) {
    const auto rank = static_cast<unsigned>(parent.thread_rank()), size = static_cast<unsigned>(parent.size());
    const unsigned lanes = parent.lanes_in_warp(), own = heddle::detail::own_rank_among(lanes);
    unsigned tile = 0;
    for (unsigned rest = lanes, i = 0; rest != 0; rest &= rest - 1, ++i)
        tile |= i / tile_size == own / tile_size ? rest & -rest : 0;
    return {tile, rank / tile_size, (size + tile_size - 1) / tile_size};
}

template <unsigned tile_size, class Parent>
thread_block_tile<tile_size, Parent> tiled_partition(const Parent& parent) {
    return thread_block_tile<tile_size, Parent>(tiled_partition(parent, tile_size));
}

template <class Label>
coalesced_group labeled_partition(const coalesced_group& parent, Label label, HEDDLE_SITE) {
    const heddle::detail::Gathered<Label> labels(parent.lanes_in_warp(), label, site);
    const unsigned lanes = labels.matching();
    // The parts are numbered in the order of their first threads.
    const unsigned firsts = __ballot_sync(labels.lanes, heddle::detail::own_rank_among(lanes) == 0, site);
    return {lanes, static_cast<unsigned>(__popc(firsts & ((lanes & -lanes) - 1))),
            static_cast<unsigned>(__popc(firsts))};
}

inline coalesced_group binary_partition(const coalesced_group& parent, bool side, HEDDLE_SITE) {
    const heddle::detail::Gathered<bool> sides(parent.lanes_in_warp(), side, site);
    const unsigned lanes = sides.matching();
    return lanes == sides.lanes ? coalesced_group(lanes, 0, 1) : coalesced_group(lanes, side ? 1 : 0, 2);
}

template <class Group>
void sync(const Group& group) {
    group.sync();
}
template <class Group>
void synchronize(const Group& group) {
    group.sync();
}
template <class Group>
auto thread_rank(const Group& group) {
    return group.thread_rank();
}
template <class Group>
auto group_size(const Group& group) {
    return group.size();
}

}  // namespace cooperative_groups
// NOLINTEND(readability-identifier-naming)

#undef HEDDLE_SITE
