#pragma once

#include <heddle/detail/embedded.h>
#include <heddle/error.h>
#include <heddle/live.h>
#include <heddle/profile.h>
#include <heddle/tunables.h>

#include "compute/device.h"
#include "compute/kernel_variant.h"
#include "compute/live/builder.h"
#include "core/workspace.h"

namespace heddle::compute {

/// Accepts or refuses each new build of a one-file scene, whose kernels' parameters may change between builds.
class BuildListener : core::NonCopyable {
public:
    virtual ~BuildListener() = default;
    /// Returns the build's errors. If there are none, the listener has accepted it, and it is about to run.
    virtual std::vector<Diagnostic> adopt(const Module& module) = 0;
    /// The kernels that it launches from the last build that it accepted.
    [[nodiscard]] virtual std::vector<std::string> kernel_names() const = 0;
};

/// By each tunable's name in the source.
using TunableValues = std::map<std::string, TunableValue>;
/// A tunable that is not among `values` gets its initial value.
void set_tunables(Module& module, const TunableValues& values);

/// One text of a kernel file, built and loaded.
struct LoadedBuild {
    [[nodiscard]] bool is_guarded() const { return module && module->manifest.is_guarded; }
    [[nodiscard]] bool is_simulated() const { return module && module->manifest.is_simulated; }

    std::unique_ptr<Module> module;
    source::SourceSet sources = {};
    std::string job = {};                ///< A hash of the texts that were known before the build.
    std::string hash = {};               ///< A hash of all that the build read. It keys stored tuning and faults.
    std::optional<BuildMode> mode = {};  ///< None for the embedded build.
    bool writes_to_log = false;
    int version = 0;  ///< Its number in the file's history.

    // A checked build is followed by others of the same text. See FullBuilds.
    std::optional<BuildJob> request = {};
    bool is_quick = false;
    bool awaits_unguarded = false;
    std::unique_ptr<Module> unguarded = {};

    // How it has fared.
    bool has_findings = false;
    bool was_retuned = false;  ///< One of its tunables has changed since it first ran.
};

/// One .cu file within one engine: its sources, the build that is running, and the state of its hot reload.
struct KernelFile : core::NonCopyable {
    /// Makes `built` the running build, and declares its tunables. Returns the one that it replaces.
    LoadedBuild install(LoadedBuild built, Tunables& tunables);
    /// Sends the module any tunables that have changed. Returns whether it had other values for them.
    bool send_tunables(const Tunables& tunables);
    /// Gives another build of the same text the values that the running one has.
    void copy_tunables(Module& other) const { set_tunables(other, tunable_values()); }
    [[nodiscard]] TunableValues tunable_values() const;
    void retire_tunables(Tunables& tunables);
    /// Brings back those of the running build that the program has retired.
    void revive_tunables(Tunables& tunables) const;
    /// A job in which `texts` take the place of the files on disk.
    [[nodiscard]] BuildJob job_for(const source::SourceSet& texts, BuildMode mode) const;
    /// The error to throw when it has no build that runs.
    [[nodiscard]] Error load_error() const;
    /// Finds one of the running module's tunables by its name in the source. It must exist.
    [[nodiscard]] const Tunable& tunable(const std::string& own_name) const;

    // Where it comes from.
    std::string name;  ///< The prefix of its tunables' names.
    os::Path path;
    std::vector<os::Path> include_folders;
    std::vector<std::string> defines;
    std::vector<std::string> instances;  ///< Template kernels that the host has asked for.
    /// Files that its text may not name outright: those of the embedded build, and those that a macro has named.
    std::vector<os::Path> other_files;
    KernelOptions options;  ///< What the host added to the folders and defines.
    const detail::EmbeddedKernels* embedded = nullptr;
    source::SourceSet embedded_sources;
    std::string embedded_hash;  ///< The embedded build's job hash. Empty if the options rule that build out.
    ModuleImage embedded_image;
    std::string embedded_binary;  ///< The code of `embedded_image`, if the program had none for the GPU.
    BuildListener* listener = nullptr;
    bool is_engines = false;  ///< One of cuda/kernels.
    bool closed = false;

    LoadedBuild running;
    LoadedBuild last_good;  ///< The last one before it that the guards found no fault with, if any.
    bool last_edit_was_bad = false;
    unsigned installs = 0;  ///< Counts the changes of `running.module`.
    /// Why a scene's steps were stopped. While this is set they are held, as a kernel would be.
    std::optional<Diagnostic> steps_stopped;

    // See EditHistory.
    std::vector<Version> versions;
    std::uint64_t edit_frame = 0;
    std::map<std::string, Work> last_good_work;   ///< By kernel: the largest launch that `last_good` was given.
    std::shared_ptr<Builder::Task> guarded_task;  ///< Builds `last_good` again, if it has no guards.
    std::unique_ptr<Module> guarded_last_good;

    // The hot reload in progress.
    LiveUnit unit;
    core::Workspace::Reads reads;
    std::shared_ptr<Builder::Task> task;
    std::string task_job;
    core::Clock::time_point task_start;
    bool is_retry = false;  ///< The task's text may run even if it has faulted before.
    HeaderWatch libraries;
    std::shared_ptr<Builder::Task> full_task, unguarded_task;  ///< For the running text.

private:
    struct Link {
        const Tunable* tunable;
        std::optional<TunableValue> sent;
    };
    std::vector<Link> links_;
    std::uint64_t revision_sent_ = 0;
};

}  // namespace heddle::compute
