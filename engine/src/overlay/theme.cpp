#include "theme.h"

#include <cmath>

#include "widgets.h"

namespace heddle::overlay {
namespace {

constexpr float text_pixels = 16, code_pixels = 14;

// Pairs of a first and a last character.
constexpr ImWchar digits[] = {'0', '9', 0};
constexpr ImWchar letters[] = {0x20, 0x17F, 0x370, 0x45F, 0x2010, 0x2044, 0};  // Latin, Greek, Cyrillic, punctuation.
constexpr ImWchar signs[] = {0x2070, 0x209C, 0x2102, 0x2135, 0x2190, 0x21D5, 0x2200, 0x22C6, 0};  // Mathematics.
constexpr ImWchar all_of_a_users_font[] = {0x20, 0x52F, 0x2000, 0x27BF, 0};

void add_font(ImFontAtlas& atlas, std::string_view file, float pixels, const ImWchar* ranges, ImFontConfig config) {
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = config.OversampleV = 1;
    config.PixelSnapH = true;
    config.RasterizerMultiply = 1.15F;
    atlas.AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()), std::round(pixels),
                               &config, ranges);
}

}  // namespace

void add_fonts(ImFontAtlas& atlas, float scale, const std::vector<OverlayFont>& extra) {
    ImFontConfig tabular, merged, code;
    // With digits of one width, columns line up, and a number that changes does not jitter.
    tabular.GlyphMinAdvanceX = tabular.GlyphMaxAdvanceX = 0.52F * text_pixels * scale;
    merged.MergeMode = true;
    add_font(atlas, text_font_file(), text_pixels * scale, digits, tabular);
    add_font(atlas, text_font_file(), text_pixels * scale, letters, merged);
    add_font(atlas, code_font_file(), text_pixels * scale, signs, merged);
    for (const OverlayFont& font : extra)
        atlas.AddFontFromFileTTF(font.file.c_str(), font.size * scale, nullptr, all_of_a_users_font);
    std::string_view(code_font_name).copy(code.Name, sizeof(code.Name) - 1);
    add_font(atlas, code_font_file(), code_pixels * scale, letters, code);
    add_font(atlas, code_font_file(), code_pixels * scale, signs, merged);
}

// Greys with a little blue, and one accent for what is chosen or active. Other colours are kept for meanings.
void apply_theme(ImGuiStyle& style, float scale) {
    const auto grey = [](float level, float alpha = 1) { return ImVec4{level, level * 1.07F, level * 1.27F, alpha}; };
    const auto accent = [](float alpha) {
        return ImVec4{accent_color.x * 0.7F, accent_color.y * 0.78F, accent_color.z * 0.92F, alpha};
    };
    const auto paint = [&](const ImVec4& color, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts) style.Colors[part] = color;
    };
    paint({0.89F, 0.9F, 0.92F, 1}, {ImGuiCol_Text});
    paint({0.6F, 0.63F, 0.69F, 1}, {ImGuiCol_TextDisabled});
    paint(grey(0.095F, 0.94F), {ImGuiCol_WindowBg});
    paint(grey(0.125F), {ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgCollapsed, ImGuiCol_TableHeaderBg});
    paint(grey(0.16F), {ImGuiCol_FrameBg, ImGuiCol_TitleBgActive});
    paint({0.16F, 0.21F, 0.3F, 1}, {ImGuiCol_Header});
    paint(grey(0.19F), {ImGuiCol_Button});
    paint(grey(0.23F), {ImGuiCol_FrameBgHovered, ImGuiCol_HeaderHovered, ImGuiCol_Separator, ImGuiCol_Border});
    paint(grey(0.27F), {ImGuiCol_ButtonHovered, ImGuiCol_FrameBgActive, ImGuiCol_ScrollbarGrab});
    paint(grey(0.36F), {ImGuiCol_ScrollbarGrabHovered});
    paint(grey(0, 0.5F), {ImGuiCol_ModalWindowDimBg});
    paint(grey(0, 0), {ImGuiCol_ScrollbarBg, ImGuiCol_ResizeGrip});
    paint(accent(0.55F), {ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg, ImGuiCol_SliderGrab,
                          ImGuiCol_PlotHistogram});
    paint(accent(1), {ImGuiCol_SliderGrabActive, ImGuiCol_ScrollbarGrabActive, ImGuiCol_PlotHistogramHovered});
    paint(accent_color, {ImGuiCol_CheckMark, ImGuiCol_PlotLines});
    style.WindowRounding = style.PopupRounding = 5;
    style.FrameRounding = style.GrabRounding = 3;
    style.WindowBorderSize = 0;
    style.WindowPadding = {8, 6};
    style.FramePadding = {6, 3};
    style.ItemSpacing = {6, 4};
    style.CellPadding = {3, 1};
    style.ScrollbarSize = 11;
    style.GrabMinSize = 8;
    style.IndentSpacing = 12;
    style.ScaleAllSizes(scale);
}

}  // namespace heddle::overlay
