// The Dear ImGui overlay. Link heddle::overlay for it: the library itself has no ImGui.
#pragma once

#include <heddle/panels.h>

namespace heddle {

struct OverlayFont {
    std::filesystem::path file;  ///< TrueType or OpenType.
    float size = 16;             ///< The height of a line, from 4 to 256 pixels. It grows on a high-DPI screen.
};

/// Panels beside the picture, with splitters and a top bar, for a program that gives Heddle the whole window.
struct WorkbenchOptions {
    std::filesystem::path layout_file = {};  ///< Where the layout is remembered. With none, it is not.
    /// Called within the top bar, to add to its start.
    std::function<void(Engine&, Panels&)> toolbar = {};
    bool shows_tips = false;  ///< Three things for a newcomer to try.
};

struct OverlayOptions {
    std::optional<ProfilerPage> profiler = {};  ///< Starts with the profiler open there.
    std::string subject = {};                   ///< The kernel or buffer that it shows first.
    /// Called within the overlay's ImGui frame, to add windows of your own. heddle::overlay brings <imgui.h>.
    std::function<void(Engine&)> panels = {};
    bool shows_own_panels = true;  ///< If false, only `panels` is drawn, and F2 and F3 do nothing.
    bool has_shortcuts = true;     ///< If false, F1 to F4, ?, Space, the full stop and R are left to the program.
    /// Fonts for `panels`. ImGui cannot add one during a frame. The first is `ImGui::GetIO().Fonts->Fonts[1]`.
    std::vector<OverlayFont> fonts = {};
    bool starts_hidden = false;  ///< Until F1 is pressed.
    /// Called within the Controls page, to add widgets of your own after the scene's tunables.
    std::function<void(Engine&)> controls = {};
    /// Without it, the panels are small windows over the picture. It cannot be used with Display::host.
    std::optional<WorkbenchOptions> workbench = {};
};

/// Shows timings, tunables and the mode over the scene, in a window or headless. F1 hides it, F2 opens the editor, F3
/// the profiler and F4 the list of keys. It lasts as long as the engine. Call this on that engine's thread.
void add_overlay(Engine& engine, const OverlayOptions& options = {});

}  // namespace heddle
