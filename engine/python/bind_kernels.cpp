// Python's calls that load, launch and study kernels.
#include <heddle/printable.h>
#include <heddle/report.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <cctype>

#include "arguments.h"
#include "session.h"

namespace heddle::python {
namespace {

using namespace py::literals;

struct KernelHandle : Handle {};

struct Launcher : Handle {
    std::optional<LaunchShape> shape;
    std::size_t count = 0;
};

struct KernelError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

Dim3 to_dim3(const py::handle& given) try {
    const auto sizes =
        py::isinstance<py::sequence>(given) ? given.cast<std::vector<unsigned>>() : std::vector{given.cast<unsigned>()};
    if (sizes.empty() || sizes.size() > 3) throw py::cast_error();
    return {sizes[0], sizes.size() > 1 ? sizes[1] : 1, sizes.size() > 2 ? sizes[2] : 1};
} catch (const py::cast_error&) {
    throw py::type_error("The blocks and the threads are each a whole number, or a tuple of up to three.");
}

Launcher configure(const KernelHandle& self, const py::object& given) {
    const py::tuple parts = py::isinstance<py::tuple>(given) ? py::tuple(given) : py::tuple();
    if (parts.size() < 2 || parts.size() > 4 ||
        (parts.size() > 2 && !parts[2].is_none() && !py::int_(0).equal(parts[2])))
        throw py::type_error(
            "Launch it as kernel[blocks, threads](...), or kernel[blocks, threads, 0, shared_bytes](...).");
    return {self, LaunchShape{to_dim3(parts[0]), to_dim3(parts[1]), parts.size() == 4 ? to_dim3(parts[3]).x : 0}};
}

/// The engine holds a kernel that passed its deadline, and reports each problem once. Here every launch starts afresh.
void let_run_again(Live& live) {
    live.settle();
    live.set_deadline(live.deadline_seconds());
    live.settle();
    if (std::ranges::any_of(live.console(), &ConsoleLine::is_problem)) live.clear_console();
}

/// Once the device has finished: raises what the guards found since they had counted `problems`.
void report_findings(Engine& engine, const Kernel& kernel, std::uint64_t problems) {
    if (engine.counts().kernel_problems == problems) return;
    const std::string name = engine.describe(kernel).name;
    // A typo in the editor must not end the program. It is shown there.
    for (const LiveUnit* unit : engine.live().units()) {
        const bool has_it =
            std::ranges::count(unit->kernels, name.substr(0, name.find(' ')), &LiveUnit::KernelPlace::name) > 0;
        if (engine.is_interactive() && has_it && engine.live().history(*unit).size() > 1) return;
    }
    std::string text;
    for (const ConsoleLine& line : engine.live().console()) {
        if (line.is_problem && line.kernel == name) text.append(text.empty() ? "" : "\n") += line.text;
    }
    constexpr std::string_view flag = "--deadline";
    if (const std::size_t at = text.find(flag); at != std::string::npos)
        text.replace(at, flag.size(), "Engine(deadline=)");
    let_run_again(engine.live());
    throw KernelError(printable(name + ": " + text));
}

void launch(const Launcher& self, const py::args& given) {
    const Use session(self.owner);
    Engine& engine = session->engine;
    Launched& launched = self.in(session->kernels);
    // With no frames to follow an edit, each launch looks for one.
    if (!engine.is_interactive()) {
        const py::gil_scoped_release no_gil;
        engine.live().settle();
    }
    Arguments arguments(engine, engine.describe(launched.kernel), given);
    const bool keeps_large = launched.keeps_large;
    launched = {launched.kernel, self.shape, self.count, given, std::move(launched.inputs)};
    const py::gil_scoped_release no_gil;
    engine.wait_for_device();
    const std::uint64_t problems = engine.counts().kernel_problems;
    arguments.lend(engine);
    launched.lacks_inputs = !arguments.keep_inputs(engine, launched.inputs, keeps_large);
    engine.compute([&](Frame& frame) { arguments.launch(frame, launched.kernel, self.shape, self.count); });
    engine.finish();
    arguments.fetch();
    report_findings(engine, launched.kernel, problems);
}

/// Repeats the last launch on copies of its arrays, once in each of a few frames. Returns the kernel's name.
std::string rehearse(Session& session, const Launched& launched, std::optional<Study> study) {
    Engine& engine = session.engine;
    const KernelInfo info = engine.describe(launched.kernel);
    if (!launched.arguments)
        throw std::runtime_error("Launch " + info.name +
                                 " first. This repeats its last launch, on copies of the arrays.");
    Arguments arguments(engine, info, *launched.arguments);
    {
        const py::gil_scoped_release no_gil;
        engine.wait_for_device();
        engine.live().settle();
        arguments.lend(engine);
        arguments.use_copies(engine, launched.inputs);
    }
    const int rounds = study == Study::check ? 1 : 5;
    session.redraw();
    engine.profiler().forget_times(info.name);
    for (int round = 1; round <= rounds; ++round) {
        if (study && round == rounds) engine.profiler().request(*study, info.name);
        {
            const py::gil_scoped_release no_gil;
            engine.compute(
                [&](Frame& frame) { arguments.launch(frame, launched.kernel, launched.shape, launched.count); });
            engine.profiler().await_explanations();
        }
        session.redraw();
    }
    engine.profiler().cancel_studies();
    engine.finish();
    let_run_again(engine.live());
    return info.name;
}

py::object make_report(const std::string& text, bool passed) {
    return py::module_::import("heddle").attr("Report")(py::str(text).attr("strip")(), passed);
}

py::object explain(const KernelHandle& self) {
    const Use session(self.owner);
    Profiler& profiler = session->engine.profiler();
    const std::string name = rehearse(*session, self.in(session->kernels), Study::explain);
    try {
        const py::gil_scoped_release no_gil;
        if (!profiler.ceilings()) profiler.measure_ceilings();
    } catch (const Error& error) {
        if (error.blame() != Blame::input) throw;  // With no room to measure them, there is only no prediction.
    }
    const std::optional<Explanation> found = profiler.kernel(name).explanation.result;
    return make_report(explanation_text(session->engine, name), found && found->hot_spots.empty());
}

py::object check(const KernelHandle& self) {
    const Use session(self.owner);
    Launched& launched = self.in(session->kernels);
    if (launched.lacks_inputs) {
        launched.keeps_large = true;
        throw std::runtime_error(
            "Its last launch could write an array of over 64 MiB, whose input was not kept. The next launch keeps it: "
            "fill the array, launch again, and then check.");
    }
    const std::string name = rehearse(*session, launched, Study::check);
    return make_report(check_text(session->engine, name),
                       session->engine.profiler().kernel(name).check_outcome() == KernelProfile::CheckOutcome::passed);
}

KernelHandle load(const Handle& self, const py::object& source, const std::string& name,
                  const std::vector<std::string>& defines, const std::vector<std::filesystem::path>& include) {
    const Use session(self.owner);
    const bool is_text =
        py::isinstance<py::str>(source) && source.cast<std::string>().find_first_of("{\n") != std::string::npos;
    const std::string stem(
        name.begin(), std::ranges::find_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }));
    const std::filesystem::path file =
        is_text
            ? session->texts.add(source.cast<std::string>(), stem.empty() ? "kernel" : stem)
            : std::filesystem::absolute(py::module_::import("os").attr("fspath")(source).cast<std::filesystem::path>());
    const py::gil_scoped_release no_gil;
    session->kernels.try_emplace(++session->last_id,
                                 Launched{session->engine.load_kernel(file, name, {include, defines})});
    return {{self.owner, session->last_id}};
}

}  // namespace

