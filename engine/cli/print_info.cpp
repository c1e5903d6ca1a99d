#include <fmt/core.h>

#include "command_line.h"
#include "terminal.h"

namespace cli {

void print_info(const Request& request) {
    using namespace heddle;
    EngineOptions options = request.engine;
    options.size = {64, 64};
    options.log = [](LogLevel /*level*/, std::string_view /*message*/) {};

    SystemInfo info;
    std::string no_simulator;
    const auto describe = [&] {
        const Engine engine(options);
        info = engine.info();
        no_simulator = engine.profiler().simulator_obstacle();
    };
    try {
        describe();
    } catch (const Error& error) {
        // Without GL, there is still CUDA to describe. If that was the trouble, this throws again.
        if (options.interop == Interop::shared) throw;
        options.display = Display::none;
        describe();
        info.advice.push_back({"There is no OpenGL 4.5: " + error.cause(), error.remedy()});
    }

    const auto line = [](const char* label, const std::string& value) {
        terminal::print(fmt::format("{:<14}{}\n", label, value.empty() ? "none" : value));
    };
    line("Heddle", version());
    line("Backend", to_string(info.backend));
    line("Device", fmt::format("{}, {:.1f} GiB", info.device, static_cast<double>(info.memory_bytes) / (1 << 30)));
    line("CPU", info.cpu);
    line("CUDA driver", info.cuda_driver);
    line("CUDA toolkit", info.cuda_toolkit);
    line("Simulator", no_simulator.empty() ? "ready" : "");
    line("Display", info.display == Display::window     ? "window"
                    : info.display == Display::headless ? "headless (EGL)"
                                                        : "");
    line("GL renderer", info.gl_renderer);
    line("GL version", info.gl_version);
    line("Mode", fmt::format("{}: {}", to_string(info.mode), info.mode_reason));
    for (const Advice& advice : info.advice)
        terminal::print(fmt::format("\n{}.\n  {}\n", advice.problem, advice.remedy));
    if (!no_simulator.empty())
        terminal::print(
            fmt::format("\nKernels cannot be checked for races, or explained by line.\n  {}\n", no_simulator));
}

}  // namespace cli
