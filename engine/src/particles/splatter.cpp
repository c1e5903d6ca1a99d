#include "particles/splatter.h"

#include <cmath>

#include "particles/particle_system.h"

namespace heddle::particles {
namespace {

/// The launch for glow. Each block gets enough points to pay for its tile, but there are enough blocks to fill a GPU.
compute::Work glow_work(unsigned count) {
    constexpr unsigned block = 256, enough_blocks = 4096;
    const unsigned each = block * std::clamp(count / (block * enough_blocks), 2U, kernels::GlowArgs::max_per_thread);
    return {count, 0, LaunchShape{{(count + each - 1) / each}, {block}}};
}

}  // namespace

void Splatter::prepare(const PointWork& work, Size size, bool tests_depth, bool has_layers) {
    const std::size_t pixels = static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height);
    const auto provide = [&](auto& plane, bool is_needed, const char* name, interop::Role role) {
        if (is_needed && !plane) plane.emplace(buffers_, name, role, pixels);
        if (is_needed) plane->fit(pixels);
    };
    const bool has_glow = work.splats_glow();
    tests_depth_ = has_glow && tests_depth;
    has_layers_ = has_glow && has_layers;
    provide(solids, work.splats_solids(), "nearest points", interop::Role::to_gl);
    provide(liquid, work.splats_liquid(), "nearest liquid", interop::Role::to_gl);
    provide(light_, has_glow, "light in fixed point", interop::Role::compute);
    provide(overflow_, has_glow, "light that overflowed", interop::Role::compute);
    provide(glow, has_glow, "splatted light", interop::Role::to_gl);
    provide(solid_distances, tests_depth_, "solid distances", interop::Role::from_gl);
    if (solid_distances) interop::BufferManager::limit_copies(solid_distances->storage(), 0);
    provide(transmittances, has_layers_, "transmittances for kernels", interop::Role::from_gl);
    if (transmittances) interop::BufferManager::limit_copies(transmittances->storage(), 0);

    if ((solids || liquid) && model_points_ == nullptr) {
        spheres_ = &kernels_.load_own("particles/nearest.cu", "splat_spheres");
        model_points_ = &kernels_.load_own("particles/nearest.cu", "splat_model_points");
    }
    if (has_glow && resolve_light_ == nullptr) {
        splat_ = &kernels_.load_own("particles/splat.cu", "splat_glow");
        move_and_splat_ = &kernels_.load_own("particles/splat.cu", "move_and_splat");
        resolve_light_ = &kernels_.load_own("particles/splat.cu", "develop_light");
        find_distances_ = &kernels_.load_own("particles/splat.cu", "find_distances");
    }
}

void Splatter::draw_nearest(const PointWork& work, const kernels::Projection& projection) {
    const auto solid_pixels = work.splats_solids() ? solids->zeroed() : Span<unsigned long long>{};
    const auto liquid_pixels = work.splats_liquid() ? liquid->zeroed() : Span<unsigned long long>{};
    for (const PointBatch& batch : work.batches) {
        if (!batch.is_splatted || batch.is_plain_glow()) continue;
        kernels::SphereArgs args{projection, batch.material.ramp, batch.view(),
                                 batch.is_solid() ? solid_pixels : liquid_pixels};
        // A liquid is coloured after smoothing, so its pixels hold w in place of red. Pixels store square roots.
        for (unsigned key = 0; batch.is_liquid() && key < kernels::Ramp::key_count; ++key)
            args.ramp.keys[key].x = std::pow(static_cast<float>(key) / (kernels::Ramp::key_count - 1), 2.0F);
        kernels_.run(*spheres_, batch.count, args);
    }
}

void Splatter::find_distances(const kernels::Projection& projection, Span<const unsigned long long> visibility_buffer) {
    kernels_.run(*find_distances_, solid_distances->size(),
                 kernels::DistanceArgs{projection, visibility_buffer, solid_distances->out()});
}

void Splatter::draw_glow(const PointWork& work, const kernels::Projection& projection) {
    if (!work.splats_glow()) return;
    const kernels::LightPlanes planes{light_->out(), overflow_->out()};
    for (const PointBatch& batch : work.batches) {
        if (!batch.is_splatted || !batch.is_plain_glow() || batch.count == 0) continue;
        const float fade_per_metre = 1 / std::max(batch.material.fade_distance, 1e-20F);
        const Span<const float> distances = tests_depth_ ? solid_distances->in() : Span<const float>{};
        kernels::GlowArgs args{projection,   batch.material.ramp,
                               batch.view(), fade_per_metre,
                               distances,    has_layers_ ? transmittances->in() : Span<const uint4>{},
                               planes};
        if (batch.mover == nullptr) {
            kernels_.run(*splat_, glow_work(batch.count), args);
            continue;
        }
        batch.mover->each_run(batch.page, [&](const ParticleStep& step) {
            args.batch = {step.count, {}, {}, {}, {}, batch.lead_seconds, true};
            kernels_.run(*move_and_splat_, glow_work(step.count), kernels::MovingGlowArgs{step, args});
        });
    }
    kernels_.run(*resolve_light_, glow->size(), kernels::DevelopArgs{planes, glow->out()});
}

}  // namespace heddle::particles
