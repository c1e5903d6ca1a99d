#include "command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <sstream>

#include "terminal.h"
#include "values.h"

namespace cli {
namespace {

using namespace heddle;

void add(CLI::App& command, const std::string& flag, const char* form, const char* help,
         const std::function<void(const FlagValue&)>& read) {
    command
        .add_option_function<std::string>(
            flag,
            [=](const std::string& text) {
                read({flag, text});
            },
            help)
        ->type_name(form)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

void add_file(CLI::App& command, const std::string& flag, const char* form, const char* help,
              std::filesystem::path& path) {
    add(command, flag, form, help, [&path](const FlagValue& given) {
        if (given.text.empty()) given.refuse("a file name");
        path = given.text;
    });
}

void add_engine_flags(CLI::App& command, EngineOptions& engine) {
    add(command, "--backend", "auto|cuda|cpu", "Where kernels run", [&](const FlagValue& given) {
        engine.backend =
            read_choice<Backend>(given, {{"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"cpu", Backend::cpu}});
    });
    add(command, "--interop", "auto|shared|copy", "How CUDA's results reach GL", [&](const FlagValue& given) {
        engine.interop = read_choice<Interop>(
            given, {{"auto", Interop::automatic}, {"shared", Interop::shared}, {"copy", Interop::copy}});
    });
    add(command, "--device", "N", "The CUDA device",
        [&](const FlagValue& given) { engine.device = static_cast<int>(read_count(given, 0, 1023)); });
    command.add_flag_callback(
        "--headless", [&] { engine.display = Display::headless; }, "Draw with no window");
}

/// A flag that may be repeated, whose value is a name, `=` and the rest.
void add_named(CLI::App& command, const std::string& flag, const char* form, const char* help,
               const std::function<void(const std::string&, const FlagValue&)>& read) {
    const auto read_all = [=](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) {
            const std::size_t equals = text.find('=');
            if (equals == 0 || equals >= text.size() - 1 || text.empty()) FlagValue{flag, text}.refuse(form);
            read(text.substr(0, equals), {flag, text.substr(equals + 1)});
        }
    };
    command.add_option_function<std::vector<std::string>>(flag, read_all, help)
        ->type_name(form)
        ->allow_extra_args(false);
}

void add_profiler_flags(CLI::App& command, Request& request) {
    Profiling& profiling = request.profiling;
    command.add_flag("--explain", profiling.explain,
                     "Print each kernel's verdict, and the lines that slow it on a GPU");
    command.add_flag("--counters", profiling.counters, "The same, with the GPU's hardware counters");
    command.add_flag("--tune", profiling.tune, "Find each kernel's fastest variant and block size, and keep them");
    add(command, "--tuning", "F.json|none", "Where tuning is kept", [&](const FlagValue& given) {
        if (given.text.empty()) given.refuse("a file name, or none");
        request.engine.tuning_file = given.text == "none" ? "" : given.text;
    });
    add_named(
        command, "--variant", "KERNEL=NAME", "Run that form of a kernel",
        [&](const std::string& kernel, const FlagValue& given) { profiling.choices[kernel].variant = given.text; });
    add_named(command, "--block", "KERNEL=THREADS", "Run a kernel in blocks of that size",
              [&](const std::string& kernel, const FlagValue& given) {
                  profiling.choices[kernel].block = static_cast<unsigned>(read_count(given, 32, 1024));
              });
    command.add_option("--inspect", profiling.inspected, "Print a buffer's ranges and NaNs at the end")
        ->type_name("BUFFER|all")
        ->allow_extra_args(false);
    add_named(
        command, "--dump", "BUFFER=F.npy", "Save a buffer at the end",
        [&](const std::string& buffer, const FlagValue& given) { profiling.dumps.emplace_back(buffer, given.text); });
    add_file(command, "--trace", "F.json", "Save the last 600 frames' timeline for Perfetto", profiling.trace);
    add(command, "--profile", "PAGE[=NAME]", "Start with the profiler open at kernels, timeline, buffers or memory",
        [&](const FlagValue& given) {
            const std::size_t equals = std::min(given.text.find('='), given.text.size());
            request.overlay_options = {read_choice<ProfilerPage>({given.flag, given.text.substr(0, equals)},
                                                                 {{"kernels", ProfilerPage::kernels},
                                                                  {"timeline", ProfilerPage::timeline},
                                                                  {"buffers", ProfilerPage::buffers},
                                                                  {"memory", ProfilerPage::memory}}),
                                       given.text.substr(std::min(equals + 1, given.text.size()))};
        });
}

/// A flag that may be repeated, whose values are folders that exist.
void add_folders(CLI::App& command, const std::string& flag, const char* help,
                 std::vector<std::filesystem::path>& folders) {
    command
        .add_option_function<std::vector<std::string>>(
            flag, [&folders](const std::vector<std::string>& given) { folders.assign(given.begin(), given.end()); },
            help)
        ->type_name("DIR")
        ->allow_extra_args(false)
        ->check(CLI::ExistingDirectory.description(""));
}

void add_build_flags(CLI::App& command, KernelOptions& build) {
    add_folders(command, "-I,--include", "A folder of headers", build.include_folders);
    command.add_option("-D,--define", build.defines, "A macro")->type_name("NAME[=VALUE]")->allow_extra_args(false);
}

void add_scene_flags(CLI::App& command, Request& request) {
    add_engine_flags(command, request.engine);
    add(command, "--frames", "N", "Stop after N frames of 1/60 s",
        [&](const FlagValue& given) { request.frames = read_count(given, 1, 1'000'000'000'000); });
    add(command, "--size", "WxH", "The picture's size in pixels",
        [&](const FlagValue& given) { request.engine.size = read_size(given); });
    add(command, "--seed", "N", "The seed of all that is random", [&](const FlagValue& given) {
        request.engine.seed = request.scene.seed = static_cast<unsigned>(read_count(given, 0, 0xFFFFFFFF));
    });
    add(command, "--count", "N", "The scene's main quantity, as in 5000 or 2M",
        [&](const FlagValue& given) { request.scene.count = read_count(given, 1, 1'000'000'000'000'000); });
    command.add_option("--set", request.settings, "Set a tunable; `--set help` lists them")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    add(command, "--camera", "EX,EY,EZ,TX,TY,TZ", "The eye and target",
        [&](const FlagValue& given) { request.camera = read_camera(given); });
    add(command, "--orbit", "SECONDS", "Circle the camera once in that time",
        [&](const FlagValue& given) { request.orbit_seconds = read_seconds(given, false); });
    add(command, "--cull", "auto|none|frustum|occlusion", "Which objects to leave undrawn",
        [&](const FlagValue& given) {
            request.culling = read_choice<Culling>(given, {{"auto", Culling::automatic},
                                                           {"none", Culling::none},
                                                           {"frustum", Culling::frustum},
                                                           {"occlusion", Culling::occlusion}});
        });
    add(command, "--lod", "on|off", "Fewer triangles for what is small on screen", [&](const FlagValue& given) {
        request.lod = read_choice<bool>(given, {{"on", true}, {"off", false}});
    });
    add(command, "--raster", "auto|gl|compute", "Who draws points and opaque triangles", [&](const FlagValue& given) {
        request.raster =
            read_choice<Raster>(given, {{"auto", Raster::automatic}, {"gl", Raster::gl}, {"compute", Raster::compute}});
    });
    add(command, "--skin-budget", "N", "The most vertices that a frame skins",
        [&](const FlagValue& given) { request.engine.max_skinned_vertices = read_count(given, 1, 134'000'000); });
    add_file(command, "--preset", "F.json", "Load tunables, before any --set", request.preset);
    add_file(command, "--save-preset", "F.json", "Save the tunables at the end", request.save_preset);
    add(command, "--build", "checked|fast|debug", "How edited kernels are built", [&](const FlagValue& given) {
        request.engine.build_mode = read_choice<BuildMode>(
            given, {{"checked", BuildMode::checked}, {"fast", BuildMode::fast}, {"debug", BuildMode::debug}});
    });
    add(command, "--deadline", "SECONDS", "Stop a guarded launch that takes longer; 5 by default, and 0 for no limit",
        [&](const FlagValue& given) {
            request.engine.deadline_seconds = static_cast<float>(read_seconds(given, true));
        });
    command.add_flag("--retry", request.engine.retry_faults, "Run a kernel that faulted last time without guards");
    command.add_flag_callback(
        "--no-overlay", [&] { request.overlay = false; }, "Show the scene alone");
    add_file(command, "--screenshot", "F.png", "Save the last frame", request.screenshot);
    add_file(command, "--record", "F.mp4", "Save a video, through ffmpeg", request.record);
    add(command, "--supersample", "N", "Draw the screenshot or the video with N x N samples in each pixel",
        [&](const FlagValue& given) { request.supersample = read_count(given, 1, 16); });
    add(command, "--background", "COLOUR|none", "Show a colour, or transparency, in place of the sky",
        [&](const FlagValue& given) { request.background = read_background(given); });
    add_named(
        command, "--load", "BUFFER=FILE", "Fill a buffer from a .npy file or an image, at the start",
        [&](const std::string& buffer, const FlagValue& given) { request.loads.emplace_back(buffer, given.text); });
    add_named(
        command, "--expect", "BUFFER=F.npy", "Compare a buffer with that at the end, and fail if they differ",
        [&](const std::string& buffer, const FlagValue& given) { request.expected.emplace_back(buffer, given.text); });
    add_file(command, "--env", "F.hdr", "Light the scene with a panorama", request.environment);
    add_folders(command, "--allow", "A model's buffers may be in this folder too",
                request.scene.loading.allowed_folders);
    add_file(command, "--report", "F.json", "Save timings and counts", request.report);
    add_profiler_flags(command, request);
}

void add_serve_flags(CLI::App& command, Request& request) {
    const auto read_port = [&request](const std::string& text) {
        request.serves = true;
        if (!text.empty()) request.serving.port = static_cast<int>(read_count({"--serve", text}, 0, 65535));
    };
    CLI::Option* serve =
        command.add_option_function<std::string>("--serve", read_port, "Show it in a browser; 0 takes any free port")
            ->type_name("[PORT]")
            ->expected(0, 1);
    command.add_option("--listen", request.serving.address, "Serve on that IP address, in place of 127.0.0.1")
        ->type_name("ADDRESS")
        ->needs(serve);
    command.add_option("--allow-host", request.serving.allowed_hosts, "The page may be opened through that proxy")
        ->type_name("NAME[:PORT]")
        ->allow_extra_args(false)
        ->needs(serve);
}

void add_commands(CLI::App& app, Request& request) {
    const auto command = [&](const char* name, Command which, const char* help) -> CLI::App& {
        return *app.add_subcommand(name, help)->callback([&request, which] { request.command = which; });
    };
    command("list", Command::list, "List the samples");

    CLI::App& run = command("run", Command::run, "Run a sample");
    run.add_option("SAMPLE", request.sample, "One of `heddle list`; by default, showcase");
    add_scene_flags(run, request);
    add_serve_flags(run, request);
    add_file(run, "--model", "F.glb", "For `crowd`: an animated model", request.scene.model);

    const auto with_file = [&](CLI::App& which, const char* help) -> CLI::App& {
        which
            .add_option_function<std::string>(
                "FILE", [&](const std::string& file) { request.file = file; }, help)
            ->required();
        return which;
    };
    CLI::App& create = command("new", Command::create, "Write a starter scene, or a CMake project");
    add_file(create, "FILE", "F.cu", "A new scene", request.file);
    add_file(create, "--project", "DIR", "A new project that uses Heddle as a library", request.project);

    CLI::App& play =
        with_file(command("play", Command::play, "Run a one-file scene, reloading it on every save"), "A .cu file");
    add_scene_flags(play, request);
    add_serve_flags(play, request);
    add_build_flags(play, request.build);

    CLI::App& check = command("check", Command::check, "Find races and bad indices, and compare CUDA with the CPU");
    check.add_option("SAMPLE|FILE", request.sample, "A sample, a .cu scene or a model; by default, showcase");
    add_scene_flags(check, request);
    add_file(check, "--model", "F.glb", "For `crowd`: an animated model", request.scene.model);
    add_build_flags(check, request.build);

    CLI::App& view =
        with_file(command("view", Command::view, "Show a model or a point cloud: glTF, OBJ, PLY, FBX, STL, DAE or 3MF"),
                  "The model");
    add_scene_flags(view, request);
    add_serve_flags(view, request);
    add(view, "--clip", "INDEX|NAME|none", "The clip to play",
        [&](const FlagValue& given) { request.view.clip = given.text; });
    view.add_option("--clips", request.view.clip_files, "Add the clips of other files, such as Mixamo's")
        ->type_name("FILE...");
    add(view, "--materials", "INDEX|NAME", "Use one of the file's sets of materials",
        [&](const FlagValue& given) { request.view.variant = given.text; });
    add(view, "--time", "SECONDS", "Hold the clip at that time",
        [&](const FlagValue& given) { request.view.time_seconds = read_seconds(given, true); });
    add(view, "--file-camera", "INDEX|NAME", "Look through one of the file's cameras",
        [&](const FlagValue& given) { request.view.camera = given.text; });
    view.add_flag("--early", request.view.shows_early, "Do not wait for a large model's levels of detail");
    add_file(view, "--export", "F.obj", "Save the posed triangles", request.export_file);

    add_engine_flags(command("info", Command::info, "Describe the GPU, the drivers and the mode, with remedies"),
                     request.engine);

    CLI::App& bench = command("bench", Command::bench, "Run benchmarks");
    bench.add_option("NAME", request.benchmarks, "By default, all");
    add_engine_flags(bench, request.engine);
    bench.add_flag("--quick", request.is_quick, "Leave out the baselines that take longest");
    add_file(bench, "--report", "F.json", "Save the results", request.report);
}

void set_up_check(Request& request) {
    if (request.sample.find_first_of("./") != std::string::npos) request.file = request.sample;
    request.engine.display = Display::headless;
    request.frames = request.frames.value_or(3);
    request.scene.is_checked = true;
    request.overlay = request.overlay && !request.screenshot.empty();
}

}  // namespace

std::optional<Request> parse_command_line(int argc, const char* const* argv) {
    Request request;
    CLI::App app("Heddle: CUDA kernels that write what OpenGL draws.", "heddle");
    app.set_version_flag("--version", std::string("heddle ") + version());
    app.require_subcommand(0, 1);
    add_commands(app, request);

    // Flags with no command are for the showcase. CLI11 takes its words in reverse.
    std::vector<std::string> words(argv + 1, argv + argc);
    request.is_bare = words.empty();
    const bool is_general = !words.empty() && (words[0] == "-h" || words[0] == "--help" || words[0] == "--version");
    if (words.empty() || (words[0].starts_with('-') && !is_general)) words.insert(words.begin(), "run");
    const std::string help =
        is_general || app.get_subcommands([&](const CLI::App* c) { return c->get_name() == words[0]; }).empty()
            ? "heddle --help"
            : "heddle " + words[0] + " --help";
    std::reverse(words.begin(), words.end());
    try {
        app.parse(words);
    } catch (const CLI::Success& done) {
        std::ostringstream text;
        app.exit(done, text, text);
        terminal::print(text.str());
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        throw Error(Blame::input, "read the command line", error.what(), "See `" + help + "`.");
    }
    if (!request.scene.model.empty() && request.sample != "crowd")
        throw Error(Blame::input, "use --model", "only `crowd` takes one", "`heddle view FILE` shows a model.");
    if (request.background && request.background->w == 0 && !request.record.empty())
        throw Error(Blame::input, "use --background none with --record", "a video has no transparency",
                    "Give a colour.");
    if (request.command == Command::check) set_up_check(request);
    if (!request.record.empty() && request.orbit_seconds && !request.frames)
        request.frames = std::max(std::llround(std::min(*request.orbit_seconds * 60.0, 1e12)), 1LL);
    if (request.frames || !request.record.empty()) request.engine.fixed_dt = 1.0F / 60;
    if (request.serves) request.engine.display = Display::headless;
    request.serving.follows_page = !request.frames && request.record.empty();
    request.view.copies = request.scene.count.value_or(1);
    request.view.seed = request.scene.seed;
    return request;
}

}  // namespace cli
