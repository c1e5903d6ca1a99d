// Live editing (hot reload) of kernels and shaders. The overlay's editor is built on this, and another editor can be.
#pragma once

#include <heddle/export.h>
#include <heddle/options.h>

#include <cstdint>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

namespace detail {
class EngineState;
}

struct Diagnostic {
    std::filesystem::path file;
    int line = 0;  ///< From 1; 0 if it is about the whole file.
    bool is_error = true;
    std::string message;
};

/// A unit of compilation: a kernel file or shader, with the files that it includes.
struct LiveUnit {
    enum class State {
        built_in,  ///< The build inside the program is running.
        building,
        live,    ///< A build of the current text is running.
        failed,  ///< The current text did not build, was refused or was stopped. Any last good build is running.
    };
    struct KernelPlace {
        std::string name;
        std::filesystem::path file;
        int line;
    };

    std::vector<std::filesystem::path> files;  ///< Its own file first.
    std::vector<KernelPlace> kernels = {};
    State state = State::built_in;
    bool is_running = false;  ///< False until something has built.
    std::vector<Diagnostic> diagnostics = {};
    float build_ms = 0;  ///< What the last build took.
};

/// One text of a kernel file that has run, with what became of its kernels.
struct Version {
    /// How a kernel's output compares with that of the version before, on the same input.
    enum class Answer {
        unknown,
        not_run,  ///< It has not been launched since the edit, as one that sets the scene up is not.
        pending,
        same,
        changed,
    };
    struct Kernel {
        std::string name;                     ///< That of its Timing.
        std::optional<float> median_ms = {};  ///< Its real time in a frame, by `Timing::recent_ms`.
        Answer answer = Answer::unknown;
        std::string detail = {};  ///< What differs, or why that is not known.
    };

    int number = 1;
    std::map<std::filesystem::path, std::string> texts;
    std::vector<Kernel> kernels = {};
    int compared_with = 0;  ///< The last version before it that the guards found no fault with, or 0.
    bool is_running = false;
    bool has_findings = false;  ///< The guards found a fault in it, or stopped it.
};

/// A file that is open in an editor, with its unsaved text.
struct Document {
    std::filesystem::path path;
    std::string text;              ///< UTF-8 with "\n" line ends. Saving restores the file's CRLF and byte order mark.
    std::string saved_text;        ///< What the file held when `text` last matched it.
    bool changed_outside = false;  ///< Both the file on disk and `text` have changed since then.
    bool recovered = false;        ///< `text` is unsaved work from an earlier run, and has not been applied.
    std::uint64_t revision = 0;    ///< Grows when the engine, not the editor, replaces `text`.
};

struct ConsoleLine {
    std::string kernel;
    std::string text;
    bool is_problem = false;  ///< A guard's finding or a missed barrier, rather than printf.
};

/// Use it on the engine's thread, between frames, as from a Layer. References stay valid for the engine's life.
class HEDDLE_API Live {
public:
    explicit Live(detail::EngineState& engine) : engine_(engine) {}

    [[nodiscard]] std::vector<const LiveUnit*> units() const;

    /// Opens one of a unit's files. The document follows changes on disk as long as it has no unsaved edits.
    const Document& open(const std::filesystem::path& path);
    /// Records the editor's text, and keeps a draft in the user's folder until it is saved or reverted.
    void edit(const std::filesystem::path& path, std::string_view text);
    /// Builds the editor's text, even if it faulted before, and leaves the file alone.
    void apply(const std::filesystem::path& path);
    /// Whether the editor's text is the one that builds read.
    [[nodiscard]] bool is_applied(const std::filesystem::path& path) const;
    /// Writes the editor's text and builds it. If something else has changed the file, this returns false and sets
    /// `changed_outside` instead, unless told to overwrite.
    bool save(const std::filesystem::path& path, bool overwrite = false);
    /// Goes back to the file on disk. If the text was `recovered`, and earlier runs left another, that is offered next.
    void revert(const std::filesystem::path& path);

    /// Gives up the builds of edits that are under way. What was running goes on.
    void cancel_builds();

    /// The first text of a kernel file, and the last 99 others that have run, oldest first. Empty for a shader.
    [[nodiscard]] std::vector<Version> history(const LiveUnit& unit) const;
    /// While this is on, each kernel of a new version is replayed once beside the version before, for
    /// `Version::Answer`. That needs room for a copy of its buffers, and makes one frame longer.
    void set_compares_versions(bool compares);

    [[nodiscard]] BuildMode mode() const;
    /// Rebuilds the kernels that the new mode affects.
    void set_mode(BuildMode mode);

    /// See EngineOptions::deadline_seconds. Setting it lets any text whose launch was stopped run again.
    [[nodiscard]] float deadline_seconds() const;
    void set_deadline(float seconds);

    /// Puts back what the last edited file's kernels can write, as it was just before the edit first ran. After several
    /// edits in a row that the guards found fault with, it is before the first. It throws unless there are such copies.
    void restore_buffers();
    [[nodiscard]] bool can_restore_buffers() const;

    /// Looks for changed files now, waits for their builds and swaps them in. That includes the optimised builds, so
    /// later times are not provisional. Frames do this without waiting.
    void settle();

    /// The last thousand lines, oldest first.
    [[nodiscard]] const std::deque<ConsoleLine>& console() const;
    /// A problem that comes again is then reported again.
    void clear_console();

private:
    detail::EngineState& engine_;
};

/// Formats it, as in "fall.cu:12: error: expected a ';'".
HEDDLE_API std::string to_string(const Diagnostic& diagnostic);

}  // namespace heddle
