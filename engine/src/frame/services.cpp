#include "frame/services.h"

#include <fmt/core.h>

#include <cmath>

#include "interop/mode.h"

namespace heddle::frame {
namespace {

const EngineOptions& validated(const EngineOptions& options) {
    const auto [width, height] = options.size;
    if (width < 1 || height < 1 || width > 16384 || height > 16384)
        throw Error(Blame::input, fmt::format("draw at {}x{}", width, height),
                    "each side must be from 1 to 16384 pixels");
    if (!(options.fixed_dt >= 0) || !std::isfinite(options.fixed_dt))
        throw Error(Blame::input, "make an engine", "`fixed_dt` must be zero or more");
    return options;
}

std::vector<compute::MappedBuffer> mapped_buffers(const interop::BufferManager& buffers) {
    std::vector<compute::MappedBuffer> all;
    for (const auto& s : buffers.all()) {
        if (s->address != nullptr)
            all.push_back({s->name, s->host_type(), s->layout, s->address, s->allocation->size_bytes, s->used_bytes,
                           s->element_bytes, s->touched.begin() != s->touched.end(), s->id});
    }
    return all;
}

}  // namespace

Services::Services(const EngineOptions& engine_options)
    : options(validated(engine_options)), log(options.log), workspace(options.watch_files) {
    profiler.timing("frame", TimingKind::frame);  // It comes first among the timings.
    device = compute::open_device(options, info);
    if (options.display != Display::none) context.emplace(options, info, log, device->memory_tracker);
    const auto guard = guard_gl_state();
    profiler.ranges = device->range_hooks();
    gl::Api* gl = context ? &context->api() : nullptr;
    interop::choose_mode(*device, gl, options.interop, info);
    for (const Advice& advice : info.advice) log.write(LogLevel::info, advice.problem + ". " + advice.remedy);

    buffers.emplace(*device, gl, info.mode, profiler);
    buffers->enter = [this] { enter(); };
    kernels.emplace(*device, tunables, profiler, workspace, log, options);
    kernels->guards.list_buffers = [this] { return mapped_buffers(*buffers); };
    kernels->guards.list_ranges = [this](std::vector<compute::MemoryRange>& ranges) {
        for (const auto& s : buffers->all()) {
            if (s->address != nullptr)
                ranges.push_back({reinterpret_cast<std::uintptr_t>(s->address), s->allocation->size_bytes});
        }
    };
    if (context) kernels->guards.is_window_closed = [this] { return context->surface().is_closed(); };
    if (info.display == Display::window && info.backend == Backend::cuda && options.watch_files)
        kernels->reloader.warm_up();
}

void Services::require_thread() const {
    if (std::this_thread::get_id() != thread_)
        throw Error(Blame::input, "use the engine", "this is not the thread that made it",
                    "Only `stop` may be called from another.");
}

void Services::enter() {
    require_thread();
    device->activate();
    if (context) context->surface().enter();
}

std::optional<gl::StateGuard> Services::guard_gl_state() const {
    if (options.display != Display::host) return std::nullopt;
    return std::optional<gl::StateGuard>(std::in_place, context->api());
}

void Services::enter_between_frames(const std::string& attempt) {
    enter();
    buffers->require_no_phase(attempt);
}

void Services::await_live_kernels() {
    if (kernels->faults.has_launches())
        profile::trace(profiler, "wait for live kernels", [&] { kernels->faults.await_launches(); });
}

void Services::restore_checkpoint() {
    const auto put_back = [&] {
        const std::vector<compute::Checkpoint::Copy>& copies = kernels->checkpoint.copies();
        for (std::size_t left = copies.size(); left > 0; --left) {
            const compute::Checkpoint::Copy* copy = &copies[left - 1];
            for (const auto& storage : buffers->all()) {
                if (storage->id != copy->buffer || storage->used_bytes < copy->used_bytes) continue;
                const auto [source, size_bytes] = copy->memory.get();
                device->copy(buffers->address(*storage, {copy->offset_bytes, copy->offset_bytes + size_bytes}, true),
                             source, size_bytes);
            }
        }
    };
    const auto guard = guard_gl_state();
    buffers->phase(put_back);
}

}  // namespace heddle::frame
