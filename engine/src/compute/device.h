#pragma once

#include <heddle/detail/cpu_abi.h>
#include <heddle/system_info.h>

#include <optional>
#include <span>

#include "compute/compiler.h"
#include "compute/guard_context.h"
#include "compute/module.h"
#include "compute/texture.h"
#include "profile/memory_tracker.h"
#include "profile/profiler.h"

namespace heddle::compute {

/// A point in a device's stream of work, for timing and synchronisation. On a GPU it is a CUDA event.
class Marker : core::NonCopyable {
public:
    virtual ~Marker() = default;
    virtual void record() = 0;
    [[nodiscard]] virtual bool reached() const = 0;
    virtual void wait() const = 0;
    /// Both markers come from one device and have been reached.
    [[nodiscard]] virtual float ms_since(const Marker& earlier) const = 0;
    /// When it was reached, by the host's clock. That must be within seconds of a call of `Device::align_clock`.
    [[nodiscard]] virtual core::Clock::time_point when() const = 0;
};

/// Reads a GPU's hardware counters.
class CounterReader : core::NonCopyable {
public:
    virtual ~CounterReader() = default;
    /// The counters need several passes. Each calls `prepare` and then `launch`, which must launch one kernel.
    virtual Counters read(const std::function<void()>& prepare, const std::function<void()>& launch) = 0;
};

/// CUDA-OpenGL interop: registers the current GL context's buffers with CUDA, and maps them for kernels.
class GlBridge : core::NonCopyable {
public:
    using Registration = core::Handle<GlBridge, void*>;

    virtual ~GlBridge() = default;
    /// Why the current context cannot share with this device, if it cannot.
    [[nodiscard]] virtual std::optional<std::string> obstacle() const = 0;
    /// If the device can, allocates memory that GL can import. Returns a descriptor that the caller owns, and the size.
    virtual std::optional<std::pair<int, std::size_t>> export_memory(std::size_t size_bytes) = 0;
    virtual Registration add(unsigned gl_buffer, const std::string& name) = 0;
    virtual void map(std::span<void*> registrations) = 0;
    virtual void* address(void* registration, std::size_t size_bytes) = 0;
    virtual void unmap(std::span<void*> registrations) = 0;
};

/// A module's compiled code for one kind of device, ready to load.
struct ModuleImage {
    std::string_view gpu;  ///< A fatbin or cubin.
    const detail::CpuModule* cpu = nullptr;
    os::Path file = {};  ///< A shared object, if `cpu` is null.
    source::Manifest manifest = {};
};

/// The interface of a backend: memory and one in-order stream of work, on a GPU or on the CPU's cores.
class Device : core::NonCopyable {
public:
    struct Block {
        void* address = nullptr;
        std::size_t size_bytes = 0;
        bool operator==(const Block&) const = default;
    };
    using Memory = core::Handle<Device, Block>;

    virtual ~Device() = default;

    [[nodiscard]] virtual Backend backend() const = 0;
    [[nodiscard]] virtual std::string name() const = 0;
    /// The compute capability, as in 86. Zero for the CPU.
    [[nodiscard]] virtual int architecture() const { return 0; }
    [[nodiscard]] virtual std::size_t total_bytes() const = 0;
    [[nodiscard]] virtual std::size_t free_bytes() const = 0;
    /// The size of the last-level cache.
    [[nodiscard]] virtual std::size_t cache_bytes() const = 0;
    [[nodiscard]] virtual profile::RangeHooks range_hooks() const { return {}; }
    /// Throws, with the remedy, if there are none or they cannot be read.
    virtual std::unique_ptr<CounterReader> open_counters() = 0;
    /// Relates the device's clock to the host's, which waits for the device.
    virtual void align_clock() {}
    /// Null on the CPU.
    virtual GlBridge* gl_bridge() { return nullptr; }
    /// Makes this the calling thread's device.
    virtual void activate() {}

    /// Throws on the CPU.
    [[nodiscard]] virtual Stream stream() const = 0;
    /// Whether kernels can read that memory, which may be the program's own.
    [[nodiscard]] virtual bool reaches(const void* address, std::size_t size_bytes) const = 0;
    /// The program's own allocation that `address` is in, if the device can tell.
    [[nodiscard]] virtual std::optional<MemoryRange> allocation_of(const void* /*address*/) const {
        return std::nullopt;
    }
    /// The longest deadline that a display's watchdog leaves room for, if there is one.
    [[nodiscard]] virtual std::optional<float> max_deadline_seconds() const { return std::nullopt; }

    /// Allocates zeroed memory. `size_bytes` must not be zero, and `what` names the memory in errors.
    virtual Memory allocate(std::size_t size_bytes, const std::string& what) = 0;
    /// Allocates host memory that `download_later` can fill. On a GPU it is page-locked.
    virtual Memory allocate_staging(std::size_t size_bytes) = 0;

    /// Its texels start as zeros. `rank` is how many of the description's sizes count.
    virtual std::unique_ptr<Texture> make_texture(const simulator::Texture& description, unsigned rank,
                                                  const std::string& what) = 0;

    /// `source` may be reused at once.
    virtual void upload(void* target, const void* source, std::size_t size_bytes) = 0;
    virtual void download_later(void* staging, const void* source, std::size_t size_bytes) = 0;
    /// Downloads at once, outside the stream's order. Any thread that has called `activate` may call it.
    virtual void read_aside(void* target, const void* source, std::size_t size_bytes) = 0;
    virtual void copy(void* target, const void* source, std::size_t size_bytes) = 0;
    virtual void fill(void* target, unsigned char byte, std::size_t size_bytes) = 0;
    void clear(void* target, std::size_t size_bytes) { fill(target, 0, size_bytes); }
    /// `target` is on the device, or from `allocate_staging`.
    virtual void store(unsigned* target, unsigned value) = 0;
    virtual void finish() = 0;
    virtual void finish_every_stream() { finish(); }
    /// After an error: whether a kernel's fault was the cause.
    virtual bool has_faulted() = 0;
    /// After an error: what a kernel did, if one has faulted. A GPU is of no further use then.
    virtual std::optional<std::string> take_fault() = 0;

    void download(void* target, const void* source, std::size_t size_bytes) {
        download_later(target, source, size_bytes);
        finish();
    }

    /// The result may be called on any thread.
    [[nodiscard]] virtual std::function<std::unique_ptr<Compiler>()> compiler_maker() const = 0;
    virtual std::unique_ptr<Marker> make_marker() = 0;
    virtual std::unique_ptr<Module> load(const ModuleImage& image) = 0;

    profile::MemoryTracker memory_tracker;
    GuardContext guards;
    std::vector<const Texture*> textures;
};

/// Throws an input error if `needed_bytes` would leave too little of `free_bytes` for the display and other programs.
void require_memory(double needed_bytes, std::size_t free_bytes, const std::string& what, const std::string& where);

/// Opens the device that `options` ask for, and fills in what `info` says about it and about CUDA.
std::unique_ptr<Device> open_device(const EngineOptions& options, SystemInfo& info);
/// Throws, with the remedy, if CUDA cannot be used. Sets `info.cuda_driver` if there is a driver.
std::unique_ptr<Device> open_cuda(const EngineOptions& options, SystemInfo& info);
/// As in "13.0". Empty if Heddle was built without CUDA.
std::string cuda_toolkit_version();

}  // namespace heddle::compute
