// Continuous (swept) collision detection: tests the segment that a particle crosses in one step against each collider,
// so that it cannot tunnel through a thin one.
#pragma once

#include <heddle/detail/particle_state.cuh>

namespace heddle::detail {

/// Where a segment meets a collider. One that starts inside meets the nearest surface at once.
struct Contact {
    float when = 2;  ///< As a fraction of the segment. Above 1 for a miss.
    float3 normal = {};
    float depth = 0;  ///< How far the segment's end is behind the surface's tangent plane.
};

// Each takes the segment from `from` to `from + travel`, relative to the collider's position.

__device__ inline Contact sweep_plane(float3 from, float3 travel, float3 normal) {
    const float height = dot(from, normal), depth = -dot(from + travel, normal);
    if (!(depth > 0)) return {};
    return {height > 0 ? height / (height + depth) : 0, normal, depth};
}

__device__ inline Contact sweep_sphere(float3 from, float3 travel, float radius) {
    float when = 0;
    if (dot(from, from) > radius * radius) {
        const float squared = dot(travel, travel), closest = -dot(from, travel) / squared;
        const float3 nearest = from + travel * closest;
        const float spare = radius * radius - dot(nearest, nearest);
        if (!(closest > 0 && spare > 0)) return {};
        when = closest - sqrtf(spare / squared);
    }
    const float3 normal = normalize(from + travel * when);
    const float depth = radius - dot(from + travel, normal);
    return depth > 0 ? Contact{when, normal, depth} : Contact{};
}

/// The slab test.
__device__ inline Contact sweep_box(float3 from, float3 travel, float3 half_size) {
    const float3 depths = half_size - float3{fabsf(from.x), fabsf(from.y), fabsf(from.z)};
    const bool starts_inside = depths.x >= 0 && depths.y >= 0 && depths.z >= 0;
    // From outside, the face is the one that is entered last. From inside, it is the nearest.
    float latest = -3e38F, leaves = 1, face = 0;
    float3 normal{};
    const auto slab = [&](float at, float moves, float half, float depth, float3 axis) {
        const float side = copysignf(1, at), inwards = -moves * side;
        const float enters = starts_inside ? -depth : depth >= 0 ? -1 : inwards > 0 ? -depth / inwards : 2;
        if (moves != 0) leaves = fminf(leaves, (copysignf(half, moves) - at) / moves);
        if (!(enters > latest)) return;
        latest = enters;
        normal = axis * side;
        face = half;
    };
    slab(from.y, travel.y, half_size.y, depths.y, {0, 1, 0});
    slab(from.x, travel.x, half_size.x, depths.x, {1, 0, 0});
    slab(from.z, travel.z, half_size.z, depths.z, {0, 0, 1});
    const float depth = face - dot(from + travel, normal);
    return depth > 0 && (starts_inside || latest <= leaves) ? Contact{fmaxf(latest, 0), normal, depth} : Contact{};
}

/// Marches along the segment, two samples to a cell. Heights are bilinear, and past the field's edge there is no
/// ground.
__device__ inline Contact sweep_heights(const ParticleStep& step, float3 from, float3 travel, float3 half_size) {
    const unsigned columns = step.height_columns, rows = step.heights.size / columns;
    const float2 last{static_cast<float>(columns - 1), static_cast<float>(rows - 1)};
    const float2 per_metre = last / float2{2 * half_size.x, 2 * half_size.z};
    const float cells = fmaxf(fabsf(travel.x) * per_metre.x, fabsf(travel.z) * per_metre.y);
    const auto samples = static_cast<unsigned>(clamp(2 * cells, 0.0F, 2 * (last.x + last.y))) + 1;
    for (unsigned sample = 1; sample <= samples; ++sample) {
        const float when = static_cast<float>(sample) / static_cast<float>(samples);
        const float3 offset = from + travel * when;
        if (!(fabsf(offset.x) <= half_size.x && fabsf(offset.z) <= half_size.z)) continue;
        const float2 at = float2{offset.x + half_size.x, offset.z + half_size.z} * per_metre;
        const auto column = min(static_cast<unsigned>(at.x), columns - 2),
                   row = min(static_cast<unsigned>(at.y), rows - 2);
        const float across = at.x - static_cast<float>(column), along = at.y - static_cast<float>(row);
        const unsigned corner = row * columns + column;
        const float a = step.heights[corner], b = step.heights[corner + 1];
        const float c = step.heights[corner + columns], d = step.heights[corner + columns + 1];
        const float below = mix(mix(a, b, across), mix(c, d, across), along) - offset.y;
        if (!(below > 0)) continue;
        const float3 normal =
            normalize(float3{mix(a - b, c - d, along) * per_metre.x, 1, mix(a - c, b - d, across) * per_metre.y});
        return {when, normal, below * normal.y + fmaxf(-dot(travel, normal) * (1 - when), 0)};
    }
    return {};
}

__device__ inline Contact sweep(const ParticleStep& step, const Collider& collider, float3 from, float3 travel) {
    from -= collider.position;
    return collider.shape == Collider::Shape::plane    ? sweep_plane(from, travel, collider.normal)
           : collider.shape == Collider::Shape::sphere ? sweep_sphere(from, travel, collider.radius)
           : collider.shape == Collider::Shape::box    ? sweep_box(from, travel, collider.half_size)
                                                       : sweep_heights(step, from, travel, collider.half_size);
}

/// Restitution along the normal, and Coulomb friction across it.
__device__ inline float3 rebound(float3 velocity, float3 normal, const Collider& collider) {
    const float inwards = -dot(velocity, normal);
    if (inwards <= 0) return velocity;
    const float3 sliding = velocity + normal * inwards;
    const float lost = collider.friction * (1 + collider.bounce) * inwards / (length(sliding) + 1e-20F);
    return sliding * fmaxf(1 - lost, 0) + normal * (inwards * collider.bounce);
}

/// Stops a particle that has come from `from` at the first surface on its way. It slides along that for the rest of the
/// step, and may then meet the other colliders.
__device__ inline void collide(const ParticleStep& step, float3 from, Particle& p) {
    for (unsigned left = (1U << step.collider_count) - 1; left != 0 && p.age < 1;) {
        const float3 travel = p.position - from;
        Contact first;
        unsigned met = 0;
        for (unsigned c = 0; c < step.collider_count; ++c) {
            const Contact contact = (left >> c & 1U) != 0 ? sweep(step, step.colliders[c], from, travel) : Contact{};
            if (!(contact.when < first.when)) continue;
            first = contact;
            met = c;
        }
        if (first.when > 1) return;
        left &= ~(1U << met);
        if (step.colliders[met].kills) p.age = 1;
        from += travel * first.when;
        p.position += first.normal * first.depth;
        p.velocity = rebound(p.velocity, first.normal, step.colliders[met]);
    }
}

}  // namespace heddle::detail
