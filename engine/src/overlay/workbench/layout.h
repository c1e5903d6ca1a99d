#pragma once

#include <filesystem>
#include <string>

namespace heddle::overlay {

/// What the workbench remembers. Nothing is in pixels, so it suits any window and scale.
struct Layout {
    bool operator==(const Layout&) const = default;

    float side_ems = 19;
    float tools_share = 0.44F;    ///< Of the window's width.
    float timings_share = 0.44F;  ///< Of the side's height.
    float console_share = 0.2F;   ///< Of the window's height.
    bool shows_side = true;
    bool shows_editor = false;
};

/// The format `heddle-layout` 1: that on the first line, and then a name and a number on each. With no file, the result
/// is the default. Throws for any other file.
Layout load_layout(const std::filesystem::path& path);
void save_layout(const Layout& layout, const std::filesystem::path& path);

}  // namespace heddle::overlay
