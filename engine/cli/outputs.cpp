#include "outputs.h"

#include <fmt/core.h>
#include <heddle/presets.h>

#include <exception>

#include "profiling.h"
#include "terminal.h"

namespace cli {
namespace {

using namespace heddle;
using Path = std::filesystem::path;

struct Output {
    Path path;
    std::string role;
    std::function<void(const FinishedRun&, const Path&)> write;
};

std::vector<Output> outputs_of(const Request& request) {
    std::vector<Output> outputs{
        {request.record, "also given to --record",
         [](const FinishedRun& run, const Path& /*path*/) { run.video->finish(); }},
        {request.save_preset, preset_role,
         [](const FinishedRun& run, const Path& path) { save_preset(run.engine.tunables(), path); }},
        {request.report, "also given to --report",
         [&](const FinishedRun& run, const Path& path) { save_file(path, report_of(run.engine, request)); }},
        {request.profiling.trace, "also given to --trace",
         [](const FinishedRun& run, const Path& path) {
             save_file(path, trace_json(run.engine.profiler().timeline()));
         }},
        {request.export_file, "also given to --export",
         [](const FinishedRun& run, const Path& path) { save_obj(run.engine.drawn_triangles(), path, run.origin); }},
        {request.screenshot, "also given to --screenshot",
         [](const FinishedRun& run, const Path& path) { save_png(run.engine.screenshot(), path); }}};
    for (const auto& dump : request.profiling.dumps) {
        outputs.push_back(
            {dump.second, "also given to --dump " + dump.first,
             [&dump](const FinishedRun& run, const Path& path) { run.engine.inspector().save_npy(dump.first, path); }});
    }
    std::erase_if(outputs, [](const Output& output) { return output.path.empty(); });
    return outputs;
}

/// The user did not choose this name, so it must not be one that is taken, even by a link or a missing texture.
void save_default_screenshot(const FinishedRun& run) {
    const Image picture = run.engine.screenshot();
    const FilesInUse& files = run.engine.files_in_use();
    Path path = "heddle-" + run.name + ".png";
    for (int n = 2; std::filesystem::exists(std::filesystem::symlink_status(path)) || files.contains(path); ++n)
        path = fmt::format("heddle-{}-{}.png", run.name, n);
    // Another run in this folder may be looking for a name too.
    create_file(path, "");
    save_png(picture, path);
    terminal::print(fmt::format("Wrote {}\n", path.string()));
}

}  // namespace

void claim_files(FilesInUse& files, const Request& request) {
    files.add_input(request.file, "the file being shown");
    files.add_input(request.scene.model, "the file being shown");
    files.add_input(request.environment, "the panorama");
    files.add_input(request.preset, preset_role);
    for (const auto& load : request.loads) files.add_input(load.second, "loaded into a buffer");
    for (const auto& expected : request.expected) files.add_input(expected.second, "given to --expect");
    files.add_output("/dev/stdout", "where standard output goes");
    files.add_output("/dev/stderr", "where standard error goes");
    for (const Output& output : outputs_of(request)) {
        check_can_save(output.path);
        files.check_output(output.path, output.role);
        files.add_output(output.path, output.role);
        terminal::yield_stdout_to(output.path);
    }
    files.check_outputs();
    if (!request.save_preset.empty()) check_can_save_preset(request.save_preset);
}

void save_results(const FinishedRun& run, const Request& request) {
    std::exception_ptr first_error;
    const auto attempt = [&](const std::function<void()>& step) {
        try {
            step();
        } catch (const Error& error) {
            if (first_error) return terminal::say(std::string("warning: ") + error.what());
            first_error = std::current_exception();
        }
    };
    attempt([&] { finish_profiling(run.engine, request); });
    for (const Output& output : outputs_of(request)) {
        attempt([&] {
            run.engine.files_in_use().check_output(output.path, output.role);
            output.write(run, output.path);
        });
    }
    if (request.screenshot.empty() && !request.frames && !run.video && !run.engine.is_interactive())
        attempt([&] { save_default_screenshot(run); });
    if (first_error) std::rethrow_exception(first_error);
}

}  // namespace cli
