// Small parts that several panels use. They draw their own icons, so they need no particular font.
#pragma once

#include <heddle/engine.h>
#include <imgui.h>

#include <chrono>

namespace heddle::overlay {

inline const ImVec4 warning_color{0.98F, 0.75F, 0.33F, 1};
inline const ImVec4 good_color{0.45F, 0.85F, 0.58F, 1};
inline const ImVec4 error_color{1, 0.47F, 0.44F, 1};
inline const ImVec4 accent_color{0.40F, 0.68F, 1, 1};
inline constexpr const char* code_font_name = "Heddle's code";

/// The unit of every size here: the height of the font.
inline float em(float count = 1) {
    return ImGui::GetFontSize() * count;
}
inline const ImVec4& faint_color() {
    return ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled);
}

/// Limits how often a panel reads its data from the engine again.
class RefreshTimer {
public:
    explicit RefreshTimer(int period_ms) : period_(period_ms) {}

    bool is_due() {
        const auto now = std::chrono::steady_clock::now();
        if (now < next_) return false;
        next_ = now + period_;
        return true;
    }
    void at_once() { next_ = {}; }

private:
    std::chrono::milliseconds period_;
    std::chrono::steady_clock::time_point next_;
};

/// Uses the monospaced font while it lasts. In a host program's ImGui, it leaves the font as it is.
class CodeFont {
public:
    CodeFont();
    ~CodeFont();
    CodeFont(const CodeFont&) = delete;
    CodeFont& operator=(const CodeFont&) = delete;

private:
    bool is_pushed_ = false;
};

/// The first three each have a colour too, so that no meaning rests on colour alone.
enum class Icon { good, warning, error, play, pause, step, restart, reset, close };
void draw_icon(Icon icon, ImVec2 corner, ImU32 color);
/// A square button. `help` is its tooltip.
bool icon_button(Icon icon, const char* help);
/// One of the first three icons, and wrapped text in its colour. It is one item.
void status_text(Icon icon, const std::string& text);
bool tab_button(const std::string& label, bool is_selected);

/// These return whether they were clicked. A `##` in the text is shown, where ImGui's own widgets would hide it.
bool draw_diagnostic(const Diagnostic& diagnostic);
bool selectable_text(const std::string& text, const void* id, bool selected);

void wrapped_text(const ImVec4& color, const std::string& text);
/// Text that is cut short with dots if it is wider than `width`, which it always takes. Returns whether it fitted.
bool clipped_text(const std::string& text, float width, const ImVec4& color);
/// Text at the right of the room that is left.
void right_text(const std::string& text, const ImVec4& color = ImGui::GetStyleColorVec4(ImGuiCol_Text));
/// A bar that takes the width that is left.
void share_bar(float share, ImU32 color);
/// Starts a row of a form: the label, and then room for one widget, less `spare_width`.
void form_label(const std::string& label, const std::string& help = {}, float spare_width = 0, bool is_changed = false);
/// Stays on the line if an item that wide fits there.
void same_line_if_room(float width);

/// As in "1.2M".
std::array<char, 16> abbreviate(std::uint64_t count);
/// As in "0.123 ms" or "45.6 ms".
std::string ms_text(float ms);

/// Shows `text` while the mouse is over the last item.
void tooltip(const char* text);

/// A path field and a save button, which asks before it replaces a file, and never replaces one that is in use.
class SaveField {
public:
    explicit SaveField(std::string_view name) { name.copy(path_.data(), path_.size() - 1); }
    void draw(Engine& engine, const char* button, const std::function<void(const std::filesystem::path&)>& save);

private:
    std::array<char, 1024> path_{};
    std::string message_;
    bool may_replace_ = false;
};

}  // namespace heddle::overlay
