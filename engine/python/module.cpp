// The module heddle._heddle, and the calls that make, run and read an engine. heddle/__init__.py adds what a notebook
// needs.
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "session.h"

namespace heddle::python {
namespace {

using namespace py::literals;

struct CameraHandle : Handle {};
struct SliderHandle : Handle {
    std::string name;
};
struct TimedHandle : Handle {
    std::string name;
};
struct VideoHandle : Handle {};

template <class Choice>
Choice choose(const char* option, const std::string& given, const std::map<std::string, Choice>& choices) {
    if (choices.contains(given)) return choices.at(given);
    std::string names;
    for (const auto& [name, choice] : choices) names.append(names.empty() ? "" : ", ") += name;
    throw py::value_error(std::string("`") + option + "` must be one of: " + names + '.');
}

Handle open_engine(std::array<int, 2> size, const std::string& title, std::optional<bool> window,
                   const py::object& serves, const std::vector<std::string>& allowed_hosts, std::optional<bool> overlay,
                   const std::string& backend, int device, const std::string& build, float deadline, float fixed_dt) {
    const Call call;
    std::optional<ServeOptions> serving;
    if (!serves.is(py::bool_(false)))
        serving = {.port = serves.is(py::bool_(true)) ? 0 : py::int_(serves).cast<int>(),
                   .allowed_hosts = allowed_hosts};
    const py::module_ threading = py::module_::import("threading");
    const bool is_main_thread = threading.attr("current_thread")().is(threading.attr("main_thread")());
    if (window == true && !is_main_thread)
        throw std::runtime_error("Only the main thread can open a window. Use serve=True, or window=False.");
    const EngineOptions options{
        .title = title,
        .size = {size[0], size[1]},
        .display = window == true                         ? Display::window
                   : window || serving || !is_main_thread ? Display::headless
                                                          : Display::automatic,
        .backend = choose<Backend>("backend", backend,
                                   {{"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"cpu", Backend::cpu}}),
        .device = device,
        .fixed_dt = fixed_dt,
        .vsync = false,
        .build_mode = choose<BuildMode>("build", build, {{"checked", BuildMode::checked}, {"fast", BuildMode::fast}}),
        .deadline_seconds = deadline};
    std::unique_ptr<Session> session;
    {
        const py::gil_scoped_release no_gil;
        session = std::make_unique<Session>(options, serving, overlay);
    }
    return {std::make_shared<SessionOwner>(std::move(session))};
}

Image take_screenshot(Session& session, std::optional<std::array<int, 2>> size, bool overlay) {
    session.redraw();
    const py::gil_scoped_release no_gil;
    if (!size && (overlay || !session.has_overlay)) return session.engine.screenshot();
    return session.engine.screenshot({size ? Size{(*size)[0], (*size)[1]} : Size{}, overlay});
}

void bind_frames(py::class_<Handle>& engine) {
    engine
        .def(py::init(&open_engine), py::kw_only(), "size"_a = py::make_tuple(1280, 720), "title"_a = "Heddle",
             "window"_a = py::none(), "serve"_a = false, "allowed_hosts"_a = py::tuple(), "overlay"_a = py::none(),
             "backend"_a = "auto", "device"_a = 0, "build"_a = "checked", "deadline"_a = 5.0, "fixed_dt"_a = 0.0)
        .def(
            "step", [](const Handle& self) { return Use(self.owner)->step_if_due(); },
            "Draws a frame if one is due, which leaves most of the time to your loop. Returns False once the window is "
            "closed.")
        .def(
            "draw", [](const Handle& self) { return Use(self.owner)->draw(); },
            "Draws a frame now. Returns False once the window is closed.")
        .def(
            "finish",
            [](const Handle& self) {
                const Use session(self.owner);
                const py::gil_scoped_release no_gil;
                session->engine.finish();
            },
            "Waits until the GPU has finished the last frame.")
        .def(
            "close",
            [](const Handle& self) {
                if (!self.is_closed()) self.owner->close();
            },
            "Closes the window, and lets go of every array.")
        .def(
            "screenshot",
            [](const Handle& self, std::optional<std::array<int, 2>> size, bool overlay) {
                const Image image = take_screenshot(*Use(self.owner), size, overlay);
                const py::bytearray bytes(reinterpret_cast<const char*>(image.pixels.data()), 4 * image.pixels.size());
                return py::module_::import("numpy")
                    .attr("frombuffer")(bytes, "uint8")
                    .attr("reshape")(image.size.height, image.size.width, 4);
            },
            "size"_a = py::none(), "overlay"_a = false,
            "Draws the arrays as they are now, and returns (height, width, 4) bytes of sRGB.")
        .def(
            "save_png",
            [](const Handle& self, const std::filesystem::path& path, std::optional<std::array<int, 2>> size,
               bool overlay) {
                const Use session(self.owner);
                session->engine.files_in_use().check_output(path);
                save_png(take_screenshot(*session, size, overlay), path);
            },
            "path"_a, "size"_a = py::none(), "overlay"_a = false, "Saves a screenshot.")
        .def(
            "set_background",
            [](const Handle& self, std::optional<std::vector<unsigned char>> color) {
                if (color && color->size() == 3) color->push_back(255);
                if (color && color->size() != 4)
                    throw py::value_error("A colour is (r, g, b) or (r, g, b, a), from 0 to 255.");
                Use(self.owner)
                    ->engine.set_background(
                        color ? std::optional(uchar4{(*color)[0], (*color)[1], (*color)[2], (*color)[3]})
                              : std::nullopt);
            },
            "color"_a, "Shows (r, g, b) or (r, g, b, a), from 0 to 255, in place of the sky. None brings that back.");
}

void bind_facts(py::class_<Handle>& engine) {
    const auto fact = [&](const char* name, auto read, const char* help) {
        engine.def_property_readonly(
            name, [read](const Handle& self) { return read(*Use(self.owner)); }, help);
    };
    fact(
        "backend", [](Session& s) { return s.engine.info().backend == Backend::cuda ? "cuda" : "cpu"; },
        "Where kernels run: \"cuda\" or \"cpu\".");
    fact(
        "interactive", [](Session& s) { return s.engine.is_interactive(); }, "Whether it has a window, or is served.");
    fact(
        "watched", [](Session& s) { return s.address ? *s.address->viewers > 0 : s.engine.is_interactive(); },
        "Whether it has a window, or a page is connected.");
    fact(
        "url", [](Session& s) { return s.address ? std::optional(s.address->url) : std::nullopt; },
        "The address of its page, with the token, if it is served.");
    fact(
        "frames", [](Session& s) { return s.engine.frames_drawn(); }, "How many frames it has drawn.");
    fact(
        "host_bytes", [](Session& s) { return s.engine.counts().host_bytes_per_frame; },
        "The bytes of buffers that passed through the host in the last frame.");
    engine.def_property_readonly(
        "closed", [](const Handle& self) { return self.is_closed(); }, "Whether `close` has been called.");
    engine.def(
        "timings",
        [](const Handle& self) {
            const Use session(self.owner);
            const py::gil_scoped_release no_gil;
            session->engine.finish();
            std::map<std::string, float> medians;
            for (const Timing& timing : session->engine.timings()) {
                if (timing.size() > 0) medians[timing.name()] = timing.median_ms();
            }
            return medians;
        },
        "Returns the median milliseconds in a frame of each kernel, pass and timed scope.");
}

void bind_camera(py::module_& module, py::class_<Handle>& engine) {
    py::class_<CameraHandle> camera(module, "Camera", "Until it is set or moved, it looks at all that is shown.");
    for (const auto& [name, member] :
         {std::pair("eye", &Camera::eye), std::pair("target", &Camera::target), std::pair("up", &Camera::up)}) {
        camera.def_property(
            name,
            [member = member](const CameraHandle& self) {
                const float3 value = Use(self.owner)->engine.camera().*member;
                return py::make_tuple(value.x, value.y, value.z);
            },
            [member = member](const CameraHandle& self, std::array<float, 3> value) {
                if (!std::isfinite(value[0] + value[1] + value[2]))
                    throw py::value_error("A camera's vectors must be finite.");
                Use(self.owner)->engine.camera().*member = {value[0], value[1], value[2]};
            },
            "As (x, y, z).");
    }
    camera.def_property(
        "fov", [](const CameraHandle& self) { return Use(self.owner)->engine.camera().fov_radians; },
        [](const CameraHandle& self, float radians) {
            if (!(radians > 0 && radians < pi)) throw py::value_error("`fov` is in radians, between 0 and pi.");
            Use(self.owner)->engine.camera().fov_radians = radians;
        },
        "The vertical field of view, in radians.");
    camera.def(
        "fit", [](const CameraHandle& self) { Use(self.owner)->fit_camera(true); },
        "Looks at all that is shown, where it was when added.");
    engine.def_property_readonly(
        "camera", [](const Handle& self) { return CameraHandle{self}; }, "The camera.");
}

void bind_sliders(py::module_& module, py::class_<Handle>& engine) {
    py::class_<SliderHandle>(module, "Slider", "A value that can be changed in the panels.")
        .def_property(
            "value",
            [](const SliderHandle& self) -> py::object {
                const Tunable tunable = Use(self.owner)->engine.tunables().get(self.name);
                py::list lanes;
                for (const double lane : std::span(tunable.value).first(static_cast<std::size_t>(tunable.lanes)))
                    lanes.append(tunable.type == TunableType::boolean   ? py::bool_(lane != 0)
                                 : tunable.type == TunableType::integer ? py::object(py::int_(std::llround(lane)))
                                                                        : py::float_(lane));
                return tunable.lanes == 1 ? py::object(lanes[0]) : py::tuple(lanes);
            },
            [](const SliderHandle& self, const std::variant<double, std::vector<double>>& given) {
                const Use session(self.owner);
                const std::vector<double> lanes =
                    given.index() == 0 ? std::vector{std::get<0>(given)} : std::get<1>(given);
                const int wanted = session->engine.tunables().get(self.name).lanes;
                if (std::ssize(lanes) != wanted)
                    throw py::value_error(self.name + " takes " + std::to_string(wanted) + " numbers.");
                TunableValue value{};
                std::ranges::copy(lanes, value.begin());
                session->engine.tunables().set(self.name, value);
            },
            "A float, an int or a bool, or a tuple for a vector.");
    engine.def(
        "slider",
        [](const Handle& self, const std::string& name, const py::object& value, const py::object& low,
           const py::object& high) {
            const auto is_whole = [](const py::object& number) { return PyIndex_Check(number.ptr()) != 0; };
            const TunableType type = py::isinstance<py::bool_>(value)                     ? TunableType::boolean
                                     : is_whole(value) && is_whole(low) && is_whole(high) ? TunableType::integer
                                                                                          : TunableType::floating;
            const Tunable tunable{.name = "python." + name,
                                  .type = type,
                                  .initial = {py::float_(value)},
                                  .low = py::float_(low),
                                  .high = py::float_(high)};
            if (name.empty() || !std::isfinite(tunable.initial[0] + tunable.low + tunable.high) ||
                tunable.low > tunable.high)
                throw py::value_error("A slider needs a name, finite numbers, and `low` at most `high`.");
            return SliderHandle{self, Use(self.owner)->engine.tunables().declare(tunable).name};
        },
        "name"_a, "value"_a, "low"_a = 0, "high"_a = 1,
        "Adds a slider to the panels. It is for whole numbers if all three are, and a check box for a bool.");
    engine.def(
        "tunable",
        [](const Handle& self, const std::string& name) {
            return SliderHandle{self, Use(self.owner)->engine.tunables().get(name).name};
        },
        "name"_a, "Finds a kernel's TUNABLE, or one of the engine's settings.");
}

void bind_blocks(py::module_& module, py::class_<Handle>& engine) {
    py::class_<TimedHandle>(module, "Timed", "A `with` block that is timed.")
        .def("__enter__",
             [](TimedHandle& self) {
                 const Use session(self.owner);
                 self.id = ++session->last_id;
                 // NOLINTNEXTLINE(modernize-make-unique): a Scope cannot be moved
                 session->scopes[self.id].reset(new Scope(session->engine.profiler().scope(self.name)));
             })
        .def("__exit__", [](const TimedHandle& self, const py::args& /*error*/) {
            if (!self.is_closed()) Use(self.owner)->scopes.erase(self.id);
        });
    engine.def(
        "timed",
        [](const Handle& self, const std::string& name) {
            return TimedHandle{self, name};
        },
        "name"_a,
        "Times a `with` block, for the panels and `timings`. On a GPU, that is the work that it queues on the default "
        "stream.");

    py::class_<VideoHandle>(module, "Recording", "A `with` block whose frames go to a video.")
        .def("__enter__", [](const VideoHandle& /*self*/) {})
        .def("__exit__", [](const VideoHandle& self, const py::args& /*error*/) {
            if (self.is_closed()) return;
            const Use session(self.owner);
            const py::gil_scoped_release no_gil;
            if (const auto video = std::move(session->video)) video->finish();
        });
    engine.def(
        "record",
        [](const Handle& self, const std::filesystem::path& path, int fps) {
            const Use session(self.owner);
            if (session->video) throw std::runtime_error("A video is being recorded. End its `with` block first.");
            session->engine.files_in_use().check_output(path);
            session->video = std::make_unique<VideoWriter>(path, fps);
            return VideoHandle{self};
        },
        "path"_a, "fps"_a = 30,
        "Adds each frame of a `with` block to a video, through ffmpeg. There, `step` always draws.");
}

}  // namespace
}  // namespace heddle::python

PYBIND11_MODULE(_heddle, module) {  // NOLINT
    using namespace heddle::python;
    py::register_exception<heddle::Error>(module, "Error", PyExc_RuntimeError).doc() =
        "What Heddle was attempting, the cause and the remedy.";
    module.attr("__version__") = heddle::version();
    py::class_<Handle> engine(module, "Engine");
    bind_frames(engine);
    bind_facts(engine);
    bind_camera(module, engine);
    bind_sliders(module, engine);
    bind_blocks(module, engine);
    bind_drawings(module, engine);
    bind_kernels(module, engine);
    py::module_::import("atexit").attr("register")(py::cpp_function(&SessionOwner::close_all));
}
