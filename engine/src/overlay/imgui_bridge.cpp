#include "imgui_bridge.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

namespace heddle::overlay {
namespace {

constexpr std::pair<Key, int> editing_keys[] = {
    {Key::tab, ImGuiKey_Tab},
    {Key::left, ImGuiKey_LeftArrow},
    {Key::right, ImGuiKey_RightArrow},
    {Key::up, ImGuiKey_UpArrow},
    {Key::down, ImGuiKey_DownArrow},
    {Key::home, ImGuiKey_Home},
    {Key::end, ImGuiKey_End},
    {Key::del, ImGuiKey_Delete},
    {Key::enter, ImGuiKey_Enter},
    {Key::escape, ImGuiKey_Escape},
    {Key::backspace, ImGuiKey_Backspace},
    {Key::space, ImGuiKey_Space},
    {Key{'A'}, ImGuiKey_A},
    {Key{'C'}, ImGuiKey_C},
    {Key{'V'}, ImGuiKey_V},
    {Key{'X'}, ImGuiKey_X},
    {Key{'Y'}, ImGuiKey_Y},
    {Key{'Z'}, ImGuiKey_Z},
};

#if IMGUI_VERSION_NUM < 18700
void map_keys(ImGuiIO& io) {
    for (const auto& [ours, theirs] : editing_keys) io.KeyMap[theirs] = static_cast<int>(ours);
}
void send_key(ImGuiIO& io, Key key, bool down) {
    io.KeysDown[static_cast<int>(key)] = down;
    if (key == Key::control) io.KeyCtrl = down;
    if (key == Key::shift) io.KeyShift = down;
    if (key == Key::alt) io.KeyAlt = down;
}
void send_button(ImGuiIO& io, int button, bool down) {
    io.MouseDown[button] = down;
}
void send_position(ImGuiIO& io, float2 position) {
    io.MousePos = {position.x, position.y};
}
void send_wheel(ImGuiIO& io, float2 steps) {
    io.MouseWheelH += steps.x;
    io.MouseWheel += steps.y;
}
#else
void map_keys(ImGuiIO& /*io*/) {}
void send_key(ImGuiIO& io, Key key, bool down) {
    for (const auto& [ours, theirs] : editing_keys) {
        if (ours == key) io.AddKeyEvent(static_cast<ImGuiKey>(theirs), down);
    }
    if (key == Key::control) io.AddKeyEvent(ImGuiMod_Ctrl, down);
    if (key == Key::shift) io.AddKeyEvent(ImGuiMod_Shift, down);
    if (key == Key::alt) io.AddKeyEvent(ImGuiMod_Alt, down);
}
void send_button(ImGuiIO& io, int button, bool down) {
    io.AddMouseButtonEvent(button, down);
}
void send_position(ImGuiIO& io, float2 position) {
    io.AddMousePosEvent(position.x, position.y);
}
void send_wheel(ImGuiIO& io, float2 steps) {
    io.AddMouseWheelEvent(steps.x, steps.y);
}
#endif

bool matters_to_imgui(Key key) {
    const bool edits = std::any_of(std::begin(editing_keys), std::end(editing_keys),
                                   [&](const auto& entry) { return entry.first == key; });
    return key >= Key::escape || (edits && ImGui::GetIO().KeyCtrl);
}

std::shared_ptr<const Image> make_font(ImGuiIO& io, float scale) {
    ImFontConfig config;
    config.SizePixels = 13 * scale;
    config.OversampleH = config.OversampleV = 1;
    config.PixelSnapH = true;
    io.Fonts->AddFontDefault(&config);
    auto image = std::make_shared<Image>();
    unsigned char* pixels = nullptr;
    io.Fonts->GetTexDataAsRGBA32(&pixels, &image->size.width, &image->size.height);
    const auto* first = reinterpret_cast<const uchar4*>(pixels);
    image->pixels.assign(first, first + std::ptrdiff_t{image->size.width} * image->size.height);
    return image;
}

}  // namespace

ImGuiBridge::ImGuiBridge(float scale)
    : context_(nullptr, ImGui::DestroyContext), host_context_(ImGui::GetCurrentContext()) {
    context_.reset(ImGui::CreateContext());
    ImGui::SetCurrentContext(context_.get());
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    map_keys(io);
    // The built-in font is a bitmap, and is sharp only at whole multiples.
    font_ = make_font(io, std::round(scale));

    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowRounding = 5;
    style.FrameRounding = style.GrabRounding = 3;
    style.WindowBorderSize = 0;
    style.CellPadding.y = 1;
    style.Colors[ImGuiCol_WindowBg] = {0.05F, 0.06F, 0.08F, 0.88F};
    style.Colors[ImGuiCol_TextDisabled] = {0.6F, 0.63F, 0.68F, 1};
    style.Colors[ImGuiCol_Header] = {0.2F, 0.3F, 0.42F, 0.5F};
    style.ScaleAllSizes(std::round(scale));
    ImGui::SetCurrentContext(host_context_);
}

// ImGui 1.86 sees only the state at each frame, so a press and its release must go in different frames, however
// slow those are. What comes after a change of state waits for the next one.
void ImGuiBridge::feed_events() {
    ImGuiIO& io = ImGui::GetIO();
    // With no text field in use, keys mean nothing to ImGui, and queueing them would only delay the mouse.
    const bool typing = io.WantTextInput;
    bool fed = false;
    for (; !waiting_.empty(); waiting_.pop_front(), fed = true) {
        const InputEvent& event = waiting_.front();
        const bool is_key = event.type == InputEvent::Type::key;
        const bool changes_state = event.type == InputEvent::Type::mouse_button ||
                                   (is_key && typing && matters_to_imgui(static_cast<Key>(event.code)));
        if (changes_state && fed) return;
        switch (event.type) {
            case InputEvent::Type::key:
                send_key(io, static_cast<Key>(event.code), event.down);
                break;
            case InputEvent::Type::character:
                io.AddInputCharacter(static_cast<unsigned>(event.code));
                break;
            case InputEvent::Type::mouse_button:
                send_button(io, event.code, event.down);
                break;
            case InputEvent::Type::mouse_move:
                send_position(io, event.value);
                break;
            case InputEvent::Type::wheel:
                send_wheel(io, event.value);
                break;
        }
        if (changes_state) return waiting_.pop_front();
    }
}

void ImGuiBridge::begin_frame(const Input& input, Size size, float elapsed_seconds) {
    host_context_ = ImGui::GetCurrentContext();
    ImGui::SetCurrentContext(context_.get());
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
    io.DeltaTime = std::max(elapsed_seconds, 1e-5F);
    waiting_.insert(waiting_.end(), input.events.begin(), input.events.end());
    feed_events();
    ImGui::NewFrame();
}

void ImGuiBridge::end_frame(Input& input) {
    ImGui::Render();
    mouse_taken_ = ImGui::GetIO().WantCaptureMouse;
    keyboard_taken_ = input.keyboard_taken = input.keyboard_taken || ImGui::GetIO().WantTextInput;
    auto canvas = std::make_shared<Canvas>();

    const ImDrawData& data = *ImGui::GetDrawData();
    canvas->corners.reserve(static_cast<std::size_t>(data.TotalVtxCount));
    canvas->indices.reserve(static_cast<std::size_t>(data.TotalIdxCount));
    for (int n = 0; n < data.CmdListsCount; ++n) {
        const ImDrawList& list = *data.CmdLists[n];
        const auto base = static_cast<unsigned>(canvas->corners.size());
        for (const ImDrawVert& vertex : list.VtxBuffer) {
            Canvas::Corner& corner =
                canvas->corners.emplace_back(Canvas::Corner{to_float2(vertex.pos), to_float2(vertex.uv), {}});
            std::memcpy(&corner.color, &vertex.col, sizeof(corner.color));
        }
        for (const ImDrawCmd& command : list.CmdBuffer) {
            canvas->batches.push_back(
                {font_, to_float4(command.ClipRect), static_cast<unsigned>(canvas->indices.size()), command.ElemCount});
            for (const ImDrawIdx index : std::span(list.IdxBuffer.Data + command.IdxOffset, command.ElemCount)) {
                canvas->indices.push_back(base + command.VtxOffset + index);
            }
        }
    }
    canvas_ = std::move(canvas);
    ImGui::SetCurrentContext(host_context_);
}

void ImGuiBridge::show(Input& input, Canvas& canvas) const {
    input.mouse_taken = input.mouse_taken || mouse_taken_;
    input.keyboard_taken = input.keyboard_taken || keyboard_taken_;
    if (canvas_ && !canvas_->batches.empty()) canvas.batches.emplace_back().kept = canvas_;
}

}  // namespace heddle::overlay
