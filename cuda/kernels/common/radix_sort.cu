// A stable radix sort, least significant digit first, with a pass for each byte of the key. A pass counts each tile's
// digits, takes the prefix sum of all the counts (reduce.cu), and scatters each tile to the places that this gives.
#include <heddle/kernel.cuh>

#include "radix_sort_args.h"

using kernels::RadixArgs;

constexpr unsigned tile_size = RadixArgs::tile_size, digits = RadixArgs::digits;

// One thread turns one key of 4 or 8 bytes into an unsigned integer that sorts the same. NaN goes last.
extern "C" __global__ void encode_keys(kernels::KeyArgs a) {
    using Type = kernels::Column::Type;
    const bool is_wide = a.from.stride_bytes == 8,
               is_signed = a.from.type != Type::uint32 && a.from.type != Type::uint64;
    const unsigned long long sign = 1ULL << (is_wide ? 63U : 31U), all = sign | (sign - 1);
    const unsigned long long infinity = is_wide ? 0x7FFULL << 52U : 0xFFULL << 23U;
    for (auto i : items(a.to.keys.size)) {
        const unsigned long long bits = is_wide ? reinterpret_cast<const unsigned long long*>(a.from.first)[i]
                                                : reinterpret_cast<const unsigned*>(a.from.first)[i];
        // A negative float grows as its bits shrink.
        const unsigned long long key = bits ^ (a.from.is_real() && (bits & sign) != 0 ? all : is_signed ? sign : 0);
        a.to.keys[i] = a.from.is_real() && (bits & ~sign) > infinity ? all : key;
        a.to.order[i] = i;
    }
}
COST(encode_keys, .bytes = a.from.stride_bytes + 12, .operations = 6);

// One thread counts one tile.
extern "C" __global__ void count_digits(RadixArgs a) {
    for (auto tile : items(a.tiles())) {
        unsigned counts[digits] = {};
        for (unsigned i = tile * tile_size; i < min((tile + 1) * tile_size, a.from.keys.size); ++i)
            ++counts[a.digit_of(i)];
        for (unsigned digit = 0; digit < digits; ++digit) a.counts[digit * a.tiles() + tile] = counts[digit];
    }
}
COST(count_digits, .items = a.from.keys.size, .bytes = 9, .operations = 3);

// A block for each tile, with a histogram in shared memory. Its loads coalesce.
extern "C" __global__ void count_digits_by_block(RadixArgs a) {
    __shared__ unsigned counts[digits];
    counts[threadIdx.x] = 0;
    __syncthreads();
    const unsigned end = min((blockIdx.x + 1) * tile_size, a.from.keys.size);
    for (unsigned i = blockIdx.x * tile_size + threadIdx.x; i < end; i += digits) atomicAdd(&counts[a.digit_of(i)], 1U);
    __syncthreads();
    a.counts[threadIdx.x * a.tiles() + blockIdx.x] = counts[threadIdx.x];
}
VARIANT(count_digits_by_block, count_digits, 256);

// One thread moves one tile, in order, which keeps the sort stable.
extern "C" __global__ void scatter_digits(RadixArgs a) {
    for (auto tile : items(a.tiles())) {
        unsigned next[digits];
        for (unsigned digit = 0; digit < digits; ++digit) next[digit] = a.counts[digit * a.tiles() + tile];
        for (unsigned i = tile * tile_size; i < min((tile + 1) * tile_size, a.from.keys.size); ++i) {
            const unsigned slot = next[a.digit_of(i)]++;
            a.to.keys[slot] = a.from.keys[i];
            a.to.order[slot] = a.from.order[i];
        }
    }
}
COST(scatter_digits, .items = a.from.keys.size, .bytes = 25, .operations = 4);

// A warp for each tile, 32 keys at a time. The lanes that have the same digit find each other, and so their ranks.
extern "C" __global__ void scatter_digits_by_warp(RadixArgs a) {
    __shared__ unsigned next_by_warp[8][digits];
    const unsigned lane = threadIdx.x % 32, tile = blockIdx.x * 8 + threadIdx.x / 32;
    if (tile >= a.tiles()) return;
    unsigned* next = next_by_warp[threadIdx.x / 32];
    for (unsigned digit = lane; digit < digits; digit += 32) next[digit] = a.counts[digit * a.tiles() + tile];
    for (unsigned first = tile * tile_size; first < min((tile + 1) * tile_size, a.from.keys.size); first += 32) {
        const unsigned i = first + lane, digit = i < a.from.keys.size ? a.digit_of(i) : digits;
        const unsigned peers = __match_any_sync(~0U, digit),
                       rank = static_cast<unsigned>(__popc(peers & ((1U << lane) - 1)));
        __syncwarp();
        const unsigned slot = digit < digits ? next[digit] + rank : 0;
        __syncwarp();
        if (digit == digits) continue;
        if (rank == 0) next[digit] += static_cast<unsigned>(__popc(peers));
        a.to.keys[slot] = a.from.keys[i];
        a.to.order[slot] = a.from.order[i];
    }
}
VARIANT(scatter_digits_by_warp, scatter_digits, 32);
