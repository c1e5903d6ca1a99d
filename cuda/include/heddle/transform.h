// Affine transforms and quaternions (x, y, z, w), for host code and kernels.
#pragma once

#include <heddle/vector_math.h>

namespace heddle {

/// The top three rows of a 4x4 matrix: `x`, `y` and `z` each give one coordinate of the result.
struct Transform {
    float4 x, y, z;
};
static_assert(sizeof(Transform) == 48, "shaders read a Transform as three vec4");

HEDDLE_FN constexpr Transform identity_transform() {
    return {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
}

/// A transform that hides its object, as any NaN transform does. Giving the object another shows it again.
HEDDLE_FN Transform no_transform() {
    const float nan = nanf("");
    return {{nan, nan, nan, nan}, {nan, nan, nan, nan}, {nan, nan, nan, nan}};
}

/// The quaternion that turns anticlockwise about a unit axis.
HEDDLE_FN float4 rotation_about(float3 axis, float radians) {
    return with_w(axis * sinf(radians / 2), cosf(radians / 2));
}

/// Scales, then rotates by a unit quaternion, then moves.
HEDDLE_FN constexpr Transform make_transform(float3 position, float4 rotation = {0, 0, 0, 1},
                                             float3 scale = {1, 1, 1}) {
    const float x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    return {with_w(float3{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)} * scale, position.x),
            with_w(float3{2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)} * scale, position.y),
            with_w(float3{2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)} * scale, position.z)};
}

HEDDLE_FN constexpr float3 position_of(const Transform& t) {
    return {t.x.w, t.y.w, t.z.w};
}

HEDDLE_FN constexpr float3 transform_direction(const Transform& t, float3 v) {
    return {dot(xyz(t.x), v), dot(xyz(t.y), v), dot(xyz(t.z), v)};
}

HEDDLE_FN constexpr float3 transform_point(const Transform& t, float3 p) {
    return transform_direction(t, p) + position_of(t);
}

/// Negative where the transform mirrors.
HEDDLE_FN constexpr float determinant(const Transform& t) {
    return dot(xyz(t.x), cross(xyz(t.y), xyz(t.z)));
}

/// Transforms a normal by the inverse transpose, which keeps it perpendicular to its surface. It is not normalised.
HEDDLE_FN constexpr float3 transform_normal(const Transform& t, float3 n) {
    const float3 a = xyz(t.x), b = xyz(t.y), c = xyz(t.z);
    // The cofactors' three triple products with n, and the determinant, from just two cross products.
    const float3 u = cross(c, n), w = cross(a, b);
    return float3{dot(b, u), -dot(a, u), dot(w, n)} * copysignf(1, dot(w, c) + 0.0F);
}

/// Applies `inner`, then `outer`.
HEDDLE_FN constexpr Transform combine(const Transform& outer, const Transform& inner) {
    const auto row = [&](float4 r) { return r.x * inner.x + r.y * inner.y + r.z * inner.z + float4{0, 0, 0, r.w}; };
    return {row(outer.x), row(outer.y), row(outer.z)};
}

/// It has no inverse if its determinant is zero, and then the result is not finite.
HEDDLE_FN constexpr Transform inverse(const Transform& t) {
    const float3 a{t.x.x, t.y.x, t.z.x}, b{t.x.y, t.y.y, t.z.y}, c{t.x.z, t.y.z, t.z.z};
    const auto row = [&](float3 r) { return with_w(r, -dot(r, position_of(t))) / determinant(t); };
    return {row(cross(b, c)), row(cross(c, a)), row(cross(a, b))};
}

/// An upper bound on how much the transform scales any length. It is the Gershgorin bound on the columns' Gram matrix,
/// which is exact for a rotation after a scale, and still safe under shear, where the longest column is not.
HEDDLE_FN float largest_stretch(const Transform& t) {
    const float3 a{t.x.x, t.y.x, t.z.x}, b{t.x.y, t.y.y, t.z.y}, c{t.x.z, t.y.z, t.z.z};
    const float ab = fabsf(dot(a, b)), bc = fabsf(dot(b, c)), ca = fabsf(dot(c, a));
    return sqrtf(fmaxf(dot(a, a) + ab + ca, fmaxf(dot(b, b) + ab + bc, dot(c, c) + bc + ca)));
}

/// Transforms a bounding sphere, given as its centre and, in w, its radius. The result is conservative.
HEDDLE_FN float4 transform_sphere(const Transform& t, float4 sphere) {
    return with_w(transform_point(t, xyz(sphere)), sphere.w * largest_stretch(t));
}

/// Spherical linear interpolation between two unit quaternions, along the shorter arc.
HEDDLE_FN float4 slerp(float4 from, float4 to, float t) {
    const float cosine = dot(from, to);
    if (cosine < 0) to = -to;
    if (fabsf(cosine) > 0.9995F) return normalize(mix(from, to, t));
    const float angle = acosf(fabsf(cosine));
    // Up to a right angle, Taylor's series is as exact as a float, and takes half the instructions of `sinf`.
    const auto sine = [](float x) {
        const float s = x * x;
        if (s > 2.5F) return sinf(x);
        return x - x * s * (1.F / 6 - s * (1.F / 120 - s * (1.F / 5040 - s * (1.F / 362880 - s * (1 / 39916800.F)))));
    };
    return normalize(from * sine((1 - t) * angle) + to * sine(t * angle));
}

}  // namespace heddle
