#pragma once

#include <tuple>

#include "code_view.h"

namespace heddle::overlay {

/// Find, replace and go to line. Its fields take keys as the code does, so none is lost or goes to the wrong place.
class SearchBar {
public:
    enum class Mode { closed, find, replace, line };

    void open(Mode mode, const CodeView& view);
    /// Returns whether the keystroke was for it.
    bool handle(const Keystroke& key, CodeView& view, Engine& engine);
    void draw(CodeView& view, bool editor_has_focus);
    /// What to mark in the text.
    std::span<const Match> matches(const TextBuffer& text);
    [[nodiscard]] bool has_focus() const { return mode_ != Mode::closed && focus_ != Focus::code; }

private:
    enum class Focus { code, query, replacement };

    void draw_field(Focus which, const char* hint, float width, bool editor_has_focus);
    /// `step` is 1 or -1. With 0, a match that starts at the selection will do.
    void find(CodeView& view, int step);
    void replace_one(CodeView& view);
    void replace_all(CodeView& view);
    TextBuffer& field(Focus which) {
        return mode_ == Mode::line ? line_ : which == Focus::replacement ? replacement_ : query_;
    }

    Mode mode_ = Mode::closed;
    Focus focus_ = Focus::code;
    TextBuffer query_, replacement_, line_;
    bool whole_words_ = false;
    std::vector<Match> matches_;
    std::tuple<const TextBuffer*, unsigned, unsigned, bool> matched_;  ///< All that `matches_` came from.
};

}  // namespace heddle::overlay
