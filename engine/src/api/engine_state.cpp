#include "api/engine_state.h"

namespace heddle::detail {

EngineState::EngineState(const EngineOptions& engine_options) : Services(engine_options) {
    if (!display.renderer) return;
    scene.materials.upload = [this](std::span<scene::SceneMaterial* const> added) {
        const auto guard = guard_gl_state();
        const auto owner = own("models");
        display.renderer->add_materials(added);
    };
}

bool EngineState::wind_down() noexcept try {
    if (context) require_thread();
    display.layers.clear();
    if (context) context->surface().enter();
    device->activate();
    device->finish();
    return true;
} catch (const Error& error) {
    if (error.blame() == Blame::input)
        log.write(LogLevel::error, std::string("An engine's memory was not freed: ") + error.what());
    return false;
}

void EngineState::require_gl(const std::string& attempt) const {
    if (!display.renderer)
        throw Error(Blame::input, attempt, "this engine has no GL", "Make it with Display::headless.");
}

void EngineState::call_back(const Engine::FrameCallback& callback) {
    callback_stamp = (++callbacks_ % 0xFFFF + 1) << 16U;
    const core::Handle<unsigned, bool> guard(callback_stamp, true, [](unsigned& stamp, bool /*held*/) { stamp = 0; });
    callback(frame_);
    enter();  // It may have used another engine.
}

bool EngineState::step(const Engine::UpdateCallback& update, const Engine::FrameCallback& callback, Engine& engine) {
    enter();
    if (loop.is_stepping() || callback_stamp != 0)
        throw Error(Blame::input, "start a frame", "one is already running",
                    "Do not call `step` from a callback or a layer.");
    const bool has_run =
        loop.step(engine, update, callback ? std::function<void()>([&] { call_back(callback); }) : nullptr);
    if (has_run) are_lists_stale = false;
    return has_run;
}

bool EngineState::step_if_due(const Engine::FrameCallback& callback, Engine& engine, float max_per_second) {
    if (!(max_per_second > 0)) throw Error(Blame::input, "pace frames", "`max_per_second` must be above zero");
    device->activate();
    if (!pacer_) {
        enter();
        pacer_.emplace(*device);
        if (context) context->surface().stop_waiting_for_vsync();
    }
    if (display.remote) display.remote->waits_for_refresh = false;
    if (display.remote && display.remote->is_reading()) {
        enter();
        display.remote->collect();
    }
    const auto holds_the_loop = [&] { return scene.clock.paused && display.is_interactive(); };
    pacer_->keep_up();
    if (!holds_the_loop() && !pacer_->is_due(max_per_second)) return !loop.stopped;

    const std::uint64_t index = scene.clock.index;
    const core::Clock::time_point start = core::Clock::now();
    if (!step({}, callback, engine)) return false;
    float on_device_ms = 0;
    for (const Timing& timing : profiler.timings) {
        const bool is_drawing = timing.kind() == TimingKind::pass || timing.kind() == TimingKind::map;
        if (is_drawing && timing.is_current(profiler.frame)) on_device_ms += timing.now_ms();
    }
    pacer_->end_frame(std::max(core::elapsed_ms(start), on_device_ms));
    while (holds_the_loop() && scene.clock.index == index) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (!step({}, callback, engine)) return false;
    }
    return true;
}

void EngineState::compute_between_frames(const Engine::FrameCallback& callback) {
    enter_between_frames("compute");
    const auto guard = guard_gl_state();
    buffers->collect();
    if (callback) buffers->phase([&] { call_back(callback); }, interop::BufferManager::Phase::lazy);
    if (context) await_live_kernels();
}

}  // namespace heddle::detail
