// The public Frame: what a callback can do within a phase.
#include <fmt/core.h>

#include "api/engine_state.h"
#include "compute/launch_checks.h"
#include "particles/show.h"

namespace heddle {
namespace {

void enter(detail::EngineState& engine) {
    engine.enter();
    if (engine.callback_stamp == 0)
        throw Error(Blame::input, "use a Frame", "its frame is over",
                    "Use it only within the callback. Between frames, call Engine::compute.");
}

}  // namespace

float Frame::dt() const {
    return engine_.scene.clock.dt;
}
double Frame::time() const {
    return engine_.scene.clock.time;
}
std::uint64_t Frame::index() const {
    return engine_.scene.clock.index;
}

Stream Frame::stream() const {
    return engine_.device->stream();
}

Span<char> Frame::address(const detail::BufferBytes& bytes, bool writes) {
    interop::Storage& storage = interop::storage_of(bytes);
    enter(engine_);
    return {engine_.buffers->address(storage, interop::range_of(bytes), writes), 0, engine_.callback_stamp};
}

void Frame::submit(const Kernel& kernel, const LaunchShape* shape, std::size_t count,
                   std::span<const detail::Argument> arguments, bool uses_only_buffers) {
    const std::shared_ptr<detail::KernelState> state = kernel.state().lock();
    if (!state)
        throw Error(Blame::input, "launch a kernel", "it was never loaded, or its engine is gone",
                    "Get one from Engine::load_kernel.");
    enter(engine_);
    engine_.kernels->launcher.require_launchable(*state);
    compute::check_addresses(*state, arguments, engine_.callback_stamp, *engine_.device);
    engine_.kernels->launcher.launch(*state, shape != nullptr ? compute::Work::of(*shape) : compute::Work{count},
                                     arguments, uses_only_buffers);
}

void Frame::show(const Points& points, const PointSource& source) {
    const kernels::ShowArgs args = particles::plan_show(source, span(points.positions()), *engine_.device);
    if (engine_.show_points == nullptr)
        engine_.show_points = &engine_.kernels->load_own("particles/show.cu", "show_points");
    engine_.kernels->run(*engine_.show_points, points.count(), args);
}

void Frame::clear_bytes(const detail::BufferBytes& bytes) {
    char* target = address(bytes, true).data;
    if (bytes.size > 0) engine_.device->clear(target, bytes.size);
}

WorkQueue Frame::work_queue(const Buffer<unsigned>& counter, std::size_t count) {
    if (count > 0x7FFFFFFFU)
        throw Error(Blame::input, "make a work queue", fmt::format("{} items is over the limit of 2147483647", count),
                    "Split it.");
    const Buffer<unsigned> first = counter.part(0, 1);
    clear(first);
    return {span(first), static_cast<unsigned>(count)};
}

void Frame::copy_bytes(const detail::BufferBytes& from, const detail::BufferBytes& to) {
    const char* source = address(from, false).data;
    char* target = address(to, true).data;
    const bool overlap = from.overlaps(to);
    if (from.size != to.size || overlap)
        throw Error(Blame::input, fmt::format("copy {} to {}", from.state->name, to.state->name),
                    overlap ? "they overlap" : "they differ in size");
    if (from.size == 0) return;
    engine_.kernels->timer.time(engine_.profiler.timing("copy", TimingKind::kernel), from.size,
                                [&] { engine_.device->copy(target, source, from.size); });
}

}  // namespace heddle
