// The benchmark of the browser view.
#include <fmt/core.h>
#include <heddle/overlay.h>

#include <future>
#include <thread>

#include "measure.h"
#include "samples.h"
#include "viewer.h"

namespace bench {
namespace {

using namespace heddle;

/// The showcase, in the workbench, with a server.
struct Served {
    Served(const EngineOptions& options, bool is_paced)
        : engine([&] {
              EngineOptions changed = options;
              changed.vsync = is_paced;
              return changed;
          }()),
          callback(samples::showcase(engine, {})),
          address(heddle::serve(engine, {.port = 0, .log = options.log})) {
        add_overlay(engine, {.workbench = WorkbenchOptions{}});
        for (int i = 0; i < (engine.info().software_gl ? 3 : 100); ++i) engine.step(callback);
    }

    /// Steps while a viewer orbits the camera.
    Viewing view(Size size, Link link, double seconds) {
        auto viewing = std::async(std::launch::async, [&] { return orbit_remotely(address, size, link, seconds); });
        const float3 eye = engine.camera().eye;
        while (viewing.wait_for(std::chrono::seconds(0)) != std::future_status::ready) engine.step(callback);
        Viewing seen = viewing.get();
        require(!seen.intervals_ms.empty() && length(engine.camera().eye - eye) > 0,
                "the viewer did not orbit the scene");
        require(agreement(seen.picture, engine.screenshot()) > 0.2, "the viewer's picture is not the engine's");
        return seen;
    }

    Engine engine;
    Engine::FrameCallback callback;
    ServeAddress address;
};

double per_second_of(const Viewing& seen) {
    return static_cast<double>(seen.intervals_ms.size()) / seen.seconds;
}

}  // namespace

Result serve(const Setup& setup) {
    const Size large = setup.is_full_size() ? setup.options.size : Size{960, 540};
    const Size small = setup.is_full_size() ? Size{1280, 720} : large;
    EngineOptions options = setup.options;
    options.size = large;
    Result result{{},
                  "frames/s",
                  fmt::format("the showcase at {}x{}, orbited by a client on this host, with no vsync", large.width,
                              large.height)};
    const auto add_details = [&](const std::string& name, const Viewing& seen) {
        const Spread delay = spread_of(seen.delays_ms);
        result.baselines.push_back({name + "from input to picture", delay.value, "ms"});
        result.baselines.push_back({name + "its 95th percentile", delay.high, "ms"});
        result.baselines.push_back({name + "sent", 1e-6 * seen.bytes / seen.seconds, "MB/s"});
    };
    {
        Served served(options, false);
        const Viewing near = served.view(large, {}, 3);
        result.spread = per_second(1, spread_of(near.intervals_ms));
        result.spread.value = per_second_of(near);
        add_details("", near);

        const auto mean_frame_ms = [&](std::optional<Link> link) {
            auto viewing = std::async(std::launch::async, [&] {
                if (link)
                    orbit_remotely(served.address, large, *link, 0.5);
                else
                    std::this_thread::sleep_for(std::chrono::milliseconds(1500));
            });
            int frames = 0;
            const double ms = time_ms([&] {
                for (; viewing.wait_for(std::chrono::seconds(0)) != std::future_status::ready; ++frames)
                    served.engine.step(served.callback);
            });
            return ms / frames;
        };
        served.engine.camera().control = Camera::Control::none;
        result.baselines.push_back({"the engine's frame with no viewer", mean_frame_ms({}), "ms"});
        result.baselines.push_back({"with one at 1 Mbit/s, 200 ms away", mean_frame_ms(Link{1e6, 200}), "ms"});
    }
    options.size = small;
    const Viewing far = Served(options, true).view(small, {20e6, 50}, 4);
    result.baselines.push_back({fmt::format("at {}x{}, over 20 Mbit/s, 50 ms away", small.width, small.height),
                                per_second_of(far), "frames/s"});
    add_details("  ", far);
    return result;
}

}  // namespace bench
