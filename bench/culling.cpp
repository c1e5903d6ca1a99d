// Benchmarks of leaving things out.
#include <fmt/core.h>
#include <heddle/random.h>

#include <cmath>

#include "measure.h"
#include "samples.h"
#include "shapes.h"

namespace bench {
namespace {

using namespace heddle;

/// Spheres in no order, in a cube around a camera. A view of a right angle each way holds a sixth of it, and this one
/// is a little wider.
class Cube {
public:
    Cube(EngineOptions options, std::size_t count) : engine_(without_gl(std::move(options))), count_(count) {
        engine_.camera() = {.eye = {}, .target = {0, 0, -1}, .fov_radians = 2 * std::atan(slope)};
        engine_.set_lod(false);
        Random random(1);
        std::vector<Transform> transforms(count);
        for (Transform& transform : transforms) {
            const float3 p = float3{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)} * 1000.0F;
            transform = make_transform(p);
            const double inside =
                (-1.0 * slope * p.z - std::max(std::abs(p.x), std::abs(p.y))) / std::hypot(1.0, slope);
            in_view_ += inside > -radius && -p.z > engine_.camera().near_distance - radius ? 1 : 0;
        }
        const Part cube{samples::shapes::box({}, float3{1, 1, 1} * (radius / std::sqrt(3.0F)))};
        engine_.add_instances(engine_.make_model({cube}), count).transforms().write(transforms);
        engine_.step();
    }

    /// Billions of objects a second, through every kernel from the spheres to GL's commands.
    Spread rate(bool with_districts, const char* variant = "") {
        engine_.tunables().set("culling.districts", with_districts ? 1 : 0);
        if (*variant != '\0') engine_.profiler().choose("cull", {variant});
        engine_.finish();
        engine_.clear_timings();
        time_steps(engine_, {}, engine_.info().backend == Backend::cuda ? 100 : 5);
        require(std::abs(static_cast<double>(engine_.counts().objects_drawn) / in_view_ - 1) < 1e-4,
                "the wrong spheres were kept");
        Spread ms;
        for (const char* name : {"cull_districts", "cull", "place_lists", "list_objects", "write_draws"}) {
            const Spread own = kernel_ms(engine_, name);
            ms = {ms.value + own.value, ms.low + own.low, ms.high + own.high};
        }
        return per_second(static_cast<double>(count_) / 1e9, ms);
    }

    [[nodiscard]] const Engine& engine() const { return engine_; }
    [[nodiscard]] double share_kept() const { return in_view_ / static_cast<double>(count_); }

private:
    static constexpr float slope = 1.11F, radius = 0.5F;

    static EngineOptions without_gl(EngineOptions options) {
        options.display = Display::none;
        options.size = {1080, 1080};
        return options;
    }

    Engine engine_;
    std::size_t count_;
    double in_view_ = 0;
};

struct Tour {
    std::size_t count;
    int frames;
    Culling culling = Culling::automatic;
    Raster raster = Raster::automatic;
};

Result time_tour(const EngineOptions& options, const Tour& tour) {
    Engine engine(options);
    engine.set_culling(tour.culling);
    engine.set_raster(tour.raster);
    const Engine::FrameCallback callback = samples::city(engine, {.count = tour.count});
    std::vector<double> objects, triangles;
    const Spread ms = time_frames(engine, callback, tour.frames, [&] {
        objects.push_back(static_cast<double>(engine.counts().objects_drawn));
        triangles.push_back(static_cast<double>(engine.counts().triangles_drawn + engine.counts().shadow_triangles));
    });
    const Counts counts = engine.counts();
    const Counts::Culled& culled = counts.culled;
    require(counts.objects == tour.count && counts.skinned_vertices > 0 && counts.shadow_triangles > 0 &&
                counts.objects_drawn + culled.in_outside_districts + culled.in_hidden_districts + culled.outside +
                        culled.too_small + culled.hidden ==
                    tour.count,
            "the city is not all accounted for");
    require(counts.triangles / counts.objects >= 200, "its objects are too simple");
    return {ms, "ms",
            fmt::format("{} objects averaging {} triangles, from the street; a median frame draws {:.0f}, in {:.0f} "
                        "triangles with shadows",
                        counts.objects, counts.triangles / counts.objects, spread_of(objects).value,
                        spread_of(triangles).value)};
}

}  // namespace

Result cull(const Setup& setup) {
    const std::size_t count = setup.has_gpu() ? 1U << 24U : 1U << 20U;
    const char* unit = "G objects/s";
    Cube cube(setup.options, count);
    Result result{cube.rate(true), unit,
                  fmt::format("{} spheres against a frustum, {:.1f}% kept and compacted into GL's commands", count,
                              100 * cube.share_kept())};
    if (!setup.has_gpu()) return result;
    result.baselines.push_back({"the plain kernel", cube.rate(true, "cull").value, unit});
    if (!setup.is_quick)
        result.baselines.push_back({"CPU backend", Cube(setup.with(Backend::cpu), count).rate(true).value, unit});
    return result;
}

Result cull_each(const Setup& setup) {
    const std::size_t count = setup.has_gpu() ? 1U << 24U : 1U << 20U;
    Cube cube(setup.options, count);
    Result result{
        cube.rate(false), "G objects/s",
        fmt::format("{} spheres, each tested against a frustum; {:.1f}% kept", count, 100 * cube.share_kept())};
    add_longest_parts(result, cube.engine(), 3);
    if (setup.has_gpu()) result.baselines.push_back({"the plain kernel", cube.rate(false, "cull").value, result.unit});
    return result;
}

Result city_100m(const Setup& setup) {
    return time_tour(setup.options, setup.is_full_size() ? Tour{100'000'000, 1000} : Tour{100'000, 5});
}

Result city(const Setup& setup) {
    const std::size_t count = setup.is_full_size() ? 10'000'000 : 10'000;
    // At full size that is half a lap: two streets and two corners.
    const int frames = setup.is_full_size() ? 1000 : 5, few = setup.is_full_size() ? 20 : 5;
    Result result = time_tour(setup.options, {count, frames});
    if (setup.is_quick) return result;
    const auto add = [&](const char* name, const EngineOptions& options, const Tour& tour) {
        result.baselines.push_back({name, time_tour(options, tour).spread.value, "ms"});
    };
    add("its first street alone, as the rest are timed", setup.options, {count, few});
    add("frustum culling alone", setup.options, {count, few, Culling::frustum});
    add("drawn by GL alone", setup.options, {count, few, Culling::automatic, Raster::gl});
    if (setup.has_gpu())
        add("CPU backend, drawn by GL", setup.with(Backend::cpu), {count, few, Culling::automatic, Raster::gl});
    if (setup.info.mode != Mode::shared) return result;
    for (const std::size_t objects : {10'000U, 100'000U, 1'000'000U, 10'000'000U}) {
        Engine engine(setup.options);
        result.baselines.push_back({fmt::format("the host's time in a frame, with {}", objects),
                                    host_ms(engine, samples::city(engine, {.count = objects})), "ms"});
    }
    return result;
}

}  // namespace bench
