#pragma once

#include <heddle/system_info.h>

#include <map>
#include <optional>
#include <string>

#include "core/handle.h"

namespace heddle::frame {

/// What trials found that one kind of a scene's primitives would take by each path, in milliseconds.
struct RasterTimes {
    double count = 0, gl_ms = 0, kernels_ms = 0;
    double frame_ms = 0;  ///< What a whole frame then took, by the faster.
};

/// Keeps RasterTimes in the user's cache, so that a scene is measured once on each device, and not in every run.
class RasterMemory : core::NonCopyable {
public:
    /// Unless it `is_used`, it keeps nothing.
    RasterMemory(const SystemInfo& info, bool is_used);
    /// The files are written only now, so that no frame waits for the disk.
    ~RasterMemory();

    [[nodiscard]] std::optional<RasterTimes> recall(const std::string& scene) const;
    void keep(const std::string& scene, const RasterTimes& times);

private:
    [[nodiscard]] std::string name_of(const std::string& scene) const;

    std::string device_;
    bool is_used_;
    std::map<std::string, RasterTimes> unwritten_;  ///< By file name.
};

}  // namespace heddle::frame
