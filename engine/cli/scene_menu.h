#pragma once

#include "stage.h"

namespace cli {

/// The top bar's menu: choose a sample, open a file or start a new scene.
class SceneMenu {
public:
    void draw(heddle::Engine& engine, heddle::Panels& panels, Stage& stage);

private:
    void enter(const std::filesystem::path& folder);
    /// Returns the path that the user has chosen, if any.
    std::optional<std::filesystem::path> draw_chooser(bool escapes);
    void take(heddle::Engine& engine, heddle::Panels& panels, Stage& stage, std::filesystem::path path);

    bool creates_ = false, wants_keyboard_ = false;
    std::filesystem::path folder_;
    std::vector<std::string> entries_;  ///< A folder's name ends in a slash.
    std::array<char, 1024> typed_{};
    std::string error_;
};

}  // namespace cli
