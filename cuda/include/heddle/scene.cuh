// The declarations of a one-file scene, which `heddle play` runs with no host code. docs/scene-files.md is the manual.
//
//     BUFFER(float4, position, 1000);
//     __global__ void move(Span<float4> position, float time) { ... }   // parameters are filled in by name
//     EACH_FRAME(move, 1000);
//     DRAW_POINTS(position, .size = 0.1f);
#pragma once

#include <heddle/detail/scene_item.h>
#include <heddle/kernel.cuh>

namespace heddle {

inline constexpr Sky day{{0.5F, 0.7F, 0.6F},   {2.8F, 2.6F, 2.3F},   {0.16F, 0.28F, 0.55F},
                         {0.55F, 0.62F, 0.7F}, {0.2F, 0.19F, 0.18F}, 0};
inline constexpr Sky night{
    {0, -1, 0}, {0, 0, 0}, {0.001F, 0.001F, 0.004F}, {0.004F, 0.004F, 0.012F}, {0.001F, 0.001F, 0.003F}, 0};

inline constexpr ColorMap viridis = ColorMap::viridis, plasma = ColorMap::plasma, inferno = ColorMap::inferno,
                          magma = ColorMap::magma, cividis = ColorMap::cividis, turbo = ColorMap::turbo,
                          coolwarm = ColorMap::coolwarm, grey = ColorMap::grey, gray = ColorMap::grey;

/// Returns `--count` if given, or else `usual`. The CPU backend prefers `on_cpu`, except when it checks the GPU.
HEDDLE_FN constexpr long long count_or([[maybe_unused]] long long usual, [[maybe_unused]] long long on_cpu = 0) {
#if defined(HEDDLE_COUNT)
    return HEDDLE_COUNT;
#elif defined(HEDDLE_GPU_COUNTS) || (defined(HEDDLE_GPU_BUILD) && !defined(HEDDLE_CPU_COUNTS))
    return usual;
#else
    return on_cpu > 0 ? on_cpu : usual;
#endif
}

/// A launch's block size, and its dynamic shared memory.
struct Blocks {
    unsigned x, y, shared_bytes;
};
HEDDLE_FN constexpr Blocks blocks_of(unsigned x, unsigned y = 1, unsigned shared_bytes = 0) {
    return {x, y, shared_bytes};
}

namespace detail {

/// Builds a SceneItem at compile time.
struct Declared {
    SceneItem item{};

    HEDDLE_FN constexpr Declared(SceneItemKind kind, const char* name = "", const char* second = "") {
        item.kind = kind;
        item.look.colors = item.look.values = nullptr;
        append(name);
        append(second);
    }

    HEDDLE_FN constexpr void append(const char* text) {
        do {
            if (item.text_size < SceneItem::text_bytes) item.texts[item.text_size] = *text;
            ++item.text_size;
        } while (*text++ != '\0');
    }

    HEDDLE_FN constexpr Declared& sized(long long count) {
        item.extent[item.rank++] = count;
        return *this;
    }
    HEDDLE_FN constexpr Declared& sized(long long width, long long height) { return sized(width).sized(height); }
    HEDDLE_FN constexpr Declared& sized(long long width, long long height, long long depth) {
        return sized(width, height).sized(depth);
    }
    HEDDLE_FN constexpr Declared& in(Blocks blocks, unsigned depth = 1) {
        item.block = {blocks.x, blocks.y, depth};
        item.shared_bytes = blocks.shared_bytes;
        return *this;
    }
    HEDDLE_FN constexpr Declared& sized(long long count, Blocks blocks) { return sized(count).in(blocks); }
    HEDDLE_FN constexpr Declared& sized(long long width, long long height, Blocks blocks) {
        return sized(width, height).in(blocks);
    }
    HEDDLE_FN constexpr Declared& sized(long long width, long long height, long long depth, Blocks blocks) {
        return sized(width, height, depth).in(blocks);
    }
    HEDDLE_FN constexpr Declared& sized(long long width, long long height, long long depth, dim3 block,
                                        unsigned shared_bytes = 0) {
        return sized(width, height, depth).in({block.x, block.y, shared_bytes}, block.z);
    }
    /// A template, so that two plain numbers, which also convert to dim3, are a width and a height.
    template <class Grid, class Block>
    requires(same_type<Grid, dim3> || same_type<Block, dim3>) HEDDLE_FN
        constexpr Declared& sized(Grid grid, Block block, unsigned long long shared_bytes = 0) {
        item.grid = dim3(grid);
        item.block = dim3(block);
        item.shared_bytes = static_cast<unsigned>(shared_bytes);
        item.is_spelled_out = true;
        return *this;
    }
    HEDDLE_FN constexpr Declared& with(const Look& look) {
        item.look = look;
        item.look.colors = item.look.values = nullptr;
        append(look.colors);
        append(look.values);
        return *this;
    }
    HEDDLE_FN constexpr Declared& shown(const FieldLook& look) {
        item.field = look;
        return *this;
    }
    HEDDLE_FN constexpr Declared& at_level(double level) {
        item.field.level = level;
        return *this;
    }
    HEDDLE_FN constexpr Declared& sampled(const TextureOptions& options) {
        item.texture = options;
        return *this;
    }
    HEDDLE_FN constexpr Declared& binning(long long count, float radius, float3 low, float3 high) {
        item.radius = radius;
        return sized(count).seen(low, high);
    }
    HEDDLE_FN constexpr Declared& under(const Sky& sky) {
        item.sky = sky;
        return *this;
    }
    HEDDLE_FN constexpr Declared& seen(float3 eye, float3 target) {
        item.eye = eye;
        item.target = target;
        return *this;
    }
};

}  // namespace detail
}  // namespace heddle

