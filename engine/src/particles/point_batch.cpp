#include "particles/point_batch.h"

#include <heddle/error.h>

#include "assets/images.h"
#include "particles/particle_options.h"

namespace heddle::particles {
namespace {

constexpr unsigned key_count = kernels::Ramp::key_count;

template <class T>
T at_key(std::span<const T> values, unsigned key) {
    const std::size_t last = values.size() - 1, steps = key * last, before = steps / (key_count - 1);
    return mix(values[before], values[std::min(before + 1, last)],
               static_cast<float>(steps % (key_count - 1)) / (key_count - 1));
}

void validate(const PointLook& look) {
    const auto require = [](bool holds, const char* cause) {
        if (!holds) throw Error(Blame::input, "use that look for points", cause);
    };
    for (const std::size_t entries : {look.colors.size(), look.sizes.size(), look.opacities.size()})
        require(entries >= 1 && entries <= key_count,
                "`colors`, `sizes` and `opacities` must each have 1 to 13 entries");
    require(std::ranges::all_of(look.colors, are_amounts), "`colors` must be finite, and not negative");
    require(std::ranges::all_of(look.sizes, is_amount), "`sizes` must be finite, and not negative");
    for (const float opacity : look.opacities) require(opacity >= 0 && opacity <= 1, "`opacities` must be from 0 to 1");
    require(is_amount(look.brightness) && is_amount(look.fade_distance) && is_amount(look.streak_seconds),
            "`brightness`, `fade_distance` and `streak_seconds` must be finite, and not negative");
    require(std::isfinite(look.spin_radians), "`spin_radians` must be finite");
    require(!look.texture || assets::is_whole(*look.texture),
            "its texture's pixels do not match its size, or it is over 16,384 across");
}

}  // namespace

PointMaterial PointMaterial::of(const PointLook& look) {
    validate(look);
    const bool is_sprite = look.style == PointStyle::glow || look.style == PointStyle::blended;
    PointMaterial material{look.style,
                           {},
                           {},
                           is_sprite ? look.texture : nullptr,
                           look.fade_distance,
                           look.streak_seconds,
                           look.spin_radians,
                           look.casts_shadow};
    for (unsigned key = 0; key < key_count; ++key) {
        material.ramp.keys[key] =
            with_w(at_key<Color>(look.colors, key) * look.brightness, at_key<float>(look.sizes, key));
        material.opacities[key] = at_key<float>(look.opacities, key);
    }
    return material;
}

PointMaterial PointMaterial::glowing(Color cold, Color hot, float size, PointStyle style) {
    PointMaterial material{style};
    for (unsigned key = 0; key < key_count; ++key)
        material.ramp.keys[key] = with_w(at_key<Color>(std::array{cold, hot}, key), size);
    return material;
}

kernels::PointBatchView PointBatch::view() const {
    interop::BufferManager& buffers = *points->manager;
    const interop::Range all{0, count * sizeof(float4)};
    kernels::PointBatchView view{count, {}, {}, {}, scales.value_or(detail::PackedScales{}), lead_seconds, is_mortal};
    if (scales)
        view.packed = buffers.span<const uint4>(*points, all);
    else
        view.positions = buffers.span<const float4>(*points, all);
    if (reads_velocities()) view.velocities = buffers.span<const float4>(*velocities, all);
    return view;
}

void PointBatch::offer_to_gl() const {
    if (shares_its_buffer) return;
    const std::size_t drawn_bytes = is_splatted ? 0 : count * sizeof(float4);
    interop::BufferManager::limit_copies(*points, drawn_bytes);
    if (velocities == nullptr) return;
    if (reads_velocities() && !is_splatted) velocities->manager->show_to_gl(*velocities);
    interop::BufferManager::limit_copies(*velocities, reads_velocities() ? drawn_bytes : 0);
}

}  // namespace heddle::particles
