#pragma once

#include <map>
#include <set>

#include "history_view.h"
#include "search_bar.h"

namespace heddle::overlay {

/// The page on which kernels and shaders are edited.
class Editor {
public:
    /// Opens a file on a line, and takes the keyboard. A line of 0 leaves the cursor where it was.
    void show(Engine& engine, const std::filesystem::path& file, int line = 0);
    /// With no file yet, it opens the slowest of the program's kernels.
    void take_focus(Engine& engine);
    /// Makes the history show that kernel's times.
    void follow_kernel(const std::string& name) { history_.kernel = name; }
    /// There is a new scene, so it chooses a file again.
    void start_afresh() { layouts_until_choice_ = 4; }
    [[nodiscard]] bool has_focus() const { return has_focus_; }

    // Call these in this order in every ImGui frame, and `draw` only if the page is shown.

    /// Takes in what has changed on disk. Returns the error of a file that has nothing to run, once.
    std::optional<SourceLine> follow_engine(Engine& engine);
    void handle(Engine& engine, const InputEvent& event, bool is_shown);
    /// Each change goes to the engine at once, so that it can detect a conflict with the disk and no text is lost.
    void keep_text(Engine& engine);
    void draw(Engine& engine);

private:
    struct OpenFile {
        CodeView view;
        std::uint64_t document_revision;
        unsigned kept_revision;  ///< The buffer's revision when its text was last sent to the engine.
    };

    OpenFile& current() { return files_.at(path_); }
    OpenFile& load(Engine& engine, const std::filesystem::path& file);
    void open(Engine& engine, const std::filesystem::path& file, int line);
    void choose_file(Engine& engine);
    /// Sends the text to the engine, then runs `action`. An error is shown on the page.
    void with_text(Engine& engine, const std::function<void(Live&)>& action);
    void save(Engine& engine);
    void restore(Engine& engine, const Version& version);
    void go_to_next_problem(Engine& engine);

    // editor_page.cpp has these.
    void draw_toolbar(Engine& engine);
    void draw_menu(Engine& engine);
    void draw_notices(Engine& engine, const LiveUnit* unit);
    void list_problems(Engine& engine, const std::map<int, LineNote>& notes);
    void draw_lists(Engine& engine);

    std::map<std::filesystem::path, OpenFile> files_;
    std::filesystem::path path_;
    std::string error_;
    std::set<const LiveUnit*> failures_shown_;
    SearchBar search_;
    HistoryView history_;
    LineNotes notes_;
    std::vector<Diagnostic> problems_;
    std::size_t next_problem_ = 0;
    float typed_deadline_ = 0;
    int noted_line_ = 0, layouts_until_choice_ = 4;
    bool has_focus_ = false, wants_focus_ = false, shows_problems_ = false, had_errors_ = false;
    bool control_ = false, shift_ = false;
};

}  // namespace heddle::overlay
