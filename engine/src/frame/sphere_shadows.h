#pragma once

#include "particles/splatter.h"
#include "visibility/world.h"

namespace heddle::frame {

/// Draws the shadows of the spheres that kernels splat (particles/sphere_shadows.cu). GL draws those of the others.
class SphereShadows : core::NonCopyable {
public:
    SphereShadows(interop::BufferManager& buffers, compute::Kernels& kernels)
        : depths(buffers, "shadows of spheres", interop::Role::to_gl),
          kernels_(kernels),
          views_(buffers, "views for spheres"),
          splat_(kernels.load_own("particles/sphere_shadows.cu", "splat_sphere_shadows")) {}

    /// Before a phase.
    void prepare(std::span<const scene::View> views) {
        const std::vector<std::size_t> firsts = scene::first_texels(views);
        depths.resize(firsts.back());
        views_.resize(views.size());
        for (std::size_t i = 0; i < views.size(); ++i)
            views_.rows[i] = {views[i].projection, static_cast<unsigned>(firsts[i])};
    }

    /// Within a phase. `world` may be null.
    void draw(std::span<const particles::PointBatch> batches, const visibility::World* world) {
        views_.upload();
        if (world != nullptr) world->anchors.apply({}, views_.out());
        const Span<unsigned> cleared = depths.zeroed();
        for (const particles::PointBatch& batch : batches) {
            if (batch.is_splatted && batch.casts_shadow())
                kernels_.run(splat_, batch.count,
                             kernels::SphereShadowArgs{views_.in(), batch.material.ramp, batch.view(), cleared});
        }
    }

    interop::Pool<unsigned> depths;  ///< Laid out by `scene::first_texels`.

private:
    compute::Kernels& kernels_;
    visibility::ViewTable<kernels::RasterView> views_;
    compute::KernelState& splat_;
};

}  // namespace heddle::frame
