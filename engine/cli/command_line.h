#pragma once

#include <heddle/overlay.h>
#include <heddle/serve.h>

#include <map>

#include "view/viewer.h"

namespace cli {

enum class Command { list, run, view, create, play, check, info, bench };

struct Profiling {
    bool explain = false, tune = false, counters = false;
    std::map<std::string, heddle::Choice> choices;  ///< By kernel.
    std::vector<std::string> inspected;
    std::vector<std::pair<std::string, std::filesystem::path>> dumps;  ///< Buffers, and where to write them.
    std::filesystem::path trace;
};

/// What the command line asked for. docs/command-line.md describes each flag.
struct Request {
    Command command = Command::run;
    std::string sample = "showcase";
    std::vector<std::string> benchmarks;
    bool is_quick = false;
    bool is_bare = false;  ///< There were no arguments at all.
    heddle::EngineOptions engine;
    samples::Options scene;
    std::filesystem::path file, project;
    ViewOptions view;
    heddle::KernelOptions build;

    std::optional<std::uint64_t> frames;
    std::vector<std::string> settings;
    std::optional<std::array<double, 6>> camera;
    std::optional<float> orbit_seconds;
    std::optional<heddle::Culling> culling;
    std::optional<bool> lod;
    std::optional<heddle::Raster> raster;
    std::optional<std::uint64_t> supersample;
    std::optional<heddle::uchar4> background;
    std::vector<std::pair<std::string, std::filesystem::path>> loads, expected;  ///< Buffers, and their files.
    bool overlay = true;
    heddle::OverlayOptions overlay_options;
    Profiling profiling;
    bool serves = false;
    heddle::ServeOptions serving;
    std::filesystem::path screenshot, report, export_file, preset, save_preset, record, environment;
};

/// Returns nothing after printing help or the version. Throws an input error for anything that it cannot read.
std::optional<Request> parse_command_line(int argc, const char* const* argv);

/// Carries out `run`, `view`, `play` or `check`. Returns false if a check or an `--expect` failed.
bool show_scene(const Request& request);
/// Carries out `new`. It never replaces a file.
void create(const Request& request);
void print_info(const Request& request);

}  // namespace cli
