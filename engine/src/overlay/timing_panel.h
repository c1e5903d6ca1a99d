#pragma once

#include "widgets.h"

namespace heddle::overlay {

/// Where the frame goes: the program's kernels, slowest first, and then the engine's work in groups that open.
class TimingPanel {
public:
    /// What the user asked to see.
    struct Request {
        const Timing* to_profile = nullptr;
        std::optional<KernelProfile> to_edit;
    };

    Request draw(Engine& engine);
    /// The median of the latest frames.
    [[nodiscard]] static float frame_ms(const Engine& engine);

private:
    struct Row {
        const Timing* timing;
        float ms;
    };
    struct Group {
        std::size_t kind;
        std::vector<Row> rows;
        float ms;
    };

    void read(const Engine& engine, bool keeps_order);
    void draw_cells(float ms, std::size_t kind, const ImVec4& color) const;
    void draw_row(const Row& row, std::size_t kind);
    void draw_details(Engine& engine, const Timing& timing, Request& request);

    RefreshTimer refresh_{250};
    std::vector<Group> groups_;
    float frame_ms_ = 0, whole_ms_ = 0;  ///< The second is what the bars are shares of.
    const Timing* chosen_ = nullptr;
    std::optional<KernelProfile> profile_;  ///< The chosen kernel's.
    std::array<bool, 8> open_groups_{true};
    bool tried_ceilings_ = false;
};

}  // namespace heddle::overlay
