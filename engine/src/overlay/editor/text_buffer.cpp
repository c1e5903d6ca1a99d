#include "text_buffer.h"

namespace heddle::overlay {
namespace {

constexpr std::size_t max_undo_steps = 2000;

bool continues_a_character(char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) == 0x80;
}

}  // namespace

std::string TextBuffer::selected_text() const {
    return text_.substr(selection().first, selection().second - selection().first);
}

int TextBuffer::line_of(std::size_t offset) const {
    return static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin()) - 1;
}

int TextBuffer::column_of(std::size_t offset) const {
    int column = 0;
    for (std::size_t at = offset_at(line_of(offset), 0); at < offset; at = next(at)) column = advance(column, at);
    return column;
}

std::size_t TextBuffer::offset_at(int line, int column) const {
    std::size_t at = line_starts_[static_cast<std::size_t>(std::clamp(line, 0, line_count() - 1))];
    for (int passed = 0; passed < column && at < text_.size() && text_[at] != '\n'; at = next(at))
        passed = advance(passed, at);
    return at;
}

std::size_t TextBuffer::next(std::size_t offset) const {
    if (offset >= text_.size()) return text_.size();
    if (text_[offset++] == '\n') return offset;
    while (offset < text_.size() && continues_a_character(text_[offset])) ++offset;
    return offset;
}

std::size_t TextBuffer::first_non_blank(int line) const {
    return std::min(text_.find_first_not_of(" \t", offset_at(line, 0)), text_.size());
}

std::size_t TextBuffer::target_of(Move where) const {
    std::size_t at = cursor_;
    switch (where) {
        case Move::left:
            while (at > 0 && continues_a_character(text_[--at])) {
            }
            return at;
        case Move::right:
            return next(at);
        case Move::word_left:
            while (at > 0 && !is_word_character(text_[at - 1])) --at;
            while (at > 0 && is_word_character(text_[at - 1])) --at;
            return at;
        case Move::word_right:
            while (at < text_.size() && !is_word_character(text_[at])) ++at;
            while (at < text_.size() && is_word_character(text_[at])) ++at;
            return at;
        case Move::line_start:
            return at == first_non_blank(line_of(at)) ? offset_at(line_of(at), 0) : first_non_blank(line_of(at));
        case Move::line_end:
            return std::min(text_.find('\n', at), text_.size());
        case Move::text_start:
            return 0;
        case Move::text_end:
            break;
    }
    return text_.size();
}

void TextBuffer::place(std::size_t offset, bool selecting) {
    cursor_ = std::min(offset, text_.size());
    if (!selecting) anchor_ = cursor_;
    wanted_column_ = -1;
    is_typing_ = false;
}

void TextBuffer::move(Move where, bool selecting) {
    const bool collapses = !selecting && cursor_ != anchor_ && (where == Move::left || where == Move::right);
    place(!collapses ? target_of(where) : where == Move::left ? selection().first : selection().second, selecting);
}

void TextBuffer::move_lines(int lines, bool selecting) {
    const int column = wanted_column_ >= 0 ? wanted_column_ : column_of(cursor_);
    place(offset_at(line_of(cursor_) + lines, column), selecting);
    wanted_column_ = column;
}

void TextBuffer::select_word() {
    while (anchor_ > 0 && is_word_character(text_[anchor_ - 1])) --anchor_;
    while (cursor_ < text_.size() && is_word_character(text_[cursor_])) ++cursor_;
}

void TextBuffer::splice(std::size_t at, std::size_t size, std::string_view text) {
    text_.replace(at, size, text);
    line_starts_.assign(1, 0);
    for (std::size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1))
        line_starts_.push_back(end + 1);
    place(at + text.size());
    ++revision_;
}

