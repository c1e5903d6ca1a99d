#pragma once

#include <thread>

#include "compute/kernels.h"
#include "core/bindings.h"
#include "interop/buffer_manager.h"
#include "platform/gl_context.h"

namespace heddle::frame {

/// What the rest of an engine runs on: the log, the tunables, the compute device, the GL context, buffers and kernels.
/// Members are in order of dependence.
class Services : core::NonCopyable {
public:
    explicit Services(const EngineOptions& engine_options);

    void require_thread() const;
    /// Makes this engine's device and GL context current. Throws on the wrong thread.
    void enter();
    /// `enter`, for what cannot be done while buffers are mapped.
    void enter_between_frames(const std::string& attempt);
    /// Hold the result while using GL for more than buffers. It is empty unless the context is a host program's.
    [[nodiscard]] std::optional<gl::StateGuard> guard_gl_state() const;
    /// Charges what is allocated while the result lives to `name`.
    [[nodiscard]] profile::MemoryTracker::Owner own(std::string name) const {
        return {device->memory_tracker, std::move(name)};
    }
    /// Call it between kernels and GL. An unguarded live kernel may fault, and a GL call behind it would never return.
    void await_live_kernels();
    /// Between frames: puts back the buffers as they were before the last edit first ran.
    void restore_checkpoint();

    /// Runs `work`. If the device throws because a live kernel faulted, the error names that kernel instead.
    template <class Work>
    decltype(auto) blaming_faults(const Work& work) {
        try {
            return work();
        } catch (const Error& error) {
            if (error.blame() != Blame::system) throw;
            // On the CPU, what the kernel printed before its fault can still be read.
            if (info.backend == Backend::cpu) {
                kernels->console.end_frame();
                kernels->console.collect();
            }
            kernels->faults.blame_any_fault();
            throw;
        }
    }

    EngineOptions options;
    core::Log log;
    SystemInfo info;
    Tunables tunables;
    core::Bindings bindings{tunables};
    profile::Profiler profiler;
    core::Workspace workspace;
    std::unique_ptr<compute::Device> device;
    std::optional<platform::GlContext> context;  ///< None for Display::none.
    std::optional<interop::BufferManager> buffers;
    std::optional<compute::Kernels> kernels;

private:
    std::thread::id thread_ = std::this_thread::get_id();
};

}  // namespace heddle::frame
