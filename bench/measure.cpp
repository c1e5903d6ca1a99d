#include "measure.h"

#include <heddle/overlay.h>

#include <random>
#include <system_error>

namespace bench {

ScratchFolder::ScratchFolder()
    : path(std::filesystem::temp_directory_path() / ("heddle-bench-" + std::to_string(std::random_device()()))) {
    require(std::filesystem::create_directory(path), "its folder already exists");
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

Spread time_steps(heddle::Engine& engine, const heddle::Engine::FrameCallback& callback, int frames,
                  const std::function<void()>& between) {
    std::vector<double> samples;
    for (int frame = -std::max(frames / 5, 1); frame < frames; ++frame) {
        const double ms = time_ms([&] {
            engine.step(callback);
            engine.finish();
        });
        if (frame >= 0) samples.push_back(ms);
        if (between) between();
    }
    return spread_of(samples);
}

Spread time_frames(heddle::Engine& engine, const heddle::Engine::FrameCallback& callback, int frames,
                   const std::function<void()>& between) {
    add_overlay(engine);
    if (frames == 0) frames = engine.info().software_gl ? 10 : 300;
    const Spread spread = time_steps(engine, callback, frames, between);
    require(engine.counts().gl_errors == 0, "GL reported errors");
    return spread;
}

double host_ms(heddle::Engine& engine, const heddle::Engine::FrameCallback& callback) {
    engine.set_raster(heddle::Raster::compute);  // Otherwise two sizes of a scene could differ in their passes too.
    std::vector<double> samples;
    for (int frame = 0; frame < 100; ++frame) {
        samples.push_back(time_ms([&] { engine.step(callback); }));
        engine.finish();
    }
    return spread_of(samples).value;
}

void add_longest_parts(Result& result, const heddle::Engine& engine, std::size_t count) {
    std::vector<Baseline> parts;
    for (const heddle::Timing& timing : engine.timings()) {
        if (timing.kind() != heddle::TimingKind::frame && timing.is_current(engine.frames_drawn()))
            parts.push_back({"of which " + timing.name(), timing.median_ms(), "ms"});
    }
    std::ranges::sort(parts, std::greater(), &Baseline::value);
    parts.resize(std::min(count, parts.size()));
    result.baselines.insert(result.baselines.end(), parts.begin(), parts.end());
}

double agreement(const heddle::Image& a, const heddle::Image& b) {
    double same = 0;
    for (std::size_t i = 0; i < a.pixels.size(); ++i) {
        const heddle::uchar4 p = a.pixels[i], q = b.pixels.at(i);
        same += std::max({std::abs(p.x - q.x), std::abs(p.y - q.y), std::abs(p.z - q.z)}) <= 8 ? 1 : 0;
    }
    return same / static_cast<double>(a.pixels.size());
}

}  // namespace bench
