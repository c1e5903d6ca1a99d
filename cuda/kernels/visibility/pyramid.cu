// Builds each view's Hi-Z pyramid, level by level. One thread finds the farthest depth of 4 x 4 pixels or tiles. If GL
// has drawn some of the depth, shaders/passes/hi_z.glsl builds the first level, since CUDA cannot share a depth
// texture.
#include <heddle/kernel.cuh>

#include "pyramid_args.h"

// Returns the farthest of the 4 x 4 depths under one tile, in a grid of `size`. `depth_at` takes an index in that.
template <class DepthAt>
__device__ float farthest_under(unsigned tile, int2 size, DepthAt depth_at) {
    const int columns = (size.x + 3) / 4, left = static_cast<int>(tile) % columns * 4,
              bottom = static_cast<int>(tile) / columns * 4;
    float farthest = 1;
    for (int k = 0; k < 16; ++k) {
        const int index = min(bottom + k / 4, size.y - 1) * size.x + min(left + k % 4, size.x - 1);
        farthest = fminf(farthest, depth_at(static_cast<unsigned>(index)));
    }
    return farthest;
}

// Builds the first level.
extern "C" __global__ void reduce_pixels(kernels::FirstLevelArgs a) {
    for (auto i : items(a.depths.size)) {
        unsigned view = a.views.size - 1;
        while (a.views[view].first_tile[0] > i) --view;
        const int2 size = a.views[view].projection.size;
        const unsigned tile = i - a.views[view].first_tile[0],
                       first = (view - 1) * static_cast<unsigned>(size.x * size.y);
        const auto of_camera = [&](unsigned at) {
            return __uint_as_float(static_cast<unsigned>(a.visibility_buffer[at] >> 32U));
        };
        const auto of_sun = [&](unsigned at) { return __uint_as_float(a.shadows[first + at]); };
        a.depths[i] = view == 0 ? farthest_under(tile, size, of_camera) : farthest_under(tile, size, of_sun);
    }
}
COST(reduce_pixels, .bytes = 17 * sizeof(float), .operations = 16);

// Builds a later level from the one below.
extern "C" __global__ void reduce_depth(kernels::PyramidArgs a) {
    for (unsigned index = 0; index < a.views.size; ++index) {
        const kernels::CullView& view = a.views[index];
        const unsigned first_finer = view.first_tile[a.level - 1], first = view.first_tile[a.level];
        const int2 size = view.projection.size, finer = kernels::tiles_in(size, a.level - 1),
                   own = kernels::tiles_in(size, a.level);
        for (auto i : items(static_cast<unsigned>(own.x * own.y)))
            a.depths[first + i] = farthest_under(i, finer, [&](unsigned at) { return a.depths[first_finer + at]; });
    }
}
COST(reduce_depth, .bytes = 17 * sizeof(float), .operations = 16);
