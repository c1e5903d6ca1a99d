#include "compute/cpu/cpu_device.h"

#include <fmt/core.h>
#include <heddle/error.h>
#include <omp.h>

#include <cstring>

#include "compute/cpu/guards/launch.h"
#include "compute/cpu/simulated_module.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

class CpuMarker final : public Marker {
public:
    void record() override { time_ = core::Clock::now(); }
    [[nodiscard]] bool reached() const override { return true; }
    void wait() const override {}
    [[nodiscard]] float ms_since(const Marker& earlier) const override {
        return core::elapsed_ms(static_cast<const CpuMarker&>(earlier).time_, time_);
    }

    [[nodiscard]] core::Clock::time_point when() const override { return time_; }

private:
    core::Clock::time_point time_;
};

/// Calls `work(offset, size)` on all cores if the range is large. The shares match those of `items`, so each page is
/// first touched by the core that will use it.
template <class Work>
void parallel_for_bytes(std::size_t size_bytes, const Work& work) {
#pragma omp parallel if (size_bytes > (1U << 20U))
    {
        const auto threads = static_cast<std::size_t>(omp_get_num_threads()),
                   thread = static_cast<std::size_t>(omp_get_thread_num());
        const std::size_t first = size_bytes * thread / threads;
        work(first, size_bytes * (thread + 1) / threads - first);
    }
}

class CpuTexture final : public Texture {
public:
    CpuTexture(Device& device, const simulator::Texture& described, const std::string& what)
        : Texture(device.textures, described), device_(device), memory_(device.allocate(size_bytes(), what)) {
        description.texels = {static_cast<std::byte*>(memory_.get().address), size_bytes()};
        // As on a GPU, a handle is a small number.
        for (description.handle = 1; std::ranges::count(sampled_, description.handle, &simulator::Texture::handle) > 0;)
            ++description.handle;
        sampled_.push_back(description);
    }
    ~CpuTexture() override {
        std::erase_if(sampled_, [&](const simulator::Texture& each) { return each.handle == description.handle; });
    }

    void write(const void* texels) override { device_.copy(memory_.get().address, texels, size_bytes()); }
    void read(void* texels) const override { device_.download(texels, memory_.get().address, size_bytes()); }

private:
    Device& device_;
    Device::Memory memory_;
    std::vector<simulator::Texture>& sampled_ = device_.guards.textures;
};

/// The CPU backend. Work runs synchronously on OpenMP's threads, so the stream is always finished.
class CpuDevice final : public Device {
public:
    [[nodiscard]] Backend backend() const override { return Backend::cpu; }
    [[nodiscard]] std::string name() const override { return describe_cpu(); }
    [[nodiscard]] std::size_t total_bytes() const override { return os::total_memory_bytes(); }
    [[nodiscard]] std::size_t free_bytes() const override { return os::available_memory_bytes(); }

    [[nodiscard]] std::size_t cache_bytes() const override { return os::cache_bytes(); }
    std::unique_ptr<CounterReader> open_counters() override {
        throw Error(Blame::system, "read hardware counters", "they are a GPU's, and kernels are running on the CPU");
    }

    [[nodiscard]] Stream stream() const override {
        throw Error(Blame::input, "get a CUDA stream", "kernels are running on the CPU",
                    "Make the engine with Backend::cuda, which says why if it cannot.");
    }
    [[nodiscard]] bool reaches(const void* address, std::size_t size_bytes) const override {
        return os::is_readable(address) && os::is_readable(static_cast<const char*>(address) + size_bytes - 1);
    }

    Memory allocate(std::size_t size_bytes, const std::string& what) override {
        require_memory(static_cast<double>(size_bytes), free_bytes(), what, "this machine");
        memory_tracker.expect(what);
        void* pages = os::allocate_pages(size_bytes);
        if (pages == nullptr)
            throw Error(Blame::input, "make room for " + what, "the system refused the memory",
                        "Ask for a smaller count.");
        clear(pages, size_bytes);  // Commits the pages, so that the next check of free memory counts them.
        memory_tracker.add(profile::MemoryTracker::key_of(pages), what, MemoryUse::Place::host, size_bytes);
        memory_.allocations[cpu_guards::address_of(pages)] = size_bytes;
        return {*this, {pages, size_bytes}, [](Device& device, Block block) {
                    device.memory_tracker.remove(profile::MemoryTracker::key_of(block.address));
                    static_cast<CpuDevice&>(device).memory_.allocations.erase(cpu_guards::address_of(block.address));
                    os::free_pages(block.address, block.size_bytes);
                }};
    }
    Memory allocate_staging(std::size_t size_bytes) override { return allocate(size_bytes, "staging memory"); }

    std::unique_ptr<Texture> make_texture(const simulator::Texture& description, unsigned /*rank*/,
                                          const std::string& what) override {
        return std::make_unique<CpuTexture>(*this, description, what);
    }

    void upload(void* target, const void* source, std::size_t size_bytes) override { copy(target, source, size_bytes); }
    void download_later(void* staging, const void* source, std::size_t size_bytes) override {
        copy(staging, source, size_bytes);
    }
    void read_aside(void* target, const void* source, std::size_t size_bytes) override {
        std::memcpy(target, source, size_bytes);
    }
    void copy(void* target, const void* source, std::size_t size_bytes) override {
        parallel_for_bytes(size_bytes, [&](std::size_t at, std::size_t size) {
            std::memcpy(static_cast<char*>(target) + at, static_cast<const char*>(source) + at, size);
        });
    }
    void fill(void* target, unsigned char byte, std::size_t size_bytes) override {
        parallel_for_bytes(size_bytes, [&](std::size_t at, std::size_t size) {
            std::memset(static_cast<char*>(target) + at, byte, size);
        });
    }
    // NOLINTNEXTLINE(readability-non-const-parameter): the builtin writes through it
    void store(unsigned* target, unsigned value) override { __atomic_store_n(target, value, __ATOMIC_RELAXED); }
    void finish() override {}
    bool has_faulted() override { return !fault_.empty(); }
    std::optional<std::string> take_fault() override {
        return fault_.empty() ? std::nullopt : std::optional(std::exchange(fault_, {}));
    }

    [[nodiscard]] std::function<std::unique_ptr<Compiler>()> compiler_maker() const override {
        return make_host_compiler;
    }

    std::unique_ptr<Marker> make_marker() override { return std::make_unique<CpuMarker>(); }
    std::unique_ptr<Module> load(const ModuleImage& image) override {
        if (image.manifest.is_simulated) {
            auto module = std::make_unique<SimulatedModule>(image, guards);
            module->decode_kernels();
            return module;
        }
        return has_cpu_guards && image.manifest.is_guarded ? load_guarded_module(image, memory_)
                                                           : load_cpu_module(image, fault_);
    }

private:
    std::string fault_;
    cpu_guards::DeviceMemory memory_{guards};
};

}  // namespace

std::unique_ptr<Device> open_cpu() {
    return std::make_unique<CpuDevice>();
}

BuildJob::Product cpu_product() {
    return os::environment("HEDDLE_CPU") == "simulator" ? BuildJob::Product::assembled_ptx
                                                        : BuildJob::Product::machine_code_or_ptx;
}

std::string describe_cpu() {
    constexpr std::array<const char*, detail::cpu_level_count> levels{"baseline SIMD", "AVX2", "AVX-512"};
    const int threads = omp_get_max_threads();
    return fmt::format("{} ({} thread{}, {})", os::cpu_name(), threads, threads == 1 ? "" : "s", levels[cpu_level()]);
}

}  // namespace heddle::compute
