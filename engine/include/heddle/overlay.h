// The Dear ImGui overlay. Link heddle::overlay for it: the library itself has no ImGui.
#pragma once

#include <heddle/panels.h>

namespace heddle {

struct OverlayFont {
    std::filesystem::path file;  ///< TrueType or OpenType.
    float size = 16;             ///< The height of a line, from 4 to 256 pixels. It grows on a high-DPI screen.
};

struct OverlayOptions {
    std::optional<ProfilerPage> profiler = {};  ///< Starts with the profiler open there.
    std::string subject = {};                   ///< The kernel or buffer that it shows first.
    /// Called within the overlay's ImGui frame, to add windows of your own. heddle::overlay brings <imgui.h>.
    std::function<void(Engine&)> panels = {};
    bool shows_own_panels = true;  ///< If false, only `panels` is drawn, and F2 and F3 do nothing.
    bool has_shortcuts = true;     ///< If false, F1 to F3, Space, the full stop and R are left to the program.
    /// Fonts for `panels`. ImGui cannot add one during a frame. The first is `ImGui::GetIO().Fonts->Fonts[1]`.
    std::vector<OverlayFont> fonts = {};
    bool starts_hidden = false;  ///< Until F1 is pressed.
};

/// Shows timings, tunables and the mode over the scene, in a window or headless. F1 hides it, F2 opens the editor and
/// F3 the profiler. It lasts as long as the engine. Call this on that engine's thread.
void add_overlay(Engine& engine, const OverlayOptions& options = {});

}  // namespace heddle
