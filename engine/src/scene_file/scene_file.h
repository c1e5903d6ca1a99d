#pragma once

#include <heddle/scene.h>

#include "scene_file/loads.h"
#include "scene_file/steps.h"

namespace heddle::scene_file {

/// Runs a one-file scene: makes the buffers that a .cu file declares, launches its kernels and lists what it draws.
/// After a hot reload, each buffer whose declaration is the same keeps its contents. The scene restarts only if a
/// buffer is new, or what starts it has changed.
class SceneFile final : public compute::BuildListener {
public:
    /// What a new build may change in the engine.
    struct Stage {
        Camera& camera;
        Lighting& lighting;
        bool& restart_wanted;
        core::Bindings& bindings;
        const Tunables& tunables;
    };

    SceneFile(interop::BufferManager& manager, compute::Kernels& kernels, Stage stage, const os::Path& path,
              const KernelOptions& options, bool waits_for_build);
    ~SceneFile() override;

    std::vector<Diagnostic> adopt(const compute::Module& module) override;
    [[nodiscard]] std::vector<std::string> kernel_names() const override;

    /// Between frames: restarts if a loaded file has changed, and keeps the fields' tunables in step.
    void follow(bool at_once);
    /// Within a phase: launches the kernels. Frame 0 first clears and loads the buffers, and runs what starts the
    /// scene. Only the time, the step, the frame, the seed, the mouse and the camera of `inputs` are read.
    void run(const detail::StepContext& inputs);
    /// Gives one of its buffers a file in place of any LOAD. Returns false if the buffer is not one of its.
    bool load(const interop::Storage& buffer, const os::Path& path);

    [[nodiscard]] const compute::KernelFile& file() const { return *file_; }
    [[nodiscard]] const Buffers& buffers() const { return buffers_; }
    [[nodiscard]] const Shown& shown() const { return shown_; }
    [[nodiscard]] std::vector<os::Path> data_files() const;

private:
    using Loads = std::map<std::string, std::shared_ptr<Load>>;

    [[nodiscard]] Buffers make_buffers(const ScenePlan& plan) const;
    [[nodiscard]] std::shared_ptr<Load> make_load(const Item& buffer, const Buffers& buffers, const os::Path& path,
                                                  bool is_programs) const;
    void set_stage(const ScenePlan& plan);
    /// These return false if steps were stopped.
    bool follow_build(const detail::StepContext& inputs);
    bool start(const detail::StepContext& inputs);
    bool launch(const PlannedLaunch& launch, const detail::StepContext& inputs);
    const void* constant(const Binding& binding, const compute::KernelState& kernel);

    interop::BufferManager& manager_;
    compute::Kernels& kernels_;
    Stage stage_;
    ScenePlan plan_;
    Buffers buffers_;
    Resources resources_;
    Loads loads_;
    Shown shown_;
    compute::KernelFile* file_ = nullptr;
    std::optional<Steps> steps_;
    std::map<std::string, std::vector<uint4>> constants_;  ///< Their bytes, by the companions that evaluated them.
    std::set<std::string> started_;                        ///< The kernels that AT_START launched.
    unsigned installs_ = 0;
    bool owes_start_ = false;  ///< The last start was cut short.
    core::Clock::time_point last_look_;
};

}  // namespace heddle::scene_file