void TextBuffer::change(std::size_t begin, std::size_t end, std::string_view text) {
    if (std::string_view(text_).substr(begin, end - begin) == text) return place(end);
    // The letters of a word are undone together.
    const bool is_letter = text.size() == 1 && is_word_character(text[0]);
    if (is_letter && is_typing_ && begin == end && begin == cursor_)
        undo_.back().inserted += text;
    else
        undo_.push_back({begin, text_.substr(begin, end - begin), std::string(text)});
    if (undo_.size() > max_undo_steps) undo_.erase(undo_.begin());
    redo_.clear();
    splice(begin, end - begin, text);
    is_typing_ = is_letter;
}

void TextBuffer::new_line() {
    const std::size_t at = selection().first, start = offset_at(line_of(at), 0);
    const bool opens_a_block = at > 0 && text_[at - 1] == '{';
    type('\n' + text_.substr(start, std::min(first_non_blank(line_of(at)), at) - start) +
         std::string(opens_a_block ? tab_columns : 0, ' '));
}

void TextBuffer::erase(Move towards) {
    if (cursor_ == anchor_) place(target_of(towards), true);
    type("");
}

std::pair<int, int> TextBuffer::selected_lines() const {
    const auto [begin, end] = selection();
    return {line_of(begin), line_of(end > begin ? end - 1 : end)};
}

std::size_t TextBuffer::line_end(int line) const {
    return std::min(text_.find('\n', offset_at(line, 0)), text_.size());
}

// Blank lines are left alone, and the marks line up at the least indentation.
void TextBuffer::toggle_comment() {
    const auto [first, last] = selected_lines();
    const bool has_selection = cursor_ != anchor_;
    const auto is_blank = [&](int line) { return first_non_blank(line) >= line_end(line); };
    bool are_comments = true;
    std::size_t indentation = text_.size();
    for (int line = first; line <= last; ++line) {
        if (is_blank(line)) continue;
        are_comments = are_comments && text_.compare(first_non_blank(line), 2, "//") == 0;
        indentation = std::min(indentation, first_non_blank(line) - offset_at(line, 0));
    }
    std::string result;
    for (int line = first; line <= last; ++line) {
        const std::size_t start = offset_at(line, 0), mark = first_non_blank(line) - start;
        std::string own = text_.substr(start, line_end(line) - start);
        if (!is_blank(line))
            are_comments ? own.erase(mark, own.compare(mark, 3, "// ") == 0 ? 3 : 2) : own.insert(indentation, "// ");
        result += own + (line < last ? "\n" : "");
    }
    const std::size_t from = offset_at(first, 0), from_end = line_end(last) - std::min(cursor_, line_end(last));
    is_typing_ = false;
    change(from, line_end(last), result);
    has_selection ? select(from, cursor_) : place(cursor_ - std::min(from_end, cursor_ - from));
}

void TextBuffer::indent(bool inwards) {
    const auto [begin, end] = selection();
    if (inwards && begin == end)
        return type(std::string(static_cast<std::size_t>(tab_columns - column_of(begin) % tab_columns), ' '));
    const auto [first, last] = selected_lines();
    const std::size_t from = offset_at(first, 0), to = line_end(last);
    std::string shifted;
    for (int line = first; line <= last; ++line) {
        const std::size_t start =
            inwards ? offset_at(line, 0) : std::min(offset_at(line, tab_columns), first_non_blank(line));
        const std::size_t stop = line == last ? to : offset_at(line + 1, 0);
        shifted.append(inwards ? tab_columns : 0, ' ').append(text_, start, stop - start);
    }
    change(from, to, shifted);
    if (end > begin) anchor_ = from;
    is_typing_ = false;
}

void TextBuffer::replace_all(std::string_view text) {
    const int line = line_of(cursor_), column = column_of(cursor_);
    is_typing_ = false;
    change(0, text_.size(), text);
    place(offset_at(line, column));
}

void TextBuffer::replay(std::vector<Change>& from, std::vector<Change>& to) {
    if (from.empty()) return;
    Change step = std::move(from.back());
    from.pop_back();
    splice(step.at, step.inserted.size(), step.removed);
    std::swap(step.inserted, step.removed);
    to.push_back(std::move(step));
}

}  // namespace heddle::overlay
