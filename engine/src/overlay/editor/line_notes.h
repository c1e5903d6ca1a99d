// Puts the simulator's findings beside the lines of the file that is being edited.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "../profiler/explanations.h"

namespace heddle::overlay {

struct LineNote {
    enum class Level { fact, warning, error };

    Level level = Level::fact;
    std::string label;        ///< Beside the line.
    std::string detail = {};  ///< Under the text, while the cursor is on the line.
    float share = 0;          ///< Of its kernel's time.
    std::optional<WarpRequest> example = {};
};

class LineNotes {
public:
    /// By line. It also has the kernels of `unit` explained.
    const std::map<int, LineNote>& of(Engine& engine, const LiveUnit& unit, const std::filesystem::path& file);

private:
    void add(const Explanation& explanation);
    void add(const Examination& examination);

    RefreshTimer refresh_{200};
    std::filesystem::path file_;
    std::map<int, LineNote> notes_;
};

/// The room that `draw_note` needs.
float note_height(const LineNote& note);
void draw_note(const LineNote& note);

}  // namespace heddle::overlay
