#pragma once

#include <heddle/points.h>

#include "interop/buffer_manager.h"
#include "kernels/particles/splat_args.h"

namespace heddle::particles {

class ParticleSystem;

/// A PointLook in the form that kernels and shaders take.
struct PointMaterial {
    /// Throws if it is not valid.
    static PointMaterial of(const PointLook& look);
    static PointMaterial glowing(Color cold, Color hot, float size, PointStyle style = PointStyle::glow);

    PointStyle style = PointStyle::glow;
    kernels::Ramp ramp{};
    std::array<float, kernels::Ramp::key_count> opacities{};
    std::shared_ptr<const Image> texture = {};
    float fade_distance = 0, streak_seconds = 0, spin_radians = 0;
    bool casts_shadow = true;
};

/// One buffer of points or particles, as one frame draws it.
struct PointBatch {
    interop::Storage* points;
    unsigned count;
    PointMaterial material;
    interop::Storage* velocities = nullptr;
    std::optional<detail::PackedScales> scales = {};  ///< If `points` are packed particles.
    bool is_mortal = false;                           ///< If so, w is an age, and only points from 0 up to 1 are drawn.
    float lead_seconds = 0;          ///< Points are drawn this far along their velocities. It may be negative.
    bool shares_its_buffer = false;  ///< If so, GL needs all of it, even if this batch is splatted.

    const interop::Storage* order = nullptr;  ///< From far to near, if it is alpha blended.
    bool is_splatted = false;
    /// If set, `page` of that system has a step left to take in this frame, which the splatter fuses with drawing.
    ParticleSystem* mover = nullptr;
    std::size_t page = 0;

    [[nodiscard]] bool is_solid() const { return material.style == PointStyle::sphere; }
    [[nodiscard]] bool casts_shadow() const { return is_solid() && material.casts_shadow; }
    [[nodiscard]] bool is_liquid() const { return material.style == PointStyle::liquid; }
    [[nodiscard]] bool is_blended() const { return material.style == PointStyle::blended; }
    [[nodiscard]] bool is_additive() const { return !is_solid() && !is_liquid() && !is_blended(); }
    [[nodiscard]] bool is_plain_glow() const { return material.style == PointStyle::glow && !material.texture; }
    [[nodiscard]] bool can_be_splatted() const { return is_solid() || is_liquid() || is_plain_glow(); }
    [[nodiscard]] bool reads_velocities() const {
        return velocities != nullptr && (lead_seconds != 0 || material.style == PointStyle::streak);
    }

    /// Within a phase: the batch as kernels read it.
    [[nodiscard]] kernels::PointBatchView view() const;
    /// Before a phase: limits the copies to GL to what GL will draw.
    void offer_to_gl() const;
};

}  // namespace heddle::particles
