// Culls one object for one view: frustum, small-feature and two-pass Hi-Z occlusion tests, then LOD selection.
#pragma once

#include "cull_args.h"
#include "occlusion.cuh"

namespace heddle::kernels {

/// Returns the width of a pixel at the sphere's nearest point.
__device__ inline float metres_per_pixel(const Projection& projection, float4 sphere) {
    const float nearest = dot(xyz(sphere) - projection.eye, projection.forward) - sphere.w;
    return __fdividef(projection.is_orthographic ? 1 : nearest, projection.pixels_per_metre);
}

/// Returns the coarsest LOD whose screen-space error is small enough, by a binary search.
__device__ inline unsigned select_lod(const CullView& view, const Batch& batch, float4 sphere) {
    if (view.error_pixels < 0) return 0;
    const float allowed = view.error_pixels * metres_per_pixel(view.projection, sphere);
    unsigned lod = 0;
    for (unsigned step = max_lods / 2; step > 0; step /= 2)
        lod += batch.errors[lod + step] * sphere.w < allowed ? step : 0;
    return lod;
}

/// A character is skinned once, so this returns the finest LOD that any view needs, or `max_lods` if none sees it.
__device__ inline unsigned select_shared_lod(const CullViews& views, const Batch& batch, float4 sphere) {
    unsigned lod = max_lods;
    for (unsigned view = 0; view < (batch.casts_shadows != 0 ? views.all.size : 1); ++view) {
        if (intersects(views.all[view].frustum, sphere)) lod = min(lod, select_lod(views.all[view], batch, sphere));
    }
    return lod;
}

/// Returns a CullResult. `stored` is the sphere that `bound_objects` wrote. `margin` widens the frustum, in metres.
__device__ inline unsigned cull_object(const CullArgs& a, const Visit& visit, const CullView& view, const Batch& batch,
                                       float4 stored, float margin) {
    const float4 sphere = with_w(xyz(stored), fabsf(stored.w));
    if (!intersects(view.frustum, sphere + float4{0, 0, 0, margin}))
        return dot(sphere, sphere) >= 0 ? CullResult::outside : CullResult::passed_over;
    if (sphere.w < view.min_radius) return CullResult::too_small;
    if (a.views.culls && view.error_pixels >= 0 && 2 * sphere.w < metres_per_pixel(view.projection, sphere) &&
        batch.has_lines + batch.has_points == 0 &&
        falls_between_pixels(project_bounds(view.projection, bounds_of(sphere))))
        return CullResult::too_small;

    const bool is_postponed =
        visit.was_hidden != 0 || (batch.has_points == 0 && was_hidden(a.views, view, bounds_of(sphere)));
    if (is_postponed != a.views.is_late) return is_postponed ? CullResult::hidden : CullResult::passed_over;
    if (is_postponed && is_hidden(a.views, view, bounds_of(sphere))) return CullResult::hidden;

    unsigned lod = batch.is_skinned != 0 ? select_shared_lod(a.views, batch, sphere) : select_lod(view, batch, sphere);
    if (lod == max_lods) return CullResult::outside;
    if (batch.is_skinned != 0 && a.lod_bias.size > 0) lod = max(lod, min(lod + a.lod_bias[0], batch.coarsest_lod));
    const bool is_faded = (__float_as_uint(stored.w) & 1U) != 0;
    return CullResult::first_list(__float_as_int(stored.w) < 0, is_faded) +
           (is_faded ? min(lod, max_faded_lods - 1) : lod);
}

}  // namespace heddle::kernels
