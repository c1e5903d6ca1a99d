// The Dear ImGui overlay. Link heddle::overlay for it: the library itself has no ImGui.
#pragma once

#include <heddle/engine.h>

namespace heddle {

enum class ProfilerPage { kernels, timeline, buffers, memory };

struct OverlayOptions {
    std::optional<ProfilerPage> profiler = {};  ///< Starts with the profiler open there.
    std::string subject = {};                   ///< The kernel or buffer that it shows first.
    /// Called within the overlay's ImGui frame, to add windows of your own. Link the same ImGui.
    std::function<void(Engine&)> panels = {};
};

/// Shows timings, tunables and the mode over the scene, in a window or headless. F1 hides it, F2 opens the editor and
/// F3 the profiler.
void add_overlay(Engine& engine, const OverlayOptions& options = {});

}  // namespace heddle