#define HEDDLE_ITEM(kind, ...) \
    ::heddle::detail::Declared(::heddle::detail::SceneItemKind::kind __VA_OPT__(, ) __VA_ARGS__)

// The engine expands each declaration again after the end of the file, where it can number them: NVRTC has no
// __COUNTER__. Other tools just check it.
#ifdef HEDDLE_REWRITTEN
#define HEDDLE_DECLARE(...) static_assert(true);
#else
#define HEDDLE_DECLARE(...) static_assert(__VA_ARGS__.item.extent[0] >= 0)
#endif

/// BUFFER(type, name, sizes...): an array of one to three sizes, x fastest. It starts as zeros, and keeps its contents
/// across edits while its type and sizes stay the same.
#define BUFFER(...) HEDDLE_DECLARE(HEDDLE_BUFFER(__VA_ARGS__))
#define HEDDLE_BUFFER(type, name, ...) HEDDLE_ITEM(buffer, #name).sized(__VA_ARGS__)
/// Fills a buffer from a .npy file or an image, at each start.
#define LOAD(buffer, path) HEDDLE_DECLARE(HEDDLE_ITEM(load, #buffer, path))

/// For steps. A texture has its buffer's type and shape, and may end with designated initialisers for TextureOptions.
#define TEXTURE(name, buffer, ...) HEDDLE_DECLARE(HEDDLE_ITEM(texture, #name, #buffer).sampled({__VA_ARGS__}))
/// NEIGHBOUR_GRID(name, count, radius, {low corner}, {high corner})
#define NEIGHBOUR_GRID(name, ...) HEDDLE_DECLARE(HEDDLE_ITEM(neighbour_grid, #name).binning(__VA_ARGS__))

/// These launch a kernel once, or in every frame. After the kernel come one to three sizes, and then optionally
/// `blocks_of`. Alternatively, give dim3(grid), dim3(block) and any bytes of shared memory. For AT_START and
/// EVERY_FRAME, which are not macros, see detail/steps.cuh.
#define ON_START(kernel, ...) HEDDLE_DECLARE(HEDDLE_ITEM(start).sized(__VA_ARGS__))
#define EACH_FRAME(kernel, ...) HEDDLE_DECLARE(HEDDLE_ITEM(each_frame).sized(__VA_ARGS__))

/// Each may end with designated initialisers for Look, such as `.size = 0.1f`.
#define DRAW_POINTS(positions, ...) HEDDLE_DECLARE(HEDDLE_ITEM(points, #positions).with({__VA_ARGS__}))
#define DRAW_LINES(ends, ...) HEDDLE_DECLARE(HEDDLE_ITEM(lines, #ends).with({__VA_ARGS__}))
#define DRAW_MESH(vertices, indices, ...) HEDDLE_DECLARE(HEDDLE_ITEM(mesh, #vertices, #indices).with({__VA_ARGS__}))
#define DRAW_GRID(vertices, columns, rows, ...) \
    HEDDLE_DECLARE(HEDDLE_ITEM(grid, #vertices).sized(columns, rows).with({__VA_ARGS__}))

/// Each may end with designated initialisers for FieldLook, such as `.map = viridis`.
#define HEDDLE_FIELD(kind, field, nx, ny, nz, ...) HEDDLE_ITEM(kind, #field).sized(nx, ny, nz).shown({__VA_ARGS__})
#define DRAW_IMAGE(field, nx, ny, ...) HEDDLE_DECLARE(HEDDLE_ITEM(image, #field).sized(nx, ny).shown({__VA_ARGS__}))
#define DRAW_SLICE(...) HEDDLE_DECLARE(HEDDLE_FIELD(slice, __VA_ARGS__))
#define DRAW_VOLUME(...) HEDDLE_DECLARE(HEDDLE_FIELD(volume, __VA_ARGS__))
#define DRAW_ARROWS(...) HEDDLE_DECLARE(HEDDLE_FIELD(arrows, __VA_ARGS__))
#define DRAW_STREAMLINES(...) HEDDLE_DECLARE(HEDDLE_FIELD(streamlines, __VA_ARGS__))
#define PLOT(values, ...) HEDDLE_DECLARE(HEDDLE_ITEM(plot, #values).shown({__VA_ARGS__}))
/// The level is a constant, or the name of a tunable.
#define DRAW_ISOSURFACE(field, nx, ny, nz, level, ...) \
    HEDDLE_DECLARE(HEDDLE_ITEM(isosurface, #field).sized(nx, ny, nz).shown({__VA_ARGS__}) HEDDLE_LEVEL(level))
#ifdef HEDDLE_REWRITTEN
#define HEDDLE_LEVEL(level) .at_level(level)
#else
#define HEDDLE_LEVEL(level)
#endif

#define CAMERA(...) HEDDLE_DECLARE(HEDDLE_ITEM(camera).seen(__VA_ARGS__))
#define SKY(...) HEDDLE_DECLARE(HEDDLE_ITEM(sky).under(__VA_ARGS__))
