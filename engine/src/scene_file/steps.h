#pragma once

#include <set>

#include "compute/step_recorder.h"
#include "scene/primitives.h"
#include "scene_file/resources.h"
#include "scene_file/shown.h"

namespace heddle::scene_file {

/// Runs a scene's AT_START and EVERY_FRAME blocks: has each recorded on the host, checks its commands, and carries them
/// out on the device. Launches go through the launcher like any other, so they are timed, guarded and studied.
class Steps : core::NonCopyable {
public:
    struct Scene {
        const ScenePlan& plan;
        const Buffers& buffers;
        const Resources& resources;
    };
    enum class Commands { all, only_symbols };

    Steps(interop::BufferManager& manager, compute::Kernels& kernels, compute::KernelFile& file, Scene scene);

    /// Within a phase: runs one block. If it goes wrong, this reports that, holds the file's steps and returns false.
    bool run(const std::string& block, const detail::StepContext& inputs, Commands commands = Commands::all);
    /// The kernels that the last run's commands launch.
    [[nodiscard]] std::set<std::string> launched() const;

    /// Before an edit takes over: reads the variables that steps have set.
    void keep_symbols();
    /// Within a phase, once another build runs: gives it those values, and the checkpoint the buffers.
    void follow_build();

private:
    using Array = scene::Primitives::Array;
    struct Operand : Array {
        const interop::Storage* buffer;
    };

    void fill_slots();
    /// Calls `visit` with each command's header.
    template <class Visit>
    void for_each_command(const Visit& visit) const;
    /// These throw if the command is not valid.
    void launch(const detail::LaunchStep& step);
    void move_bytes(const detail::DataStep& step);
    void copy_to_symbol(const detail::DataStep& step);
    void use_resource(const detail::DataStep& step);
    void run_primitive(const detail::DataStep& step);
    void follow_swaps();
    [[nodiscard]] Operand operand(detail::StepBytes bytes, bool has_whole_elements = true) const;
    void stop(const Diagnostic& reason);

    interop::BufferManager& manager_;
    compute::Kernels& kernels_;
    compute::KernelFile& file_;
    Scene scene_;
    compute::StepRecorder recorder_{manager_.device(), kernels_, file_};
    scene::Primitives primitives_{manager_, kernels_};
    std::vector<detail::StepSlot> slots_;
    std::vector<compute::KernelState*> states_;   ///< By place in the running manifest, once launched.
    std::map<std::string, std::string> symbols_;  ///< Those that steps have set, with any kept contents.
};

}  // namespace heddle::scene_file
