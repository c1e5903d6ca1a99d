#include "frame/raster_memory.h"

#include <fmt/core.h>

#include "core/hash.h"
#include "core/json_file.h"
#include "core/os/folders.h"

namespace heddle::frame {
namespace {

constexpr core::JsonFormat times_format{"heddle-raster-times", 1, "a file of raster times"};

}  // namespace

RasterMemory::RasterMemory(const SystemInfo& info, bool is_used)
    : device_(fmt::format("{}; {}; {}; {}; {}", info.device, info.gl_renderer, info.gl_version, to_string(info.mode),
                          version())),
      is_used_(is_used) {}

RasterMemory::~RasterMemory() try {
    if (unwritten_.empty()) return;
    const os::Path folder = os::make_private_folder(os::Keeping::cache, "raster");
    for (const auto& [name, times] : unwritten_)
        core::write_json_file(folder / name, times_format, "times",
                              {{"count", times.count},
                               {"gl_ms", times.gl_ms},
                               {"kernels_ms", times.kernels_ms},
                               {"frame_ms", times.frame_ms}});
    os::prune(folder, ".json", 300);
} catch (const std::exception&) {
    return;  // The next run measures again.
}

std::string RasterMemory::name_of(const std::string& scene) const {
    return core::Hash().add(device_).add(scene).hex() + ".json";
}

std::optional<RasterTimes> RasterMemory::recall(const std::string& scene) const try {
    if (!is_used_) return std::nullopt;
    const std::string name = name_of(scene);
    if (unwritten_.contains(name)) return unwritten_.at(name);
    const os::Path path = os::user_folder(os::Keeping::cache) / "raster" / name;
    if (!os::exists(path)) return std::nullopt;
    const core::Json times = core::read_json_file(path, times_format, "read it").at("times");
    return RasterTimes{times.at("count"), times.at("gl_ms"), times.at("kernels_ms"), times.at("frame_ms")};
} catch (const std::exception&) {
    return std::nullopt;  // It is measured again, and the file replaced.
}

void RasterMemory::keep(const std::string& scene, const RasterTimes& times) {
    if (is_used_) unwritten_[name_of(scene)] = times;
}

}  // namespace heddle::frame
