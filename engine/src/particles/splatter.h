#pragma once

#include "compute/kernels.h"
#include "interop/pool.h"
#include "particles/point_batch.h"

namespace heddle::particles {

/// What one frame draws as points, and by which path.
struct PointWork {
    std::span<const PointBatch> batches;
    bool splats_models = false;  ///< Whether kernels draw the plain points of models.
    float model_point_scale = 1;

    [[nodiscard]] bool splats(bool (PointBatch::*is_of_kind)() const) const {
        return std::ranges::any_of(batches, [&](const PointBatch& c) { return c.is_splatted && (c.*is_of_kind)(); });
    }
    [[nodiscard]] bool leaves_to_gl(bool (PointBatch::*is_of_kind)() const) const {
        return std::ranges::any_of(batches, [&](const PointBatch& c) { return !c.is_splatted && (c.*is_of_kind)(); });
    }
    [[nodiscard]] bool splats_solids() const { return splats_models || splats(&PointBatch::is_solid); }
    [[nodiscard]] bool splats_liquid() const { return splats(&PointBatch::is_liquid); }
    [[nodiscard]] bool splats_glow() const { return splats(&PointBatch::is_plain_glow); }
};

/// Point splatting: kernels project each point and write its pixels with atomics, in place of GL's rasteriser. Solid
/// points keep the nearest (particles/nearest.cu), and glowing ones add up (particles/splat.cu). Batches go in, and
/// buffers of pixels come out, which render/passes/splat_pass.h merges into GL's targets.
class Splatter : core::NonCopyable {
public:
    /// `solid_distances` is bound as a storage block, and drivers need only allow 128 MiB in one.
    static constexpr std::size_t max_pixels = std::size_t{1} << 25U;

    Splatter(interop::BufferManager& buffers, compute::Kernels& kernels) : buffers_(buffers), kernels_(kernels) {}

    /// Before a phase. With `tests_depth`, GL or `find_distances` is to fill `solid_distances` before glow is drawn.
    /// With `has_layers`, GL is to fill `transmittances`.
    void prepare(const PointWork& work, Size size, bool tests_depth, bool has_layers);
    /// Within a phase: draws the solid and the liquid batches.
    void draw_nearest(const PointWork& work, const kernels::Projection& projection);
    /// Draws a model's points. Call it after `draw_nearest`, which clears `solids`.
    void draw_model(const kernels::ModelPointArgs& args) { kernels_.run(*model_points_, args.vertices.size, args); }
    void find_distances(const kernels::Projection& projection, Span<const unsigned long long> visibility_buffer);
    void draw_glow(const PointWork& work, const kernels::Projection& projection);

    /// Each has an element for each pixel, once a frame has needed it.
    std::optional<interop::Pool<unsigned long long>> solids, liquid;
    std::optional<interop::Pool<float3>> glow;
    std::optional<interop::Pool<float>> solid_distances;
    std::optional<interop::Pool<uint4>> transmittances;

private:
    interop::BufferManager& buffers_;
    compute::Kernels& kernels_;
    bool tests_depth_ = false, has_layers_ = false;
    std::optional<interop::Pool<unsigned long long>> light_;
    std::optional<interop::Pool<uint3>> overflow_;
    compute::KernelState *spheres_ = nullptr, *model_points_ = nullptr;
    compute::KernelState *splat_ = nullptr, *move_and_splat_ = nullptr, *resolve_light_ = nullptr,
                         *find_distances_ = nullptr;
};

}  // namespace heddle::particles
