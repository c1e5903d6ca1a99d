#pragma once

#include <deque>

#include "widgets.h"

namespace heddle::overlay {

/// Shows the progress of builds, studies and the program's own tasks, with a button that cancels them. A study holds
/// up its frame, so studies are asked for one kernel at a time, with frames in between.
class LongWork {
public:
    /// With no name, it is for every kernel.
    void study(Engine& engine, Study study, const std::string& kernel);
    /// A task of the program's, for the next `draw`. Returns whether the user has cancelled it.
    bool show_task(const std::string& label, float progress);

    /// Call it in every ImGui frame.
    void update(Engine& engine);
    /// Takes that width of the line. Returns false, and draws nothing, if there is no work.
    bool draw(Engine& engine, float width);

private:
    struct Queued {
        Study study;
        std::string kernel;
        std::optional<std::uint64_t> frame = {};  ///< When it was asked for.
        bool is_shown = false;
    };

    std::deque<Queued> studies_;
    std::size_t studies_done_ = 0;
    std::optional<std::pair<std::string, float>> task_;
    bool is_task_cancelled_ = false;
    const LiveUnit* building_ = nullptr;
    double build_start_ = 0;
};

}  // namespace heddle::overlay
