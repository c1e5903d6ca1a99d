#include "imgui_keys.h"

#include <algorithm>
#include <utility>

namespace heddle::overlay {

using Type = InputEvent::Type;

// clang-format off
constexpr std::pair<Key, int> editing_keys[] = {
    {Key::tab, ImGuiKey_Tab}, {Key::left, ImGuiKey_LeftArrow}, {Key::right, ImGuiKey_RightArrow},
    {Key::up, ImGuiKey_UpArrow}, {Key::down, ImGuiKey_DownArrow},
    {Key::page_up, ImGuiKey_PageUp}, {Key::page_down, ImGuiKey_PageDown},
    {Key::home, ImGuiKey_Home}, {Key::end, ImGuiKey_End}, {Key::del, ImGuiKey_Delete},
    {Key::enter, ImGuiKey_Enter}, {Key::escape, ImGuiKey_Escape},
    {Key::backspace, ImGuiKey_Backspace}, {Key::space, ImGuiKey_Space},
    {Key{'A'}, ImGuiKey_A}, {Key{'C'}, ImGuiKey_C}, {Key{'V'}, ImGuiKey_V},
    {Key{'X'}, ImGuiKey_X}, {Key{'Y'}, ImGuiKey_Y}, {Key{'Z'}, ImGuiKey_Z},
#if IMGUI_VERSION_NUM >= 18700
    {Key{'S'}, ImGuiKey_S}, {Key{'F'}, ImGuiKey_F}, {Key{'G'}, ImGuiKey_G}, {Key{'H'}, ImGuiKey_H},
    {Key{'B'}, ImGuiKey_B}, {Key{'/'}, ImGuiKey_Slash},
    {Key::f2, ImGuiKey_F2}, {Key::f3, ImGuiKey_F3}, {Key::f4, ImGuiKey_F4}, {Key::f8, ImGuiKey_F8},
#endif
};
// clang-format on

#if IMGUI_VERSION_NUM < 18700
void set_up_input(ImGuiIO& io) {
    for (const auto& [ours, theirs] : editing_keys) io.KeyMap[theirs] = static_cast<int>(ours);
}
void send_event(ImGuiIO& io, const InputEvent& event) {
    if (event.type == Type::character) io.AddInputCharacter(static_cast<unsigned>(event.code));
    if (event.type == Type::mouse_button) io.MouseDown[event.code] = event.down;
    if (event.type == Type::mouse_move) io.MousePos = {event.value.x, event.value.y};
    if (event.type == Type::wheel) io.MouseWheelH += event.value.x;
    if (event.type == Type::wheel) io.MouseWheel += event.value.y;
    if (event.type != Type::key) return;
    const auto key = static_cast<Key>(event.code);
    io.KeysDown[event.code] = event.down;
    if (key == Key::control) io.KeyCtrl = event.down;
    if (key == Key::shift) io.KeyShift = event.down;
    if (key == Key::alt) io.KeyAlt = event.down;
}
static bool is_pressed(int key) {
    return ImGui::IsKeyPressed(ImGui::GetKeyIndex(key));
}
#else
#if IMGUI_VERSION_NUM < 18900
constexpr ImGuiKey control_key = ImGuiKey_ModCtrl, shift_key = ImGuiKey_ModShift, alt_key = ImGuiKey_ModAlt;
#else
constexpr ImGuiKey control_key = ImGuiMod_Ctrl, shift_key = ImGuiMod_Shift, alt_key = ImGuiMod_Alt;
#endif

void set_up_input(ImGuiIO& io) {
    // The bridge spreads events over frames itself. A second queue would hold them until the next layout.
    io.ConfigInputTrickleEventQueue = false;
}
void send_event(ImGuiIO& io, const InputEvent& event) {
    if (event.type == Type::character) io.AddInputCharacter(static_cast<unsigned>(event.code));
    if (event.type == Type::mouse_button) io.AddMouseButtonEvent(event.code, event.down);
    if (event.type == Type::mouse_move) io.AddMousePosEvent(event.value.x, event.value.y);
    if (event.type == Type::wheel) io.AddMouseWheelEvent(event.value.x, event.value.y);
    if (event.type != Type::key) return;
    const auto key = static_cast<Key>(event.code);
    for (const auto& [ours, theirs] : editing_keys) {
        if (ours == key) io.AddKeyEvent(static_cast<ImGuiKey>(theirs), event.down);
    }
    if (key == Key::control) io.AddKeyEvent(control_key, event.down);
    if (key == Key::shift) io.AddKeyEvent(shift_key, event.down);
    if (key == Key::alt) io.AddKeyEvent(alt_key, event.down);
}
static bool is_pressed(int key) {
    return ImGui::IsKeyPressed(static_cast<ImGuiKey>(key));
}
#endif

bool matters_to_imgui(Key key) {
    const bool edits = std::ranges::any_of(editing_keys, [&](const auto& entry) { return entry.first == key; });
    return key >= Key::escape || (edits && ImGui::GetIO().KeyCtrl);
}

std::vector<InputEvent> read_key_events() {
    if (ImGui::GetCurrentContext() == nullptr) return {};
    const ImGuiIO& io = ImGui::GetIO();
    std::vector<InputEvent> events{{Type::key, static_cast<int>(Key::control), io.KeyCtrl},
                                   {Type::key, static_cast<int>(Key::shift), io.KeyShift}};
    for (const ImWchar character : io.InputQueueCharacters) {
        if (character >= ' ') events.push_back({Type::character, static_cast<int>(character)});
    }
    for (const auto& [ours, theirs] : editing_keys) {
        const int code = static_cast<int>(ours);
        const char letter = code >= 'A' && code <= 'Z' ? static_cast<char>(code - 'A' + 'a') : '\0';
        if (is_pressed(theirs)) events.push_back({Type::key, code, true, {}, false, letter});
    }
    return events;
}

void claim_keyboard() {
#if IMGUI_VERSION_NUM < 18800
    ImGui::CaptureKeyboardFromApp();
#else
    ImGui::SetNextFrameWantCaptureKeyboard(true);
#endif
}

}  // namespace heddle::overlay