void bind_kernels(py::module_& module, py::class_<Handle>& engine) {
    py::register_exception<KernelError>(module, "KernelError", module.attr("Error")).doc() =
        "A kernel made a bad access, which was skipped, or ran past its deadline. The text gives the line.";
    py::class_<Launcher>(module, "Launcher", "A kernel with its launch configuration.")
        .def("__call__", launch,
             "Launches the kernel on arrays and numbers, and waits for it. Raises KernelError if its guards find a "
             "mistake.");
    py::class_<KernelHandle>(module, "Kernel",
                             "A CUDA kernel, which is launched as in Numba: kernel[blocks, threads](arguments).")
        .def("__getitem__", configure, "configuration"_a)
        .def(
            "forall",
            [](const KernelHandle& self, std::size_t count) {
                return Launcher{self, std::nullopt, count};
            },
            "count"_a, "Chooses a launch with a thread for each of `count` items.")
        .def("explain", explain,
             "Says why its last launch takes the time that it does, and which lines waste it. The arrays are not "
             "changed.")
        .def("check", check,
             "Looks for races, bad indices and unset shared memory in its last launch. The arrays are not changed.")
        .def(
            "time",
            [](const KernelHandle& self) {
                const Use session(self.owner);
                return session->engine.profiler()
                    .kernel(rehearse(*session, self.in(session->kernels), std::nullopt))
                    .timing->median_ms();
            },
            "Returns the milliseconds that its last launch takes without guards. The arrays are not changed.");
    engine.def("kernel", load, "source"_a, "name"_a, py::kw_only(), "defines"_a = py::tuple(),
               "include"_a = py::tuple(),
               "Builds a __global__ function from CUDA text or a file. A file is built again whenever it is saved.");
}

}  // namespace heddle::python
