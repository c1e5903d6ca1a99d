#pragma once

#include <map>

#include "code_view.h"

namespace heddle::overlay {

/// The window in which kernels and shaders are edited.
class Editor {
public:
    /// Opens on a line; 0 leaves the cursor where it was.
    void show(Engine& engine, const std::filesystem::path& file, int line = 0);
    void toggle(Engine& engine);
    /// Call it in every ImGui frame.
    void update(Engine& engine, Input& input);

private:
    struct OpenFile {
        CodeView view;
        std::uint64_t document_revision;
        unsigned kept_revision;  ///< The buffer's revision when its text was last sent to the engine.
    };

    OpenFile& current() { return files_.at(path_); }
    void read_keys(Engine& engine, const Input& input);
    /// Sends the text to the engine, then runs `action`. An error is shown in the window.
    void with_text(Engine& engine, const std::function<void(Live&)>& action);
    void save(Engine& engine);
    void draw_window(Engine& engine);
    void draw_toolbar(Engine& engine);
    void draw_notices(Engine& engine, const Document& document);

    std::map<std::filesystem::path, OpenFile> files_;
    LineNotes notes_;
    int noted_line_ = 0;
    std::filesystem::path path_;
    std::string error_;
    bool is_open_ = false, has_focus_ = false, wants_focus_ = false, opened_on_failure_ = false;
    bool control_ = false, shift_ = false;
};

}  // namespace heddle::overlay
