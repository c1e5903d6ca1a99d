// Heddle's panels inside a program's own Dear ImGui frame. Link heddle::panels for them: it compiles their sources into
// your target, against your imgui.h, of version 1.86 or later.
#pragma once

#include <heddle/engine.h>

namespace heddle {

namespace overlay {
class PanelSet;
}

enum class ProfilerPage { kernels, timeline, buffers, memory };

/// Timings, tunables, the scene, the profiler and the editor. Use it on the engine's thread, with one engine, between
/// its frames. It holds nothing of that engine's, and may outlive it.
class Panels {
public:
    Panels();
    ~Panels();
    Panels(const Panels&) = delete;
    Panels& operator=(const Panels&) = delete;

    /// Call it between ImGui::NewFrame and ImGui::Render. The editor takes its keys from ImGui.
    void draw(Engine& engine);
    /// The same, with keys from `input`. It sets `keyboard_taken` while the editor has them.
    void draw(Engine& engine, Input& input);

    /// `subject` is the kernel or buffer to show first.
    void show_profiler(ProfilerPage page, const std::string& subject = {});
    /// Opens one of the files of `Live::units`. A line of 0 leaves the cursor where it was.
    void show_editor(Engine& engine, const std::filesystem::path& file, int line = 0);
    /// Call it before each `draw` for as long as the program's own work lasts, with its progress from 0 to 1. Returns
    /// true when the user has cancelled it.
    bool show_progress(const std::string& label, float progress);
    /// Call it after replacing the scene. The selection is dropped, and the editor goes to the new scene's kernels.
    void start_afresh();

    /// For Heddle's own overlay.
    [[nodiscard]] overlay::PanelSet& set() const { return *set_; }

private:
    std::unique_ptr<overlay::PanelSet> set_;
};

}  // namespace heddle
