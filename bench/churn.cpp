// What a change to the scene costs, in a large scene against a small one.
#include <fmt/core.h>

#include "measure.h"

namespace bench {
namespace {

using namespace heddle;

/// A model, an object and an emitter. No two models are equal, and each has one of `image_count` images.
struct Things {
    Things(Engine& engine, std::size_t number, std::size_t image_count)
        : model(make(engine, number, number % image_count)),
          object(engine.add_instances(model)),
          particles(engine.add_particles(
              {.emitters = {{.count = 64, .life_seconds = {0.01F, 0.02F}, .bursts = {{0, 64}}}}})) {
        const std::size_t row = number / 100;
        object.set_transform(make_transform({static_cast<float>(number % 100), 0, -static_cast<float>(row)}));
    }

    static Model make(Engine& engine, std::size_t number, std::size_t image) {
        const uchar4 color{static_cast<unsigned char>(image), static_cast<unsigned char>(image >> 8U), 128, 255};
        const Texture texture{std::make_shared<const Image>(Image{{64, 64}, std::vector(std::size_t{64} * 64, color)})};
        return engine.make_model(
            {{make_box({0.5F, 0.5F + 1e-5F * static_cast<float>(number), 0.5F}), {.base_color_texture = texture}}});
    }

    Model model;
    Instances object;
    Particles particles;
};

struct Costs {
    Spread change_ms;
    double changed_frame_ms, quiet_frame_ms;
};

/// The part of the last frame in which the update callback ran and the engine caught up with it.
double update_ms(Engine& engine) {
    engine.finish();
    const std::vector<TimelineFrame::Event>& events = engine.profiler().timeline().back().events;
    const auto found = std::ranges::find(events, std::string_view("update"), &TimelineFrame::Event::name);
    require(found != events.end(), "the timeline has no update");
    return found->elapsed_ms;
}

Costs measure(const Setup& setup, std::size_t count) {
    constexpr std::size_t image_count = 1000, turns = 40;
    EngineOptions options = setup.options;
    if (setup.info.software_gl) options.size = {320, 180};
    Engine engine(options);
    for (std::size_t i = 0; i < count; ++i) static_cast<void>(Things(engine, i, image_count));
    time_steps(engine, {}, 10);
    engine.profiler().record_timeline(4);

    std::vector<double> changes, frames, quiet_frames;
    for (std::size_t turn = 0; turn < turns; ++turn) {
        std::optional<Things> added;
        double ms = 0;
        const auto run = [&](const auto& update) {
            frames.push_back(time_ms([&] { engine.step(update), engine.finish(); }));
            ms += update_ms(engine);
        };
        // Its image is new too.
        run([&](float /*dt*/) { added.emplace(engine, count + image_count + turn, ~std::size_t{0}); });
        require(engine.counts().objects == count + 1, "an object was not added");
        run([&](float /*dt*/) {
            engine.remove(added->object);
            engine.remove(added->model);
            engine.remove(added->particles);
        });
        changes.push_back(ms);
        quiet_frames.push_back(time_steps(engine, {}, 1).value);
    }
    require(engine.counts().objects == count && engine.counts().particles == 64 * count, "something was not removed");
    return {spread_of(changes), spread_of(frames).value, spread_of(quiet_frames).value};
}

}  // namespace

Result churn(const Setup& setup) {
    const Costs small = measure(setup, 100), large = measure(setup, 10'000);
    const Spread& ms = large.change_ms;
    Result result{{ms.value / small.change_ms.value, ms.low / small.change_ms.value, ms.high / small.change_ms.value},
                  "x",
                  "adding and removing an object, a textured model and an emitter, with 10000 of each against 100"};
    for (const auto& [count, costs] : {std::pair(100, small), std::pair(10'000, large)}) {
        result.baselines.push_back({fmt::format("among {}: the changes", count), costs.change_ms.value, "ms"});
        result.baselines.push_back(
            {fmt::format("among {}: a frame with a change", count), costs.changed_frame_ms, "ms"});
        result.baselines.push_back({fmt::format("among {}: a frame with none", count), costs.quiet_frame_ms, "ms"});
    }
    return result;
}

}  // namespace bench
