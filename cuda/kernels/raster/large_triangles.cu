// A tiled software rasteriser for the large and clipped triangles that raster.cu lists. Each tile of 64 x 64 pixels
// finds those that touch it, and keeps the nearest in the visibility buffer or a shadow map. It alone writes its
// pixels, so it needs no atomics, and the work is spread evenly however large a triangle is.
#include "large_triangle.cuh"

using kernels::RasterArgs, kernels::Tile, kernels::TileCoverage;
using Word = unsigned long long;

// Returns the index of a pixel in the view's target, which is the visibility buffer or the shadows.
__device__ unsigned index_of(const RasterArgs& a, const Tile& tile, int x, int y) {
    const kernels::RasterView& view = a.views[tile.view];
    return view.first_pixel - (tile.view > 0 ? a.visibility_buffer.size : 0) +
           static_cast<unsigned>(y * view.projection.size.x + x);
}

// Depth-tests the columns from `from` up to `to` of one row. `pixels` starts at the tile's left edge.
template <class Pixel>
__device__ void fill_row(const TileCoverage t, Pixel* pixels, int row, int from, int to) {
    for (int column = from; column < to; ++column) {
        const unsigned bits = t.depth_bits(column, row);
        const auto own = static_cast<Pixel>(sizeof(Pixel) > 4 && bits != 0 ? Word{bits} << 32U | t.id : bits);
        pixels[column] = own > pixels[column] ? own : pixels[column];
    }
}

// One thread draws one tile. There are few tiles, so blocks are small.
extern "C" __global__ void __launch_bounds__(32) rasterise_large(RasterArgs a) {
    for (auto i : items(a.tile_count)) {
        const Tile tile(a, i);
        for (unsigned slot = tile.first_slot; slot < tile.end_slot; ++slot) {
            const ushort4 box = a.large_boxes[slot];
            if (!tile.meets(box)) continue;
            const TileCoverage t(a.large[slot], a.views[tile.view].projection, tile);
            const int from = max(box.x - tile.first.x, 0), to = min(+box.z, tile.end.x) - tile.first.x;
            for (int y = max(+box.y, tile.first.y); y < min(+box.w, tile.end.y); ++y) {
                const int row = y - tile.first.y;
                if (!t.may_cover({from, row}, {to - 1, row})) continue;
                const unsigned at = index_of(a, tile, tile.first.x, y);
                if (tile.view == 0)
                    fill_row(t, &a.visibility_buffer[at], row, from, to);
                else
                    fill_row(t, &a.shadows[at], row, from, to);
            }
        }
    }
}
// This is the cost of a tile of a shadow map that is covered twice.
COST(rasterise_large, .bytes = 2 * 4096 * sizeof(unsigned), .operations = 2 * 4096 * 12);
COMPARE(rasterise_large, within(a.visibility_buffer, 1e-4, 0.002), within(a.shadows, 1e-4, 0.002));

constexpr unsigned block_threads = 256;
constexpr int thread_rows = 16;

// A block draws one tile. In each round its threads test a triangle each, and set up in shared memory those that touch
// the tile. Each warp then tests those against its own 32 x 16 pixels, which stay in registers until the end.
extern "C" __global__ void __launch_bounds__(block_threads) rasterise_large_by_block(RasterArgs a) {
    __shared__ TileCoverage found[block_threads];
    __shared__ unsigned found_count;
    if (blockIdx.x >= a.tile_count) return;
    const Tile tile(a, blockIdx.x);
    const int column = static_cast<int>(threadIdx.x) % kernels::raster_tile_side,
              first_row = static_cast<int>(threadIdx.x) / kernels::raster_tile_side * thread_rows;
    unsigned depths[thread_rows]{}, ids[thread_rows]{};
    for (unsigned first = tile.first_slot; first < tile.end_slot; first += block_threads) {
        const unsigned slot = first + threadIdx.x;
        const bool is_near = slot < tile.end_slot && tile.meets(a.large_boxes[slot]);
        if (__syncthreads_or(is_near ? 1 : 0) == 0) continue;
        if (threadIdx.x == 0) found_count = 0;
        __syncthreads();
        if (is_near) {
            const TileCoverage t(a.large[slot], a.views[tile.view].projection, tile);
            if (t.may_cover({0, 0}, {tile.end.x - tile.first.x - 1, tile.end.y - tile.first.y - 1}))
                found[atomicAdd(&found_count, 1U)] = t;
        }
        __syncthreads();
        for (unsigned k = 0; k < found_count; ++k) {
            const TileCoverage t = found[k];
            if (!t.may_cover({column / 32 * 32, first_row}, {column / 32 * 32 + 31, first_row + thread_rows - 1}))
                continue;
#pragma unroll
            for (int row = 0; row < thread_rows; ++row) {
                const unsigned bits = t.depth_bits(column, first_row + row);
                if ((Word{bits} << 32U | t.id) < (Word{depths[row]} << 32U | ids[row])) continue;
                depths[row] = bits;
                ids[row] = t.id;
            }
        }
    }
    // An atomic whose result is unused is one instruction that nothing waits for, where a load and a store are two.
#pragma unroll
    for (int row = 0; row < thread_rows; ++row) {
        const int x = tile.first.x + column, y = tile.first.y + first_row + row;
        if (depths[row] == 0 || x >= tile.end.x || y >= tile.end.y) continue;
        if (tile.view == 0)
            atomicMax(&a.visibility_buffer[index_of(a, tile, x, y)], Word{depths[row]} << 32U | ids[row]);
        else
            atomicMax(&a.shadows[index_of(a, tile, x, y)], depths[row]);
    }
}
VARIANT(rasterise_large_by_block, rasterise_large, 256);
