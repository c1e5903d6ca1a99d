// Splats spheres into shadow maps, as shaders/passes/sphere_shadows.glsl draws them. A sphere is a disc through its
// centre that faces the light and just hides it. That is exact in outline, and never shadows the sphere's own lit half.
#include "../common/warp.cuh"
#include "point_projection.cuh"

using kernels::Projection, kernels::SphereShadowArgs;

// Returns the texels that a sphere may cover. Its centre is in view space.
__device__ kernels::PixelBox texels_under(const Projection& projection, float3 centre, float radius) {
    const float2 across{centre.x, centre.y};
    if (projection.is_orthographic)
        return pixels_under(projection, projection.centre + across * projection.pixels_per_metre,
                            2 * radius * projection.pixels_per_metre);
    const float slope = projection.centre.x / projection.pixels_per_metre, nearest = centre.z - radius;
    if (!(fmaxf(fabsf(centre.x), fabsf(centre.y)) - radius < (centre.z + radius) * slope)) return {};
    if (nearest <= 0) return {{0, 0}, projection.size};
    // Off the axis, the outline is an ellipse that is longer than the sphere is wide.
    const float half = radius * (1 + length(across) / centre.z) / nearest;
    return pixels_under(projection, projection.centre + across * (projection.pixels_per_metre / centre.z),
                        2 * half * projection.pixels_per_metre);
}

__device__ float3 to_view(const Projection& projection, float3 position) {
    const float3 offset = position - projection.eye;
    const float metres = 1 / projection.pixels_per_metre;
    return {dot(offset, projection.right) * metres, dot(offset, projection.up) * metres,
            dot(offset, projection.forward)};
}

// Draws every `stride`th column of a sphere, starting at `first`. The centre is in view space.
__device__ void draw_shadow(const SphereShadowArgs& a, const kernels::RasterView& view, float3 centre, float radius,
                            int first, int stride) {
    const Projection& projection = view.projection;
    const float metres = 1 / projection.pixels_per_metre;
    const float distance2 = dot(centre, centre), radius2 = radius * radius;
    if (!(distance2 < 3e38F) || (!projection.is_orthographic && distance2 <= radius2)) return;
    const float disc2 = projection.is_orthographic ? radius2 : radius2 * distance2 / (distance2 - radius2);
    const auto [low, high] = texels_under(projection, centre, radius);
    for (int y = low.y; y < high.y; ++y) {
        for (int x = low.x + first; x < high.x; x += stride) {
            const float2 across =
                (float2{static_cast<float>(x), static_cast<float>(y)} + 0.5F - projection.centre) * metres;
            const float3 ray{across.x, across.y, 1};
            const float3 hit = projection.is_orthographic ? float3{across.x, across.y, centre.z}
                                                          : ray * (distance2 / dot(ray, centre));
            if (dot(hit - centre, hit - centre) < disc2 && hit.z >= projection.near_distance)
                atomicMax(&a.depths[view.first_pixel + static_cast<unsigned>(y * projection.size.x + x)],
                          __float_as_uint(__saturatef(depth_at(projection, hit.z))));
        }
    }
}

// Returns sphere `i`, with its radius in w, which is zero if it is not drawn.
__device__ float4 sphere_of(const SphereShadowArgs& a, unsigned i) {
    const float4 point = load_point(a.batch, i);
    return with_w(xyz(point), is_alive(a.batch, point) ? kernels::sample_ramp(a.ramp.keys, point.w).w / 2 : 0);
}

// One thread draws one sphere, in every shadow view.
extern "C" __global__ void splat_sphere_shadows(SphereShadowArgs a) {
    for (auto i : items(a.batch.count)) {
        const float4 sphere = sphere_of(a, i);
        for (unsigned view = 1; view < a.views.size && sphere.w > 0; ++view)
            draw_shadow(a, a.views[view], to_view(a.views[view].projection, xyz(sphere)), sphere.w, 0, 1);
    }
}
COST(splat_sphere_shadows, .bytes = sizeof(float4), .operations = 100 * a.views.size);
COMPARE(splat_sphere_shadows, within(a.depths, 1e-4, 0.01));

// Balances the load. A sphere beside a lamp may fill a whole map, so the lanes of a warp draw each large one together.
extern "C" __global__ void splat_sphere_shadows_by_warp(SphereShadowArgs a) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 sphere = i < a.batch.count ? sphere_of(a, i) : float4{};
    for (unsigned view = 1; view < a.views.size; ++view) {
        const float3 centre = to_view(a.views[view].projection, xyz(sphere));
        const auto [low, high] = texels_under(a.views[view].projection, centre, sphere.w);
        const bool is_large = sphere.w > 0 && high.x - low.x > 24;
        if (sphere.w > 0 && !is_large) draw_shadow(a, a.views[view], centre, sphere.w, 0, 1);
        for (unsigned large = __ballot_sync(~0U, is_large); large != 0; large &= large - 1) {
            const float4 shared = kernels::from_lane(with_w(centre, sphere.w), __ffs(large) - 1);
            draw_shadow(a, a.views[view], xyz(shared), shared.w, static_cast<int>(i % 32), 32);
        }
    }
}
VARIANT(splat_sphere_shadows_by_warp, splat_sphere_shadows);
