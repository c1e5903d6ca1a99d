#include "particles/particle_options.h"

#include <heddle/error.h>

#include <algorithm>

namespace heddle::particles {
namespace {

void require(bool holds, const char* cause) {
    if (!holds) throw Error(Blame::input, "use those particle options", cause);
}

bool is_finite(float3 v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}
bool is_direction(float3 v) {
    return is_finite(v) && length(normalize(v)) > 0.5F;
}

void validate(const Emitter& e) {
    require(is_finite(e.position) && is_direction(e.direction),
            "an emitter's `position` and `direction` must be finite, and `direction` not zero");
    require(is_amount(e.spread_radians) && is_amount(e.radius) && are_amounts(e.half_size),
            "an emitter's `spread_radians`, `radius` and `half_size` must be finite, and not negative");
    require(std::isfinite(e.speed.y - e.speed.x) && e.speed.x <= e.speed.y,
            "an emitter's `speed` must be the least and then the most");
    require(e.life_seconds.x >= 1e-6F && e.life_seconds.x <= e.life_seconds.y && std::isfinite(e.life_seconds.y),
            "an emitter's `life_seconds` must be the least and then the most, and above zero");
    require(is_amount(e.rate.value_or(0)), "an emitter's `rate` must be finite, and not negative");
    require((e.shape == EmitterShape::surface) == e.surface.has_value(),
            "an emitter needs `surface` if its shape is `surface`, and only then");
    for (const Burst& burst : e.bursts)
        require(is_amount(burst.at_seconds) && is_amount(burst.every_seconds),
                "a burst's times must be finite, and not negative");
}

void validate(const Collider& c, const ParticlesOptions& options) {
    require(is_finite(c.position) && is_direction(c.normal),
            "a collider's `position` and `normal` must be finite, and `normal` not zero");
    require(is_amount(c.radius) && are_amounts(c.half_size) && is_amount(c.bounce) && is_amount(c.friction),
            "a collider's `radius`, `half_size`, `bounce` and `friction` must be finite, and not negative");
    if (c.shape != Collider::Shape::height_field) return;
    const std::size_t columns = options.height_columns, count = options.heights.size();
    require(columns >= 2 && count % columns == 0 && count / columns >= 2,
            "a height field needs `heights` to be two or more whole rows, of two or more `height_columns`");
    require(c.half_size.x > 1e-9F && c.half_size.z > 1e-9F, "a height field needs a `half_size` in x and z");
}

const Tunable& declare_scale(Tunables& tunables, const char* name, const char* help, double low, double high) {
    return tunables.declare({.name = name, .help = help, .initial = {1}, .low = low, .high = high});
}

float value_of(const Tunable& tunable) {
    return static_cast<float>(tunable.value[0]);
}

}  // namespace

ParticleScales::ParticleScales(Tunables& tunables)
    : gravity(declare_scale(tunables, "particles.gravity", "Multiplies each system's gravity", -1, 3)),
      drag(declare_scale(tunables, "particles.drag", "Multiplies each system's drag", 0, 10)),
      launch_speed(declare_scale(tunables, "particles.launch_speed", "Multiplies each emitter's speed", 0, 3)) {}

void validate(const ParticlesOptions& options) {
    require(!options.emitters.empty(), "`emitters` is empty");
    for (const Emitter& emitter : options.emitters) validate(emitter);
    require(is_finite(options.gravity) && is_amount(options.drag),
            "`gravity` and `drag` must be finite, and `drag` not negative");
    require(options.fields.size() <= ParticleStep::max_fields, "there can be at most 8 `fields`");
    require(options.colliders.size() <= ParticleStep::max_colliders, "there can be at most 8 `colliders`");
    for (const ForceField& f : options.fields)
        require(is_finite(f.position) && is_direction(f.axis) && std::isfinite(f.strength) && f.radius > 1e-9F &&
                    is_amount(f.radius),
                "a field's values must be finite, its `axis` not zero and its `radius` above zero");
    for (const Collider& collider : options.colliders) validate(collider, options);
    require(options.step_seconds >= 1e-5F && std::isfinite(options.step_seconds),
            "`step_seconds` must be finite, and 0.00001 or more");
    require(options.warm_up_seconds >= 0 && options.warm_up_seconds <= 10'000 * options.step_seconds,
            "`warm_up_seconds` must be from 0 to 10,000 steps");
    if (!options.packing) return;
    const float3 extent = options.packing->bounds.high - options.packing->bounds.low;
    require(is_finite(extent) && std::min({extent.x, extent.y, extent.z, options.packing->max_speed}) > 1e-9F &&
                std::isfinite(options.packing->max_speed),
            "`packing` needs finite bounds with `high` above `low`, and a `max_speed` above zero");
}

detail::PackedScales scales_of(const Packing& packing) {
    const float3 unit = (packing.bounds.high - packing.bounds.low) / 0x1p21F;
    const float speed_unit = packing.max_speed / 0x1p15F;
    return {(packing.bounds.low + packing.bounds.high) / 2, speed_unit, unit, 1 / speed_unit, 1 / unit, 0};
}

ParticleStep describe_forces(const ParticlesOptions& options, const ParticleScales& scales, double time) {
    constexpr double noise_radians_a_second = 0.3;
    ParticleStep step{};
    step.dt = options.step_seconds;
    step.time = time;
    step.gravity = options.gravity * value_of(scales.gravity);
    step.drag = options.drag * std::max(value_of(scales.drag), 0.0F);
    step.speed_kept = std::exp(-step.drag * step.dt);
    step.noise_phase = static_cast<float>(std::remainder(time * noise_radians_a_second, 2 * double{pi}));
    for (ForceField field : options.fields) {
        field.axis = normalize(field.axis);
        step.fields[step.field_count++] = field;
    }
    for (Collider collider : options.colliders) {
        collider.normal = normalize(collider.normal);
        step.colliders[step.collider_count++] = collider;
    }
    return step;
}

detail::Source describe_source(const Emitter& e, const ParticleScales& scales) {
    const float3 axis = normalize(e.direction);
    const float spread = std::min(e.spread_radians, pi), cosine = std::cos(spread);
    const float2 speed = e.speed * value_of(scales.launch_speed);
    return {e.shape, e.position, {}, axis, e.half_size, e.radius, spread, cosine, speed, e.life_seconds, {}};
}

double bursts_between(const Emitter& emitter, double start, double end) {
    double births = 0;
    for (const Burst& burst : emitter.bursts) {
        const auto times_before = [&](double time) {
            if (time <= burst.at_seconds) return 0.0;
            return burst.every_seconds > 0 ? std::ceil((time - burst.at_seconds) / burst.every_seconds) : 1.0;
        };
        births += (times_before(end) - times_before(start)) * static_cast<double>(burst.count);
    }
    return births;
}

}  // namespace heddle::particles
