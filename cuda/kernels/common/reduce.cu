// Reduction and prefix sum (scan), of an array of any number type, in tiles. The host repeats a launch on the tiles'
// results, so no block waits for another, and the order of the additions is the same in every run. Floats are added up
// as doubles, and integers in 64 bits.
#include <heddle/kernel.cuh>

#include "reduce_args.h"

using kernels::ReduceArgs, kernels::Reduction;

constexpr unsigned tile_size = ReduceArgs::tile_size, block_threads = 256;

/// One reduction's operator and its identity, on `double` or on `unsigned long long`, whose sums wrap around.
template <class Wide>
struct Reducer {
    static constexpr bool is_real = Wide(1) / 2 > 0;

    // Flipping the top bit puts signed integers in the order of unsigned ones.
    __device__ explicit Reducer(const ReduceArgs& args)
        : a(args),
          flip(a.reduction == Reduction::sum || a.from.type == kernels::Column::Type::uint64 ? 0 : 1ULL << 63U) {}

    [[nodiscard]] __device__ Wide identity() const {
        if (a.reduction == Reduction::sum) return 0;
        if constexpr (is_real)
            return a.reduction == Reduction::minimum ? INFINITY : -INFINITY;
        else
            return (a.reduction == Reduction::minimum ? ~0ULL : 0) ^ flip;
    }

    /// The least and the greatest pass over NaN.
    __device__ Wide operator()(Wide x, Wide y) const {
        if (a.reduction == Reduction::sum) return x + y;
        if constexpr (is_real)
            return a.reduction == Reduction::minimum ? fmin(x, y) : fmax(x, y);
        else
            return ((x ^ flip) < (y ^ flip)) == (a.reduction == Reduction::minimum) ? x : y;
    }

    [[nodiscard]] __device__ Wide read(unsigned i) const { return kernels::read_number<Wide>(a.from, i); }
    __device__ void write(unsigned i, Wide value) const {
        kernels::with_type(a.to_type, [&](auto zero) {
            reinterpret_cast<decltype(zero)*>(a.to)[i] = static_cast<decltype(zero)>(value);
        });
    }

    const ReduceArgs& a;
    unsigned long long flip;
};

template <class Visit>
__device__ void with_reducer(const ReduceArgs& a, Visit visit) {
    a.from.is_real() ? visit(Reducer<double>(a)) : visit(Reducer<unsigned long long>(a));
}

// One thread reduces one tile.
extern "C" __global__ void reduce_numbers(ReduceArgs a) {
    with_reducer(a, [&](auto reducer) {
        for (auto tile : items(a.tiles())) {
            auto result = reducer.identity();
            for (unsigned i = tile * tile_size; i < min((tile + 1) * tile_size, a.count); ++i)
                result = reducer(result, reducer.read(i));
            reducer.write(tile, result);
        }
    });
}
COST(reduce_numbers, .items = a.count, .bytes = a.from.stride_bytes, .operations = 1);

// One thread scans one tile. It reads each number before it writes there, so `to` may be `from`.
extern "C" __global__ void scan_numbers(ReduceArgs a) {
    with_reducer(a, [&](auto reducer) {
        for (auto tile : items(a.tiles())) {
            auto sum = kernels::read_number<decltype(reducer.identity())>(a.before, tile);
            for (unsigned i = tile * tile_size; i < min((tile + 1) * tile_size, a.count); ++i) {
                const auto with_own = sum + reducer.read(i);
                reducer.write(i, a.is_inclusive ? with_own : sum);
                sum = with_own;
            }
        }
    });
}
COST(scan_numbers, .items = a.count, .bytes = 2 * a.from.stride_bytes, .operations = 1);

// Returns the reduction of `value` over the block's earlier threads, and sets `total` to that over all of them.
template <class Wide>
__device__ Wide block_scan(const Reducer<Wide>& reducer, Wide value, Wide& total) {
    __shared__ Wide of_warps[block_threads / 32];
    const unsigned lane = threadIdx.x % 32;
    for (unsigned offset = 1; offset < 32; offset *= 2) {
        const Wide earlier = __shfl_up_sync(~0U, value, offset);
        if (lane >= offset) value = reducer(earlier, value);
    }
    if (lane == 31) of_warps[threadIdx.x / 32] = value;
    Wide before = __shfl_up_sync(~0U, value, 1);
    if (lane == 0) before = reducer.identity();
    __syncthreads();
    total = reducer.identity();
    for (unsigned warp = 0; warp < block_threads / 32; ++warp) {
        if (warp == threadIdx.x / 32) before = reducer(total, before);
        total = reducer(total, of_warps[warp]);
    }
    return before;
}

// These two variants use a block for each tile. That gives 256 times the threads, and neighbours read neighbours.
extern "C" __global__ void reduce_numbers_by_block(ReduceArgs a) {
    with_reducer(a, [&](auto reducer) {
        auto own = reducer.identity(), total = own;
        const unsigned end = min((blockIdx.x + 1) * tile_size, a.count);
        for (unsigned i = blockIdx.x * tile_size + threadIdx.x; i < end; i += block_threads)
            own = reducer(own, reducer.read(i));
        block_scan(reducer, own, total);
        if (threadIdx.x == 0) reducer.write(blockIdx.x, total);
    });
}
VARIANT(reduce_numbers_by_block, reduce_numbers, 256);

extern "C" __global__ void scan_numbers_by_block(ReduceArgs a) {
    with_reducer(a, [&](auto reducer) {
        using Wide = decltype(reducer.identity());
        constexpr unsigned each = tile_size / block_threads;
        const unsigned first = blockIdx.x * tile_size + threadIdx.x * each;
        Wide values[each], own = 0, total = 0;
        for (unsigned k = 0; k < each; ++k) own += values[k] = first + k < a.count ? reducer.read(first + k) : 0;
        Wide sum = kernels::read_number<Wide>(a.before, blockIdx.x) + block_scan(reducer, own, total);
        for (unsigned k = 0; k < each; ++k) {
            if (first + k < a.count) reducer.write(first + k, a.is_inclusive ? sum + values[k] : sum);
            sum += values[k];
        }
    });
}
VARIANT(scan_numbers_by_block, scan_numbers, 256);

// Exchanges two buffers' contents, where one is GL's and so their memory cannot be. One thread does one byte.
extern "C" __global__ void swap_bytes(kernels::SwapArgs a) {
    for (auto i : items(a.a.size)) {
        const unsigned char held = a.a[i];
        a.a[i] = a.b[i];
        a.b[i] = held;
    }
}
COST(swap_bytes, .bytes = 4);

// Sixteen bytes at a time, which is the widest load. Both buffers start at a multiple of that.
extern "C" __global__ void swap_bytes_in_sixteens(kernels::SwapArgs a) {
    auto *first = reinterpret_cast<uint4*>(a.a.data), *second = reinterpret_cast<uint4*>(a.b.data);
    const auto exchange = [](auto& x, auto& y) {
        const auto held = x;
        x = y;
        y = held;
    };
    for (auto i : items(a.a.size / 16)) exchange(first[i], second[i]);
    for (auto i : items(a.a.size % 16)) exchange(a.a[a.a.size - 1 - i], a.b[a.a.size - 1 - i]);
}
VARIANT(swap_bytes_in_sixteens, swap_bytes, cpu);
