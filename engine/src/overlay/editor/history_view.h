#pragma once

#include "../widgets.h"

namespace heddle::overlay {

/// The versions of a kernel file that have run, each with its time and whether its answer changed.
class HistoryView {
public:
    /// Returns whether another version has started to run.
    bool refresh(Engine& engine, const LiveUnit& unit);
    /// One line on the running version, against the one before. Returns false if there is only one.
    bool draw_summary() const;
    /// Returns the version that the user wants back, if any.
    const Version* draw();
    [[nodiscard]] std::size_t size() const { return versions_.size(); }

    std::string kernel;  ///< Whose times are shown. With none, they are the sum over the file's kernels.

private:
    [[nodiscard]] std::optional<float> time_of(const Version& version) const;
    [[nodiscard]] const Version* before(const Version& version) const;
    [[nodiscard]] std::string speed_of(const Version& version) const;
    void draw_answer(const Version& version) const;
    void draw_choice();

    RefreshTimer refresh_{200};
    const LiveUnit* unit_ = nullptr;
    LiveUnit::State state_ = LiveUnit::State::built_in;
    std::vector<Version> versions_;
    int running_ = 0;
};

}  // namespace heddle::overlay
