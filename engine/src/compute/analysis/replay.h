// Kernel replay: runs one launch many times on copies of its buffers, to check, tune or count it without side effects.
// It happens just before the real launch, so the real buffers are the snapshot that each run starts from.
#pragma once

#include <set>

#include "compute/analysis/capture.h"
#include "compute/live/fault_guard.h"

namespace heddle::compute {

class Replay : core::NonCopyable {
public:
    /// The buffers are on `origin`. `module` runs on `device`, which is the same one or the CPU. `guard` may be null.
    /// The module writes to a private log during the replay, and to `console_log` again afterwards.
    Replay(const Capture& captured, Device& origin, Device& device, Module& module, detail::KernelLog* console_log,
           FaultGuard* guard);
    ~Replay();

    /// Resets the copies from the real buffers. Those whose indices are in `zeroed` are cleared instead.
    void restore(std::span<const std::size_t> zeroed = {});
    /// Runs the variant once. If `around` is given, it gets the launch to call, so that it can measure it.
    void run(const KernelVariant& variant, unsigned block,
             const std::function<void(const std::function<void()>&)>& around = {});
    /// Runs it, and describes any fault, finding, failed assertion or overrun. The result is usually empty.
    std::string run_checked(const KernelVariant& variant, unsigned block);

    /// Call it before running a variant's unguarded build. Throws unless the guarded one passes with that block size.
    void clear_for_measuring(const KernelVariant& variant, unsigned block);

    /// The capture's buffers, at the addresses at which the runs find them.
    [[nodiscard]] std::vector<MappedBuffer> moved_buffers() const;
    /// False for a variable that this build of the file does not have.
    [[nodiscard]] bool has(std::size_t buffer) const { return addresses_[buffer] != nullptr; }
    [[nodiscard]] std::string read(std::size_t buffer) const;
    [[nodiscard]] std::string read_input(std::size_t buffer) const;
    /// The kernel's COMPARE, evaluated on the copies as they are. Each rule's pointer is moved to the real buffer.
    std::vector<detail::Rule> rules();

    const Capture& capture;

private:
    struct alignas(16) Chunk {
        char bytes[16];
    };

    void add_copy(std::size_t buffer);
    void restore_variables(const Module& module);
    [[nodiscard]] std::array<char*, 2> redzones_of(std::size_t buffer) const;
    void fill_redzones(std::size_t buffer);
    void copy_input(std::size_t buffer, void* target);
    std::string find_overrun();
    std::string read_log(const KernelVariant& variant);
    [[nodiscard]] detail::KernelLog* log() const { return static_cast<detail::KernelLog*>(log_.get().address); }

    Device &origin_, &device_;
    Module& module_;
    detail::KernelLog* console_log_;
    FaultGuard* guard_;
    unsigned runs_ = 0;
    std::vector<MemoryRange> real_ranges_;  ///< What the device's guards allowed before.
    std::set<std::pair<const Function*, unsigned>> cleared_;
    /// Of read-only buffers too, since const can be cast away. A variable cannot move, so its copy keeps the input.
    std::vector<Device::Memory> copies_;
    std::vector<char*> addresses_;  ///< Where the runs find each.
    Device::Memory log_;
    std::vector<std::vector<Chunk>> argument_bytes_;
    std::vector<const void*> arguments_;
};

}  // namespace heddle::compute
