// Engine's calls that ask where things are: picking, ray casts, overlaps and projection.
#include <algorithm>
#include <cmath>

#include "api/engine_state.h"
#include "frame/picking.h"

namespace heddle {
namespace {

using Hits = std::vector<std::vector<SurfaceHit>>;

Hits run_queries(detail::EngineState& engine, const std::string& attempt, std::vector<kernels::Query> queries,
                 const QueryOptions& options) {
    engine.enter_between_frames(attempt);
    if (!(options.max_distance >= 0))
        throw Error(Blame::input, attempt, "`max_distance` is negative or NaN", "Leave it out for no limit.");
    const auto guard = engine.guard_gl_state();
    const auto owner = engine.own("objects");
    const profile::Profiler::Pause pause(engine.profiler);
    const scene::Objects& objects = engine.scene.world().objects;
    std::vector<scene::ObjectRange> ignored;
    for (const Instances& each : options.ignored) {
        if (!each.range().group.expired()) ignored.push_back(objects.find(each, attempt));
    }
    for (kernels::Query& query : queries) query.reach = std::min({query.reach, options.max_distance, 1e30F});
    engine.are_lists_stale = engine.are_lists_stale || !objects.batches.changed.empty();
    return engine.blaming_faults([&] { return engine.scene.queries().run(queries, ignored); });
}

}  // namespace

std::optional<Hit> Engine::pick(float2 pixel) {
    state().enter_between_frames("pick an object");
    state().require_gl("pick an object");
    const float2 across = pixel / float2{static_cast<float>(size().width), static_cast<float>(size().height)};
    if (!(across.x >= 0 && across.x < 1 && across.y >= 0 && across.y < 1)) return std::nullopt;
    state().are_lists_stale = true;
    return state().blaming_faults([&] { return frame::pick(state(), state().scene, state().display, pixel); });
}

std::vector<std::optional<SurfaceHit>> Engine::cast_rays(std::span<const Ray> rays, const QueryOptions& options) {
    std::vector<kernels::Query> queries;
    for (const Ray& ray : rays) {
        if (!std::isfinite(length(ray.start)) || !std::isnormal(dot(ray.direction, ray.direction)))
            throw Error(Blame::input, "cast a ray", "its start or its direction is not finite, or it has no direction",
                        "Give it a direction that is not zero.");
        queries.push_back({ray.start, options.max_distance, normalize(ray.direction)});
    }
    std::vector<std::optional<SurfaceHit>> nearest;
    for (std::vector<SurfaceHit>& hits : run_queries(state(), "cast a ray", std::move(queries), options))
        nearest.push_back(hits.empty() ? std::nullopt : std::optional(std::move(hits[0])));
    return nearest;
}

std::optional<SurfaceHit> Engine::cast_ray(const Ray& ray, const QueryOptions& options) {
    return cast_rays({&ray, 1}, options)[0];
}

Hits Engine::overlap_spheres(std::span<const Sphere> spheres, const QueryOptions& options) {
    std::vector<kernels::Query> queries;
    for (const Sphere& sphere : spheres) {
        if (!std::isfinite(length(sphere.centre) + sphere.radius) || sphere.radius < 0)
            throw Error(Blame::input, "find what a sphere overlaps", "its centre or its radius is not valid",
                        "Give it finite numbers, and a radius of zero or more.");
        queries.push_back({sphere.centre, sphere.radius, {}});
    }
    return run_queries(state(), "find what a sphere overlaps", std::move(queries), options);
}

std::vector<SurfaceHit> Engine::overlap_sphere(const Sphere& sphere, const QueryOptions& options) {
    return overlap_spheres({&sphere, 1}, options)[0];
}

Ray Engine::ray_through(float2 pixel) const {
    return scene::CameraView(state().scene.camera, state().display.size).ray_through(pixel);
}

std::optional<float2> Engine::to_screen(float3 position) const {
    return scene::CameraView(state().scene.camera, state().display.size).to_screen(position);
}

Mesh Engine::drawn_triangles() {
    state().enter_between_frames("read the drawn triangles");
    if (state().are_lists_stale)
        throw Error(Blame::input, "read the drawn triangles",
                    "`pick` has been called since the last frame, or a query has followed a change to the scene",
                    "Call `step` first.");
    return visibility::read_drawn_triangles(state().scene.world());
}

}  // namespace heddle
