#pragma once

#include <heddle/serve.h>
#include <heddle/video.h>
#include <sys/types.h>

#include <cstring>
#include <map>
#include <thread>

#include "arguments.h"
#include "drawing.h"

namespace heddle::python {

/// A kernel, with the arguments of its last launch.
struct Launched {
    Kernel kernel;
    std::optional<LaunchShape> shape = {};
    std::size_t count = 0;
    std::optional<py::tuple> arguments = {};
    KeptInputs inputs = {};
    bool lacks_inputs = false;  ///< An array was too large to keep unasked.
    bool keeps_large = false;   ///< In the next launch only.
};

/// The files of kernels that were given as text. Those that were edited since are left, and named.
class TextFiles {
public:
    TextFiles() = default;
    TextFiles(const TextFiles&) = delete;
    TextFiles& operator=(const TextFiles&) = delete;
    ~TextFiles();

    std::filesystem::path add(const std::string& text, const std::string& stem);

private:
    std::map<std::string, std::filesystem::path> files_;  ///< By their text.
};

/// An open engine and all that belongs to it. Python's objects refer to these by number, so none outlives it.
class Session {
public:
    Session(const EngineOptions& options, const std::optional<ServeOptions>& serving, std::optional<bool> overlay);

    // These let go of the GIL.

    /// Each returns false once the window is closed.
    bool step_if_due();
    bool draw();
    /// Draws the arrays as they are now, and simulates nothing.
    void redraw();
    /// Makes the drawing's parts in the engine, and brings it into view.
    void show(Drawing& drawing);

    /// Points the camera at all that is shown. Unless `is_asked`, only if nobody has moved it.
    void fit_camera(bool is_asked);

    TextFiles texts;
    Engine engine;
    std::optional<ServeAddress> address;
    ArrayKernels array_kernels{engine};
    int last_id = 0;
    std::map<int, Drawing> drawings;
    std::map<int, std::pair<Model, Instances>> models;
    std::map<int, SceneFile> scenes;
    std::map<int, Launched> kernels;
    std::map<int, std::unique_ptr<Scope>> scopes;
    std::unique_ptr<VideoWriter> video;
    bool has_overlay = false;

private:
    class Importer;

    bool run_frame(const std::function<bool(const Engine::FrameCallback&)>& step, bool is_recorded);
    void import_arrays();

    Camera fitted_ = engine.camera();
    bool reads_gpu_ = false;
};

/// What Python's Engine and its other objects share. Every call into a Session goes through a Use.
class SessionOwner {
public:
    explicit SessionOwner(std::unique_ptr<Session> session);
    SessionOwner(const SessionOwner&) = delete;
    SessionOwner& operator=(const SessionOwner&) = delete;
    /// It may run on any thread. On another than the engine's, the session waits for that one to close it.
    ~SessionOwner();

    void close();
    [[nodiscard]] bool is_closed() const { return !session_; }

    /// For the interpreter's exit: waits for other threads to leave the module, and closes this thread's engines.
    static void close_all();

private:
    friend class Use;

    [[nodiscard]] bool is_at_home() const;

    std::unique_ptr<Session> session_;
    std::thread::id thread_ = std::this_thread::get_id();
    pid_t process_;
    bool is_in_use_ = false;
};

/// Counts a call that the interpreter's exit must wait for. Raises RuntimeError once that has begun.
class Call {
public:
    Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call();
};

/// Raises RuntimeError if the engine is closed, is another thread's or process's, or is already within a call.
class Use : Call {
public:
    explicit Use(std::shared_ptr<SessionOwner> owner);
    ~Use() { owner_->is_in_use_ = false; }

    Session* operator->() const { return owner_->session_.get(); }
    Session& operator*() const { return *owner_->session_; }

private:
    std::shared_ptr<SessionOwner> owner_;
};

/// What each of Python's objects holds.
struct Handle {
    // For an object whose __init__ never ran, pybind11 allocates one and constructs nothing. It then has no owner.
    static void* operator new(std::size_t size_bytes) { return std::memset(::operator new(size_bytes), 0, size_bytes); }
    static void operator delete(void* memory) { ::operator delete(memory); }

    [[nodiscard]] bool is_closed() const { return !owner || owner->is_closed(); }

    std::shared_ptr<SessionOwner> owner;
    int id = 0;

    template <class Thing>
    Thing& in(std::map<int, Thing>& things) const {
        const auto found = things.find(id);
        if (found == things.end()) throw std::runtime_error("It has been removed from its engine. Add it again.");
        return found->second;
    }
};

// One for each file that defines Python's classes.
void bind_drawings(py::module_& module, py::class_<Handle>& engine);
void bind_kernels(py::module_& module, py::class_<Handle>& engine);

}  // namespace heddle::python
