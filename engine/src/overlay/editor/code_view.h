#pragma once

#include "editing_keys.h"
#include "line_notes.h"
#include "syntax.h"

namespace heddle::overlay {

/// The code editor widget: shows a TextBuffer with line numbers, syntax highlighting and diagnostics, and edits it.
/// Keys come straight from the engine's events, so none is lost or reordered however slow the frames are.
class CodeView {
public:
    explicit CodeView(std::string text) : buffer(std::move(text)) {}

    void handle(const Keystroke& key, Engine& engine);
    /// Fills the rest of the current window, less `reserved_height`.
    void draw(const std::vector<const Diagnostic*>& marks, const std::map<int, LineNote>& notes,
              std::span<const Match> matches, bool has_focus, float reserved_height);
    void go_to_line(int number);
    void go_to_bracket();
    /// Scrolls to it, if need be.
    void show_cursor() { scroll_frames_ = 2; }

    TextBuffer buffer;
    bool was_clicked = false;  ///< In the last `draw`.

private:
    void refresh_inks();
    void outline(std::size_t begin, std::size_t end, float2 origin, float2 cell, ImU32 color) const;
    void draw_line(int line, float x, float y, float cell_width) const;
    void draw_label(const LineNote& note, int line, float x, float y, float2 cell) const;
    void follow_mouse(float x, float y, float2 cell);

    std::vector<Ink> inks_;
    unsigned inked_revision_ = 0;
    int widest_columns_ = 0;
    int page_lines_ = 20;
    int scroll_frames_ = 0;  ///< A new window has no size to scroll in until its second frame.
    bool is_jumping_ = false;
    bool dragging_ = false;
};

}  // namespace heddle::overlay
