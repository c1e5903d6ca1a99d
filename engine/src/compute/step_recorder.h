#pragma once

#include <heddle/detail/step_record.h>

#include "compute/cpu/simulated_module.h"
#include "compute/kernels.h"

namespace heddle::compute {

/// Runs a scene's steps on the host, which gives a list of commands for the device. A GPU's build has them as PTX, so
/// they run in the simulator: that needs no host compiler, and no wait for the GPU. The CPU's build runs them itself.
/// Either way they have the guards of a kernel, and may touch no memory but their own.
class StepRecorder : core::NonCopyable {
public:
    static constexpr std::size_t max_command_bytes = 64U << 20U;

    StepRecorder(Device& device, Kernels& kernels, KernelFile& file);
    ~StepRecorder();

    /// Runs the kernel of that name, which may change `slots`. Returns why it went wrong, if it did.
    std::optional<Diagnostic> record(const std::string& kernel, detail::StepContext inputs,
                                     std::vector<detail::StepSlot>& slots);
    /// Those of the last run.
    [[nodiscard]] std::span<const char> commands() const { return commands_; }

    /// Finds the running module's variable that steps know by that address, and returns its symbol and its address.
    /// The symbol is empty for an embedded CPU build, which lists none.
    [[nodiscard]] std::optional<std::pair<std::string, char*>> find_variable(const void* address) const;

private:
    /// The module that runs them, for the file's running build.
    Module& module();
    void run(Function& function, Module& runner, detail::StepContext* context);

    Device& device_;
    Kernels& kernels_;
    KernelFile& file_;
    unsigned installs_ = 0;
    GuardContext guards_;
    std::optional<SimulatedModule> simulated_;
    std::unique_ptr<detail::KernelLog> log_ = std::make_unique<detail::KernelLog>();
    char* memory_;
    std::span<const char> commands_;
};

}  // namespace heddle::compute
