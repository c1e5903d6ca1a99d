#pragma once

#include "gizmo.h"
#include "item.h"

namespace heddle::overlay {

/// Lists what the scene holds, and edits the one thing that is selected, there or in the picture.
class ScenePanel {
public:
    void draw(Engine& engine);
    /// Draws the markers and the gizmo, and takes clicks in the picture. Returns whether one has selected something.
    bool follow_picture(Engine& engine, bool selects_when_hidden);

    bool is_shown = false;  ///< `draw` sets it.

private:
    struct Row {
        Item item;
        const char* kind;
        std::string name;
    };

    void read(Engine& engine);
    void select(const Row& row);
    bool select_at(Engine& engine, const PictureArea& area, ImVec2 point);
    void draw_markers(Engine& engine, const PictureArea& area);
    /// Runs `work`, and shows any refusal.
    void guarded(const std::function<void()>& work);

    RefreshTimer refresh_{500};
    std::vector<Row> rows_;
    std::optional<Row> selected_;
    Gizmo gizmo_;
    std::string error_;
    bool was_pressed_in_picture_ = false, scrolls_to_selected_ = false;
};

}  // namespace heddle::overlay
