#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle::overlay {

/// UTF-8 text with a cursor, a selection and undo. It knows nothing of how it is drawn.
class TextBuffer {
public:
    enum class Move { left, right, word_left, word_right, line_start, line_end, text_start, text_end };
    static constexpr int tab_columns = 4;

    explicit TextBuffer(std::string text = {}) : text_(std::move(text)) { splice(0, 0, ""); }

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] std::size_t cursor() const { return cursor_; }
    /// From the earlier end to the later.
    [[nodiscard]] std::pair<std::size_t, std::size_t> selection() const { return std::minmax(cursor_, anchor_); }
    [[nodiscard]] std::string selected_text() const;
    /// Grows with each change to the text.
    [[nodiscard]] unsigned revision() const { return revision_; }

    // Lines and columns count from 0. A column is a cell on the screen.
    [[nodiscard]] int line_count() const { return static_cast<int>(line_starts_.size()); }
    [[nodiscard]] int line_of(std::size_t offset) const;
    [[nodiscard]] int column_of(std::size_t offset) const;
    /// Returns the offset of the nearest position that exists.
    [[nodiscard]] std::size_t offset_at(int line, int column) const;
    /// Where the character at `offset` ends, and the column after it.
    [[nodiscard]] std::size_t next(std::size_t offset) const;
    [[nodiscard]] int advance(int column, std::size_t offset) const {
        return text_[offset] == '\t' ? (column / tab_columns + 1) * tab_columns : column + 1;
    }

    void place(std::size_t offset, bool selecting = false);
    void move(Move where, bool selecting);
    void move_lines(int lines, bool selecting);
    void select_word();
    void select(std::size_t begin, std::size_t end) {
        place(begin);
        place(end, true);
    }

    /// These replace the selection.
    void type(std::string_view text) { change(selection().first, selection().second, text); }
    void new_line();
    /// Deletes the selection or, with none, what that move would pass.
    void erase(Move towards);
    /// Shifts the selected lines.
    void indent(bool inwards);
    /// Puts `//` before the selected lines, or takes it away if they all have it.
    void toggle_comment();
    /// Replaces all the text, as one step of undo.
    void replace_all(std::string_view text);
    void undo() { replay(undo_, redo_); }
    void redo() { replay(redo_, undo_); }

private:
    struct Change {
        std::size_t at;
        std::string removed, inserted;
    };

    [[nodiscard]] std::size_t target_of(Move where) const;
    [[nodiscard]] std::size_t first_non_blank(int line) const;
    /// The first and the last line that the selection touches.
    [[nodiscard]] std::pair<int, int> selected_lines() const;
    [[nodiscard]] std::size_t line_end(int line) const;
    void change(std::size_t begin, std::size_t end, std::string_view text);
    void splice(std::size_t at, std::size_t size, std::string_view text);
    void replay(std::vector<Change>& from, std::vector<Change>& to);

    std::string text_;
    std::vector<std::size_t> line_starts_;
    std::size_t cursor_ = 0, anchor_ = 0;
    int wanted_column_ = -1;  ///< Kept while moving up and down through shorter lines.
    bool is_typing_ = false;
    std::vector<Change> undo_, redo_;
    unsigned revision_ = 0;
};

inline bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           static_cast<unsigned char>(c) > 127;
}

}  // namespace heddle::overlay
