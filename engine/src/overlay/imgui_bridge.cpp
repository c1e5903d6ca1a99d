#include "imgui_bridge.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <span>
#include <string_view>
#include <utility>

#include "imgui_keys.h"
#include "theme.h"

namespace heddle::overlay {
namespace {

/// ImGui aborts on a file that is not a font, so FreeType is asked first.
void check(const OverlayFont& font) {
    load_font(font.file);
    std::array<char, 4> tag{};
    std::ifstream(font.file, std::ios::binary).read(tag.data(), tag.size());
    const std::string_view format(tag.data(), tag.size());
    const bool is_known = format == std::string_view("\0\1\0\0", 4) || format == "OTTO" || format == "ttcf";
    if (!is_known || !(font.size >= 4 && font.size <= 256))
        throw Error(Blame::input, "give the overlay " + font.file.string(),
                    is_known ? "its size is out of range" : "ImGui does not read that format",
                    "Use a .ttf or .otf file, and from 4 to 256 pixels.");
}

std::shared_ptr<const Image> make_fonts(ImGuiIO& io, float scale, const std::vector<OverlayFont>& fonts) {
    add_fonts(*io.Fonts, scale, fonts);
    if (!io.Fonts->Build())
        throw Error(Blame::input, "use the overlay's fonts", "ImGui cannot read one of them", "Try others.");
    auto image = std::make_shared<Image>();
    unsigned char* pixels = nullptr;
    io.Fonts->GetTexDataAsRGBA32(&pixels, &image->size.width, &image->size.height);
    const auto* first = reinterpret_cast<const uchar4*>(pixels);
    image->pixels.assign(first, first + std::ptrdiff_t{image->size.width} * image->size.height);
    return image;
}

}  // namespace

ImGuiBridge::ImGuiBridge(float scale, const std::vector<OverlayFont>& fonts)
    : context_(nullptr, ImGui::DestroyContext), host_context_(ImGui::GetCurrentContext()) {
    std::ranges::for_each(fonts, check);
    context_.reset(ImGui::CreateContext());
    ImGui::SetCurrentContext(context_.get());
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigWindowsMoveFromTitleBarOnly = true;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    set_up_input(io);
    try {
        font_ = make_fonts(io, scale, fonts);
    } catch (...) {
        ImGui::SetCurrentContext(host_context_);
        throw;
    }

    apply_theme(ImGui::GetStyle(), scale);
    ImGui::SetCurrentContext(host_context_);
}

ImGuiBridge::~ImGuiBridge() {
    if (ImGui::GetCurrentContext() == context_.get()) ImGui::SetCurrentContext(host_context_);
}

// ImGui sees only the state at each frame, so a press and its release must go in different frames, however
// slow those are. What comes after a change of state waits for the next one.
std::vector<InputEvent> ImGuiBridge::feed_events() {
    ImGuiIO& io = ImGui::GetIO();
    // With no text field in use, keys mean nothing to ImGui, and queueing them would only delay the mouse.
    const bool typing = io.WantTextInput;
    std::vector<InputEvent> fed;
    while (!waiting_.empty()) {
        const InputEvent event = waiting_.front();
        const bool is_key = event.type == InputEvent::Type::key;
        const bool changes_state = event.type == InputEvent::Type::mouse_button ||
                                   (is_key && typing && matters_to_imgui(static_cast<Key>(event.code)));
        if (changes_state && !fed.empty()) break;
        send_event(io, fed.emplace_back(event));
        waiting_.pop_front();
        if (changes_state) break;
    }
    return fed;
}

void ImGuiBridge::queue(const Input& input) {
    waiting_.insert(waiting_.end(), input.events.begin(), input.events.end());
}

std::vector<InputEvent> ImGuiBridge::begin_frame(Size size, float elapsed_seconds, bool has_mouse) {
    host_context_ = ImGui::GetCurrentContext();
    ImGui::SetCurrentContext(context_.get());
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(size.width), static_cast<float>(size.height)};
    io.DeltaTime = std::max(elapsed_seconds, 1e-5F);
    io.ConfigFlags = has_mouse ? io.ConfigFlags & ~ImGuiConfigFlags_NoMouse : io.ConfigFlags | ImGuiConfigFlags_NoMouse;
    std::vector<InputEvent> fed = feed_events();
    ImGui::NewFrame();
    return fed;
}

void ImGuiBridge::end_frame(Input& input) {
    ImGui::Render();
    is_dragging_ = ImGui::IsAnyItemActive();
    mouse_taken_ = ImGui::GetIO().WantCaptureMouse;
    keyboard_taken_ = input.keyboard_taken =
        input.keyboard_taken || ImGui::GetIO().WantTextInput || ImGui::GetIO().WantCaptureKeyboard;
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
            for (const ImDrawIdx index : std::span(list.IdxBuffer.Data + command.IdxOffset, command.ElemCount))
                canvas->indices.push_back(base + command.VtxOffset + index);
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
