// The benchmark of loading. It times whole runs of the `heddle` program, which is this one.
#include <fcntl.h>
#include <fmt/core.h>
#include <heddle/files.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include <array>
#include <cmath>
#include <fstream>

#include "measure.h"

namespace bench {
namespace {

/// Hills, as a binary PLY of 2 x side x side triangles.
std::string make_terrain(int side) {
    std::string file = fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
        "z\n"
        "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        (side + 1) * (side + 1), 2 * side * side);
    const auto add = [&](const auto& three) { file.append(reinterpret_cast<const char*>(&three), sizeof(three)); };
    for (int row = 0; row <= side; ++row) {
        for (int column = 0; column <= side; ++column) {
            const float x = static_cast<float>(column) / static_cast<float>(side),
                        z = static_cast<float>(row) / static_cast<float>(side);
            add(std::array{x, std::sin(9 * x) * std::cos(7 * z) / 12 + std::sin(170 * x + 90 * z * z) / 400, z});
        }
    }
    for (int cell = 0; cell < side * side; ++cell) {
        const int a = cell + cell / side, b = a + side + 1;
        for (const std::array<int, 3>& corners : {std::array{a, b, a + 1}, std::array{a + 1, b, b + 1}}) {
            file += '\3';
            add(corners);
        }
    }
    return file;
}

/// Seconds from starting the process until it has written its report, which follows the frame.
double time_view(const Setup& setup, const std::filesystem::path& model, int triangles, bool is_early) {
    const std::filesystem::path report = model.parent_path() / "report.json";
    std::vector<std::string> words{"env",
                                   "XDG_CACHE_HOME=" + model.parent_path().string(),
                                   std::filesystem::read_symlink("/proc/self/exe"),
                                   "view",
                                   model,
                                   "--report",
                                   report,
                                   "--headless",
                                   "--frames",
                                   "1",
                                   "--size",
                                   "1920x1080",
                                   "--tuning",
                                   "none",
                                   "--backend",
                                   setup.has_gpu() ? "cuda" : "cpu"};
    if (is_early) words.emplace_back("--early");
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    const auto start = std::filesystem::file_time_type::clock::now();
    pid_t child = 0;
    int status = -1;
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    const int error = posix_spawnp(&child, "env", &quiet, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&quiet);
    require(error == 0 && waitpid(child, &status, 0) == child && status == 0, "`heddle view` failed");
    const nlohmann::json counts = nlohmann::json::parse(std::ifstream(report)).at("counts");
    require(counts.at("triangles") == triangles && counts.at("triangles_drawn") > 0, "the model was not drawn");
    return std::chrono::duration<double>(std::filesystem::last_write_time(report) - start).count();
}

}  // namespace

Result load(const Setup& setup) {
    const int side = setup.is_full_size() ? 2237 : 708, triangles = 2 * side * side;
    const ScratchFolder folder;
    const std::filesystem::path model = folder.path / "terrain.ply";
    const auto time_runs = [&](int own_triangles, bool is_early, bool is_cached, std::size_t runs) {
        std::vector<double> seconds(runs);
        for (double& each : seconds) {
            if (!is_cached) std::filesystem::remove_all(folder.path / "heddle/models");
            each = time_view(setup, model, own_triangles, is_early);
        }
        return spread_of(seconds);
    };
    const std::size_t runs = setup.is_quick ? 1 : 3;
    // This also fills the driver's cache of shaders.
    heddle::save_file(model, make_terrain(1));
    time_runs(2, false, false, 1);
    const double tiny = time_runs(2, false, false, runs).value;

    heddle::save_file(model, make_terrain(side));
    Result result{time_runs(triangles, true, false, setup.is_quick && !setup.has_gpu() ? 1 : 3), "s",
                  fmt::format("a PLY of {} triangles, from the start of the process to its first frame, in full detail",
                              triangles)};
    result.baselines.push_back({"to a frame with LODs and meshlets", time_runs(triangles, false, false, 1).value, "s"});
    result.baselines.push_back({"the same, from the cache", time_runs(triangles, false, true, runs).value, "s"});
    result.baselines.push_back({"a file of two triangles", tiny, "s"});
    return result;
}

}  // namespace bench
