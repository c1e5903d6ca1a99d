// Engine's calls that run it and ask about it. The other engine_*.cpp files have those about its scene.
#include <fmt/core.h>

#include <algorithm>

#include "api/engine_state.h"
#include "compute/embedded.h"
#include "particles/grid.h"

namespace heddle {

Engine::Engine(const EngineOptions& options) : state_(std::make_unique<detail::EngineState>(options)) {}
Engine::~Engine() {
    // After a kernel has faulted, GL waits for ever for buffers that CUDA will not give back, even to delete them. The
    // CUDA context is lost until the process ends in any case, so everything is left to that.
    if (!state_->wind_down()) static_cast<void>(state_.release());  // NOLINT(bugprone-unused-return-value)
}

detail::EngineState& Engine::state() const {
    state_->require_thread();
    return *state_;
}

bool Engine::step(const FrameCallback& callback) {
    return step(nullptr, callback);
}

bool Engine::step(const UpdateCallback& update, const FrameCallback& callback) {
    return state().blaming_faults([&] { return state().step(update, callback, *this); });
}

bool Engine::step_if_due(const FrameCallback& callback, float max_per_second) {
    return state().blaming_faults([&] { return state_->step_if_due(callback, *this, max_per_second); });
}

void Engine::compute(const FrameCallback& callback) {
    state().blaming_faults([&] { state_->compute_between_frames(callback); });
}

void Engine::run(const FrameCallback& callback) {
    run(nullptr, callback);
}

void Engine::run(const UpdateCallback& update, const FrameCallback& callback) {
    while (step(update, callback)) {
    }
    finish();
}

void Engine::stop() noexcept {
    state_->loop.stopped = true;
}

void Engine::interrupt() noexcept {
    stop();
    state_->kernels->guards.is_run_interrupted = true;
}

void Engine::finish() {
    state().enter_between_frames("finish a frame");
    state().blaming_faults([&] { state().loop.finish(); });
}

bool Engine::paused() const {
    return state().scene.clock.paused;
}

void Engine::set_paused(bool paused) {
    state().scene.clock.paused = paused;
    state().scene.clock.step_wanted = false;
}

void Engine::single_step() {
    state().scene.clock.paused = state().scene.clock.step_wanted = true;
}
void Engine::restart(double at_seconds) {
    if (!(at_seconds >= 0 && at_seconds < 1e12))
        throw Error(Blame::input, "restart", "the time must be from 0 to 1e12 seconds");
    state().scene.clock.restart_time = at_seconds;
    state().scene.clock.restart_wanted = true;
}

bool Engine::is_at_start() const {
    return state().scene.clock.restart_wanted || state().scene.clock.index == 0;
}

Kernel Engine::load_kernel(const std::filesystem::path& file, std::string_view name, const KernelOptions& options) {
    state().enter_between_frames("load " + file.string());
    const std::shared_ptr<compute::KernelState>& kernel = state().kernels->reloader.load(file, name, options);
    kernel->file.revive_tunables(state().tunables);
    return Kernel(kernel);
}

KernelInfo Engine::describe(const Kernel& kernel) const {
    const std::shared_ptr<detail::KernelState> found = kernel.state().lock();
    if (!found) throw Error(Blame::input, "describe a kernel", "it was never loaded, or its engine is gone");
    state().kernels->launcher.require_launchable(*found);
    const compute::Function& function = *found->variants[0].function;
    const std::vector<source::Parameter>& named = function.entry().parameters;
    KernelInfo info{found->timing.name(), {}};
    for (const core::TypePtr& type : function.parameters()) {
        const core::Type& value = type->refers() ? *type->element : *type;
        info.parameters.push_back(
            {named.size() == function.parameters().size() ? named[info.parameters.size()].name : "", type->kind,
             type->is_read_only, value.name, value.scalars, value.size_bytes, value.alignment, value.is_number()});
    }
    return info;
}

Live& Engine::live() {
    return state().live;
}

FilesInUse& Engine::files_in_use() {
    FilesInUse& files = state().files_in_use;
    const std::string source = "a source file of this run";
    for (const os::Path& path : state().workspace.files()) files.add_input(path, source);
    for (const os::Path& path : compute::embedded_source_paths()) files.add_input(path, source);
    for (const compute::KernelFile& file : state().kernels->library.files) {
        for (const auto& header : file.libraries.headers) files.add_input(header.path, source);
    }
    for (const LiveUnit* unit : live().units()) {
        for (const os::Path& path : unit->files) files.add_input(path, source);
    }
    for (const auto& file : state().scene.files()) {
        for (const os::Path& path : file->data_files()) files.add_input(path, "loaded into a buffer");
    }
    files.add_output(state().options.tuning_file.value_or(os::usual_tuning_file()), "the tuning file");
    return files;
}

detail::BufferBytes Engine::allocate(std::size_t count, detail::ElementType type, const std::string& name) {
    const std::size_t element_bytes = type.size_bytes;
    const auto owner = state().own("program");
    state().enter_between_frames("make " + name);
    state().buffers->require_room(static_cast<double>(count) * static_cast<double>(element_bytes), 0, name);
    if (count > 0x7FFFFFFFU)
        throw Error(Blame::input, "make " + name, fmt::format("{} elements is over the limit of 2147483647", count),
                    "Split it.");
    return {state().buffers->create(name, count * element_bytes, interop::Role::compute, type), 0,
            count * element_bytes};
}

detail::BufferBytes Engine::allocate(GridShape shape, detail::ElementType type, const std::string& name) {
    const double count = 1.0 * shape.x * std::max(shape.y, 1) * std::max(shape.z, 1);
    if (shape.x < 1 || shape.y < (shape.z != 0 ? 1 : 0) || shape.z < 0 || count > 0x7FFFFFFF)
        throw Error(Blame::input, "make " + name, fmt::format("its shape is {}x{}x{}", shape.x, shape.y, shape.z),
                    "Give it from 1 to 2147483647 elements.");
    detail::BufferBytes bytes = allocate(static_cast<std::size_t>(count), type, name);
    bytes.state->shape = shape;
    return bytes;
}

detail::BufferBytes Engine::borrow(unsigned gl_name, detail::ElementType type, const std::string& name) {
    state().enter_between_frames("borrow " + name);
    if (state().info.display != Display::host)
        throw Error(Blame::input, "borrow " + name, "the engine has a GL context of its own, or none",
                    "Make it with Display::host.");
    const auto owner = state().own("program");
    const auto guard = state().guard_gl_state();
    const std::shared_ptr<interop::Storage> storage = state().buffers->borrow(name, gl_name, type);
    return {storage, 0, storage->used_bytes / type.size_bytes * type.size_bytes};
}

detail::BufferBytes Engine::borrow(void* memory, std::size_t count, detail::ElementType type, const std::string& name) {
    state().enter_between_frames("borrow " + name);
    const std::size_t size_bytes = count * type.size_bytes;
    if (count == 0 || count > 0x7FFFFFFFU || !can_read(memory, size_bytes))
        throw Error(Blame::input, "borrow " + name,
                    fmt::format("it is not from 1 to 2147483647 elements in memory that {} can read", info().device),
                    "Give a pointer from cudaMalloc on that device, or on the CPU backend an ordinary one.");
    const auto owner = state().own("program");
    return {state().buffers->borrow(name, {memory, size_bytes}, type), 0, size_bytes};
}

bool Engine::can_read(const void* memory, std::size_t size_bytes) const {
    state().device->activate();
    return state().device->reaches(memory, size_bytes);
}

void Engine::wait_for_device() {
    state().device->activate();
    state().blaming_faults([&] { state().device->finish_every_stream(); });
}

Stream Engine::stream() const {
    return state().device->stream();
}

NeighbourGrid Engine::make_neighbour_grid(const GridOptions& options) {
    state().enter_between_frames("make a neighbour grid");
    const auto owner = state().own("program");
    return NeighbourGrid(detail::GridState::make(*state().buffers, *state().kernels, options));
}

Tunables& Engine::tunables() {
    return state().tunables;
}

bool Engine::is_setting(const Tunable& tunable) const {
    const std::string_view owner = std::string_view(tunable.name).substr(0, tunable.name.rfind('.'));
    const auto& files = state().kernels->library.files;
    if (const auto file = std::ranges::find(files, owner, &compute::KernelFile::name); file != files.end())
        return file->is_engines;
    return owner == "render" || owner == "picture" || owner == "culling" || owner == "particles" || owner == "fields";
}

Binding Engine::bind_variable(const std::string& name, detail::Variable variable, double low, double high) {
    return state().bindings.add(name, variable, low, high);
}

void Engine::send(const InputEvent& event) {
    using Type = InputEvent::Type;
    const int codes = event.type == Type::key              ? static_cast<int>(Key::count)
                      : event.type == Type::mouse_button   ? 3
                      : event.type == Type::gamepad_button ? static_cast<int>(GamepadButton::count)
                      : event.type == Type::gamepad_axes   ? static_cast<int>(GamepadAxes::count)
                                                           : 0x110000;
    if (event.code < 0 || event.code >= codes || !std::isfinite(event.value.x + event.value.y))
        throw Error(Blame::input, "send an event",
                    fmt::format("its code must be from 0 to {}, and its value finite", codes - 1),
                    "Use Key, MouseButton, GamepadButton and GamepadAxes, and leave out what they lack.");
    state().display.events_sent.push_back(event);
}

void Engine::set_cursor_captured(bool captured) {
    state().require_gl("capture the cursor");
    state().context->surface().set_cursor_captured(captured);
}
bool Engine::is_cursor_captured() const {
    return state().context && state().context->surface().is_cursor_captured();
}

void Engine::set_fullscreen(bool fullscreen) {
    state().require_gl("go fullscreen");
    state().context->surface().set_fullscreen(fullscreen);
}
bool Engine::is_fullscreen() const {
    return state().context && state().context->surface().is_fullscreen();
}

Hud& Engine::hud() {
    return state().hud;
}

void Engine::add_layer(std::shared_ptr<Layer> layer) {
    if (!layer) throw Error(Blame::input, "add a layer", "it is null");
    state().display.layers.push_back(std::move(layer));
}

void Engine::remove(const std::shared_ptr<Layer>& layer) {
    if (std::erase(state().display.layers, std::shared_ptr(layer)) == 0)
        throw Error(Blame::input, "remove a layer", "this engine does not have it", "Use what `add_layer` was given.");
}

void Engine::set_margins(const Margins& margins) {
    state().require_gl("set the margins");
    if (state().info.display == Display::host)
        throw Error(Blame::input, "set the margins", "the host program places the picture", "Set its viewport.");
    if (std::min({margins.left, margins.top, margins.right, margins.bottom}) < 0)
        throw Error(Blame::input, "set the margins", "one is negative");
    state().display.margins = margins;
}
Margins Engine::margins() const {
    return state().display.margins;
}

void Engine::set_title(const std::string& title) {
    state().display.title = title;
    if (state().context) state().context->surface().set_title(title);
    if (state().display.remote) state().display.remote->window().set_title(title);
}

void Engine::attach(std::unique_ptr<RemoteWindow> window) {
    const std::string attempt = "attach a remote window";
    state().require_gl(attempt);
    state().enter_between_frames(attempt);
    frame::DisplayState& display = state().display;
    if (!window || display.remote)
        throw Error(Blame::input, attempt, window ? "this engine has one already" : "it is null");
    if (info().display == Display::host)
        throw Error(Blame::input, attempt, "the host program owns the picture",
                    "Make the engine with Display::headless.");
    window->set_title(display.title);
    const EngineOptions& options = state().options;
    const bool is_headless = info().display == Display::headless;
    display.remote.emplace(state().context->api(), std::move(window), is_headless && options.vsync);
    if (is_headless && info().backend == Backend::cuda && options.watch_files) state().kernels->reloader.warm_up();
}

bool Engine::is_interactive() const {
    return state().display.is_interactive();
}

void Engine::offer_download(const std::filesystem::path& file) {
    if (state().display.remote) state().display.remote->window().offer_download(file);
}

const SystemInfo& Engine::info() const {
    return state().info;
}
std::size_t Engine::free_memory_bytes() const {
    state().enter();
    return state().device->free_bytes();
}

const Input& Engine::input() const {
    return state().display.input;
}
std::string Engine::clipboard() const {
    return state().context ? state().context->surface().clipboard() : "";
}

void Engine::set_clipboard(const std::string& text) {
    if (state().context) state().context->surface().set_clipboard(text);
    if (state().display.remote) state().display.remote->window().set_clipboard(text);
}

Size Engine::size() const {
    return state().display.size;
}
Size Engine::display_size() const {
    return state().display.whole_size;
}
float Engine::interface_scale() const {
    return state().display.interface_scale();
}
std::uint64_t Engine::frames_drawn() const {
    return state().profiler.frame;
}
const std::deque<Timing>& Engine::timings() const {
    return state().profiler.timings;
}

void Engine::clear_timings() {
    finish();
    for (Timing& timing : state().profiler.timings) timing.clear();
}

Counts Engine::counts() const {
    state().enter();
    Counts counts;
    state_->scene.add_to(counts);
    state_->loop.add_to(counts);
    const std::optional<render::Renderer>& renderer = state_->display.renderer;
    counts.reloads = state_->kernels->swapper.reloads() + (renderer ? renderer->context.shaders.reloads() : 0);
    counts.kernel_problems = state_->kernels->console.problem_count;
    counts.gl_errors = state_->context ? state_->context->drain_errors() : 0;
    return counts;
}

Profiler& Engine::profiler() {
    return state().public_profiler;
}
const Profiler& Engine::profiler() const {
    return state().public_profiler;
}
const Inspector& Engine::inspector() const {
    return state().inspector;
}

}  // namespace heddle
