// From saving a kernel file to the end of the first frame that runs it.
#include <fmt/core.h>
#include <heddle/files.h>
#include <heddle/overlay.h>

#include <random>

#include "measure.h"
#include "samples.h"

namespace bench {
namespace {

using namespace heddle;

/// The scene that `heddle new` writes, with a kernel added that says which save it came from.
std::string version_of_starter(unsigned mark) {
    return fmt::format("{}\n__global__ void sign(Span<unsigned> out) {{ out[0] = {}U; }}\n", samples::starter_text(),
                       mark);
}

Spread time_reloads(EngineOptions options, int saves, const std::filesystem::path& file) {
    if (Engine(options).info().software_gl) options.size = {320, 180};
    // The marks are new in every run, so no build comes from the cache.
    unsigned mark = std::random_device()();
    save_file(file, version_of_starter(mark));
    Engine engine(options);
    add_overlay(engine);
    engine.add_scene_file(file);
    const Kernel sign = engine.load_kernel(file, "sign");
    const auto out = engine.make_buffer<unsigned>(1);
    const auto shows = [&](unsigned wanted) {
        engine.step([&](Frame& frame) { frame.launch(sign, LaunchShape{}, frame.span(out)); });
        engine.finish();
        for (const LiveUnit* unit : engine.live().units())
            require(unit->state != LiveUnit::State::failed, "the build failed");
        return out.read()[0] == wanted;
    };

    std::vector<double> samples;
    for (int save = -1; save < saves; ++save) {
        save_file(file, version_of_starter(++mark));
        const double ms = time_ms([&] {
            while (!shows(mark)) {
            }
        });
        if (save >= 0) samples.push_back(ms);
    }
    return spread_of(samples);
}

}  // namespace

Result reload(const Setup& setup) {
    const ScratchFolder folder;
    const std::filesystem::path file = folder.path / "reload.cu";
    Result result{time_reloads(setup.options, setup.has_gpu() ? 20 : 5, file), "ms",
                  "the starter scene, saved, built with guards and drawn, with no cache"};
    if (setup.has_gpu())
        result.baselines.push_back({"CPU backend", time_reloads(setup.with(Backend::cpu), 5, file).value, "ms"});
    return result;
}

}  // namespace bench
