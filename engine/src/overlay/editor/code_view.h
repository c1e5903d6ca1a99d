#pragma once

#include <heddle/engine.h>

#include "line_notes.h"
#include "syntax.h"
#include "text_buffer.h"

namespace heddle::overlay {

/// The code editor widget: shows a TextBuffer with line numbers, syntax highlighting and diagnostics, and edits it.
/// Keys come straight from the engine's events, so none is lost or reordered however slow the frames are.
class CodeView {
public:
    explicit CodeView(std::string text) : buffer(std::move(text)) {}

    /// Does what a key or character asks.
    void handle(const InputEvent& event, bool control, bool shift, Engine& engine);
    /// Fills the rest of the current window, less `reserved_height`.
    void draw(const std::vector<const Diagnostic*>& marks, const std::map<int, LineNote>& notes, bool has_focus,
              float reserved_height);
    void go_to_line(int number);

    TextBuffer buffer;

private:
    void handle_key(const InputEvent& event, bool control, bool shift, Engine& engine);
    void handle_shortcut(char letter, bool shift, Engine& engine);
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
