// The fonts, colours and sizes of Heddle's own ImGui context. A host program's panels keep the host's.
#pragma once

#include <heddle/overlay.h>
#include <imgui.h>

namespace heddle::overlay {

/// Adds the text font, then `extra`, then the code font. They are rasterised at `scale`, so they are sharp at any.
void add_fonts(ImFontAtlas& atlas, float scale, const std::vector<OverlayFont>& extra);
void apply_theme(ImGuiStyle& style, float scale);

}  // namespace heddle::overlay
