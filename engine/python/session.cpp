#include "session.h"

#include <heddle/overlay.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <set>
#include <system_error>

namespace heddle::python {
namespace {

/// The GIL guards it. It is never destroyed, since its engines may be other threads'.
struct Registry {
    std::set<SessionOwner*> owners;
    std::multimap<std::thread::id, std::unique_ptr<Session>> orphans;
    int calls = 0;
    bool is_exiting = false;
    pid_t process = ::getpid();
    bool is_forked = false;  ///< From a process that had used Heddle.
};

// A forked child starts afresh, and leaves its parent's engines alone.
Registry& registry() {
    static Registry* current = nullptr;
    if (current == nullptr || current->process != ::getpid()) {
        const bool is_forked = current != nullptr;
        current = new Registry;
        current->is_forked = is_forked;
    }
    return *current;
}

void exit_at_once(int status, void* /*unused*/) {
    std::fflush(nullptr);
    ::_exit(status);
}

void close_orphans() {
    while (registry().orphans.extract(std::this_thread::get_id())) {
    }
}

}  // namespace

std::filesystem::path TextFiles::add(const std::string& text, const std::string& stem) {
    if (const auto found = files_.find(text); found != files_.end()) return found->second;
    std::string folder = std::filesystem::temp_directory_path() / "heddle-XXXXXX";
    if (::mkdtemp(folder.data()) == nullptr)
        throw Error(Blame::input, "keep a kernel's text", "no temporary folder can be made", "Check TMPDIR.");
    std::filesystem::path path = std::filesystem::path(folder) / (stem + ".cu");
    create_file(path, text);
    return files_[text] = path;
}

TextFiles::~TextFiles() {
    for (const auto& [text, path] : files_) {
        std::ifstream file(path, std::ios::binary);
        std::error_code ignored;
        if (!file || std::string(std::istreambuf_iterator(file), {}) == text)
            std::filesystem::remove_all(path.parent_path(), ignored);
        else
            std::fprintf(stderr, "heddle: The kernel that you edited is kept in %s\n", path.c_str());
    }
}

/// As the first layer, it runs only when a frame does, and before anything reads the arrays.
class Session::Importer final : public Layer {
public:
    explicit Importer(Session& session) : session_(session) {}
    void update(Engine& /*engine*/, Input& /*input*/, Canvas& /*canvas*/) override { session_.import_arrays(); }

private:
    Session& session_;
};

Session::Session(const EngineOptions& options, const std::optional<ServeOptions>& serving, std::optional<bool> overlay)
    : engine(options) {
    if (serving) address = serve(engine, *serving);
    engine.add_layer(std::make_shared<Importer>(*this));
    has_overlay = overlay.value_or(engine.is_interactive());
    if (!has_overlay) return;
    add_overlay(engine, {.workbench = engine.is_interactive()
                                          ? std::optional(WorkbenchOptions{user_data_folder() / "layout.txt"})
                                          : std::nullopt});
}

void Session::import_arrays() {
    {
        const py::gil_scoped_acquire gil;
        // A paused engine may stay within one call for any time.
        const Call unless_exiting;
        if (PyErr_CheckSignals() != 0) throw py::error_already_set();
        for (auto& [id, drawing] : drawings) drawing.import(drawing.objects());
    }
    reads_gpu_ = std::ranges::any_of(drawings, [](const auto& entry) { return entry.second.is_on_gpu(); });
    if (reads_gpu_) engine.wait_for_device();
    for (auto& [id, drawing] : drawings) drawing.prepare();
    if (!engine.paused()) return;
    engine.compute([&](Frame& frame) {
        for (auto& [id, drawing] : drawings) drawing.write(frame);
    });
}

bool Session::run_frame(const std::function<bool(const Engine::FrameCallback&)>& step, bool is_recorded) {
    const py::gil_scoped_release no_gil;
    const std::uint64_t before = engine.frames_drawn();
    const bool is_open = step([this](Frame& frame) {
        for (auto& [id, drawing] : drawings) drawing.write(frame);
    });
    if (engine.frames_drawn() == before) return is_open;
    // Python may next write the arrays on any stream.
    if (reads_gpu_) engine.wait_for_device();
    if (video && is_recorded)
        video->add(engine.margins() == Margins{} ? engine.screenshot() : engine.screenshot({.overlay = false}));
    return is_open;
}

bool Session::step_if_due() {
    if (video) return draw();
    return run_frame([this](const Engine::FrameCallback& write) { return engine.step_if_due(write); }, true);
}

bool Session::draw() {
    return run_frame([this](const Engine::FrameCallback& write) { return engine.step(write); }, true);
}

// A scene file has nothing to show until its first frame has run.
void Session::redraw() {
    const auto put_back = [this, was_paused = engine.paused()](void* /*unused*/) { engine.set_paused(was_paused); };
    const std::unique_ptr<void, decltype(put_back)> restorer(this, put_back);
    engine.set_paused(!engine.is_at_start());
    run_frame([this](const Engine::FrameCallback& write) { return engine.step(write); }, false);
}

void Session::show(Drawing& drawing) {
    const py::gil_scoped_release no_gil;
    if (drawing.is_on_gpu()) engine.wait_for_device();
    drawing.prepare();
    if (drawing.is_on_gpu()) engine.wait_for_device();
}

void Session::fit_camera(bool is_asked) {
    Camera& camera = engine.camera();
    if (!is_asked && length(camera.eye - fitted_.eye) + length(camera.target - fitted_.target) > 0) return;
    if (is_asked) {
        redraw();
        for (auto& [id, drawing] : drawings) drawing.measure();
    }
    std::vector<Bounds> all;
    for (const auto& [id, drawing] : drawings) all.push_back(drawing.bounds);
    for (const auto& [id, model] : models) {
        const float3 at = model.second.position();
        all.push_back({model.first.core_bounds.low + at, model.first.core_bounds.high + at});
    }
    std::erase_if(all, [](const Bounds& each) { return !std::isnormal(length(each.low) + length(each.high)); });
    if (all.empty()) return;
    Bounds box = all[0];
    for (const Bounds& each : all) box = {lower(box.low, each.low), upper(box.high, each.high)};
    const float3 size = box.high - box.low;
    const float radius = std::isnormal(length(size)) ? length(size) / 2 : 1;
    const float3 back = size.z == 0 ? float3{0, 0, 1} : normalize(float3{0.55F, 0.35F, 1});
    camera.target = (box.low + box.high) / 2.0F;
    camera.eye = camera.target + back * (radius / std::sin(camera.fov_radians / 2));
    camera.near_distance = radius / 1000;
    camera.aspect = 1;
    fitted_ = camera;
}

Call::Call() {
    if (registry().is_exiting) throw std::runtime_error("Heddle cannot be used while Python is exiting.");
    ++registry().calls;
}

Call::~Call() {
    --registry().calls;
}

SessionOwner::SessionOwner(std::unique_ptr<Session> session) : session_(std::move(session)), process_(::getpid()) {
    close_orphans();
    registry().owners.insert(this);
}

bool SessionOwner::is_at_home() const {
    return process_ == ::getpid() && thread_ == std::this_thread::get_id();
}

SessionOwner::~SessionOwner() {
    registry().owners.erase(this);
    if (session_ && (!is_at_home() || registry().is_exiting))
        registry().orphans.emplace(process_ == ::getpid() ? thread_ : std::thread::id(), std::move(session_));
}

void SessionOwner::close() {
    {
        const Use allowed({this, [](SessionOwner* /*owner*/) {}});
    }
    const std::unique_ptr<Session> closing = std::move(session_);
    if (closing->video) closing->video->finish();
}

void SessionOwner::close_all() {
    Registry& all = registry();
    all.is_exiting = true;
    while (all.calls > 0) {
        const py::gil_scoped_release no_gil;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    for (SessionOwner* owner : all.owners) {
        if (owner->session_ && owner->is_at_home()) all.orphans.emplace(owner->thread_, std::move(owner->session_));
    }
    close_orphans();
    // The child shares its parent's connections to the GPU's drivers, whose exit handlers would shut them down.
    if (all.is_forked) ::on_exit(exit_at_once, nullptr);
}

Use::Use(std::shared_ptr<SessionOwner> owner) : owner_(std::move(owner)) {
    if (!owner_) throw std::runtime_error("Make an engine with heddle.Engine().");
    if (!owner_->session_) throw std::runtime_error("This engine is closed. Make another with heddle.Engine().");
    if (!owner_->is_at_home())
        throw std::runtime_error(
            "An engine can be used only on the thread, and in the process, that made it. Do the other work elsewhere.");
    if (std::exchange(owner_->is_in_use_, true))
        throw std::runtime_error(
            "This engine is within another call, as from a signal handler. Use it once that has returned.");
}

}  // namespace heddle::python
