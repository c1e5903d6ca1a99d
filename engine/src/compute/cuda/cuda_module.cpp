#include <algorithm>
#include <map>
#include <utility>

#include "compute/cuda/cuda_device.h"
#include "compute/cuda/cuda_guards.h"

namespace heddle::compute {
namespace {

class CudaFunction final : public Function {
public:
    /// `guards` is null if the kernel has none.
    CudaFunction(CudaContext& cuda, CUfunction function, GuardedKernel* guards, const source::KernelEntry& entry,
                 std::vector<core::TypePtr> parameters)
        : Function(entry, std::move(parameters)),
          cuda_(cuda),
          function_(function),
          guards_(guards),
          local_bytes_(attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
          max_block_(attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
          max_shared_bytes_(
              static_cast<unsigned>(cuda.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)) -
              attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)) {
        // Blocks larger than 256 gain no occupancy, and leave more of the GPU idle as the last ones finish.
        int blocks = 0, block = 0;
        cuda.check(cuda.cuOccupancyMaxPotentialBlockSize(&blocks, &block, function, nullptr, 0, 256),
                   "choose a block size for", name());
        resident_threads_ = static_cast<unsigned>(blocks * block);
        // A kernel that reads threadIdx may count on its block's size, so it gets the same one on every device.
        default_block_ = facts().suits_any_shape() ? static_cast<unsigned>(block) : std::min(256U, max_block_);
    }

    [[nodiscard]] LaunchShape shape_for(unsigned count, unsigned block) const override {
        if (block == 0) block = default_block_;
        // `items` is a grid-stride loop, so the grid is capped. `count` may be far above the real one, on the GPU.
        const unsigned threads = facts().suits_any_shape() ? std::min(count, resident_threads_ * 64) : count;
        return {{(threads + block - 1) / block}, {block}};
    }

    [[nodiscard]] std::optional<Occupancy> occupancy(const LaunchShape& shape) const override {
        const auto device = [&](CUdevice_attribute which) { return static_cast<unsigned>(cuda_.attribute(which)); };
        const auto threads = static_cast<unsigned>(volume(shape.block));
        int resident = 0;
        cuda_.check(cuda_.cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident, function_, static_cast<int>(threads),
                                                                      shape.shared_bytes),
                    "find the occupancy of", name());
        const unsigned blocks = std::max(static_cast<unsigned>(resident), 1U), warps = (threads + 31) / 32;
        const unsigned max_warps = device(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 32;
        const std::uint64_t all_blocks = std::uint64_t{blocks} * device(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);

        Occupancy result{.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                         .shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + shape.shared_bytes,
                         .local_bytes = local_bytes_,
                         .theoretical = 1.0 * blocks * warps / max_warps,
                         .resident_threads = all_blocks * threads,
                         .waves = static_cast<double>(volume(shape.grid)) / static_cast<double>(all_blocks)};

        // The driver gives the number of blocks but not the reason. A warp takes its registers in units of 256, from
        // one of the multiprocessor's four quarters.
        const unsigned warp_registers = (std::max(result.registers, 1U) * 32 + 255) / 256 * 256;
        const unsigned warps_by_registers =
            device(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR) / 4 / warp_registers * 4;
        if (blocks >= max_warps / warps)
            result.limit = Occupancy::Limit::threads;
        else if (blocks >= device(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR))
            result.limit = Occupancy::Limit::blocks;
        else if (blocks >= warps_by_registers / warps)
            result.limit = Occupancy::Limit::registers;
        else
            result.limit = Occupancy::Limit::shared_memory;
        return result;
    }

    [[nodiscard]] unsigned max_block_threads() const override { return max_block_; }
    [[nodiscard]] unsigned max_shared_bytes() const override { return max_shared_bytes_; }

    void launch(const LaunchShape& shape, void** arguments) override {
        if (shape.shared_bytes > allowed_shared_bytes_) {
            cuda_.check(cuda_.cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                 static_cast<int>(shape.shared_bytes)),
                        "reserve that much shared memory for", name());
            allowed_shared_bytes_ = shape.shared_bytes;
        }
        if (guards_ != nullptr) arguments = guards_->prepare(arguments, local_bytes_);
        if (facts().syncs_grid) return launch_together(shape, arguments);
        cuda_.check(
            cuda_.cuLaunchKernel(function_, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x, shape.block.y,
                                 shape.block.z, shape.shared_bytes, cuda_.stream.get(), arguments, nullptr),
            "launch", name());
    }

    std::string take_problem() override { return std::exchange(problem_, {}); }

    void resume() override {
        if (guards_ != nullptr) guards_->resume();
    }

private:
    void launch_together(const LaunchShape& shape, void** arguments) {
        const std::uint64_t max_blocks = occupancy(shape)->resident_threads / volume(shape.block);
        if (volume(shape.grid) > max_blocks) {
            problem_ =
                "it was not launched: it syncs its grid, so its blocks must all run at once, and this GPU holds " +
                std::to_string(max_blocks) + ". Launch fewer blocks, with a grid-stride loop";
            return;
        }
        cuda_.check(cuda_.cuLaunchCooperativeKernel(function_, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                                                    shape.block.y, shape.block.z, shape.shared_bytes,
                                                    cuda_.stream.get(), arguments),
                    "launch", name());
    }

    [[nodiscard]] unsigned attribute(CUfunction_attribute which) const {
        int value = 0;
        cuda_.check(cuda_.cuFuncGetAttribute(&value, which, function_), "inspect", name());
        return static_cast<unsigned>(value);
    }

    CudaContext& cuda_;
    CUfunction function_;
    GuardedKernel* guards_;
    unsigned local_bytes_;
    unsigned max_block_;
    unsigned max_shared_bytes_;
    unsigned allowed_shared_bytes_ = 0;
    unsigned default_block_ = 0;
    unsigned resident_threads_ = 0;
    std::string problem_;
};

class CudaModule final : public Module {
public:
    CudaModule(CudaContext& cuda, CudaGuards& guards, const ModuleImage& image)
        : Module(image.manifest), cuda_(cuda), guards_(guards) {
        guards.settle();
        CUmodule module = nullptr;
        cuda.check(cuda.cuModuleLoadData(&module, image.gpu.data()), "load", manifest.files[0]);
        module_ = {cuda, module, [](CudaContext& c, CUmodule m) { c.cuModuleUnload(m); }};
        read_tables(read_table<unsigned long long>("heddle_types").data(),
                    read_table<detail::TunableInfo>("heddle_tunables").data(),
                    read_table<detail::SceneItem>("heddle_items").data(),
                    [&](std::size_t index, std::vector<core::TypePtr> parameters) {
                        return make_function(manifest.kernels[index], std::move(parameters));
                    });
        for (const source::TunableEntry& tunable : manifest.tunables)
            variables_.push_back(find_global(tunable.symbol).first);
    }

    ~CudaModule() override { guards_.wait(); }

    void set_tunable(std::size_t index, const TunableBytes& value) override {
        cuda_.check(cuda_.cuMemcpyHtoDAsync(variables_[index], value.bytes.data(), value.size, cuda_.stream.get()),
                    "set", tunables[index].name);
    }

    void set_log(detail::KernelLog* address) override {
        const CUdeviceptr value = to_device(address);
        cuda_.check(cuda_.cuMemcpyHtoDAsync(find_global("heddle_log").first, &value, sizeof(value), cuda_.stream.get()),
                    "connect the kernels' log");
    }

    [[nodiscard]] std::map<std::string, MemoryRange> variables() const override {
        std::map<std::string, MemoryRange> all;
        for (const std::string& symbol : manifest.gpu_variables) {
            CUdeviceptr start = 0;
            std::size_t size_bytes = 0;
            // The assembler may have dropped one that no kernel uses.
            if (cuda_.cuModuleGetGlobal(&start, &size_bytes, module_.get(), symbol.c_str()) == CUDA_SUCCESS)
                all[symbol] = {start, size_bytes};
        }
        return all;
    }

private:
    /// Its address and its size in bytes.
    [[nodiscard]] std::pair<CUdeviceptr, std::size_t> find_global(const std::string& symbol) const {
        std::pair<CUdeviceptr, std::size_t> found;
        cuda_.check(cuda_.cuModuleGetGlobal(&found.first, &found.second, module_.get(), symbol.c_str()),
                    "find the variable", symbol);
        return found;
    }

    template <class Entry>
    [[nodiscard]] std::vector<Entry> read_table(const std::string& symbol) const {
        const auto [address, size_bytes] = find_global(symbol);
        std::vector<Entry> table(size_bytes / sizeof(Entry));
        cuda_.check(cuda_.cuMemcpyDtoHAsync(table.data(), address, size_bytes, cuda_.stream.get()), "read", symbol);
        cuda_.check(cuda_.cuStreamSynchronize(cuda_.stream.get()), "read", symbol);
        return table;
    }

    std::unique_ptr<Function> make_function(const source::KernelEntry& entry, std::vector<core::TypePtr> parameters) {
        CUfunction function = nullptr;
        cuda_.check(cuda_.cuModuleGetFunction(&function, module_.get(), entry.symbol.c_str()), "find the kernel",
                    entry.name);
        GuardedKernel* guarded = nullptr;
        if (manifest.is_guarded) {
            const CUdeviceptr states = find_global(ptx::guard_states_symbol).first;
            guarded = &guarded_.try_emplace(entry.symbol, guards_, entry.guard_needs, states, launches_).first->second;
        }
        return std::make_unique<CudaFunction>(cuda_, function, guarded, entry, std::move(parameters));
    }

    CudaContext& cuda_;
    CudaGuards& guards_;
    core::Handle<CudaContext, CUmodule> module_;
    std::map<std::string, GuardedKernel> guarded_;  ///< By symbol, since two entries may name one kernel.
    unsigned launches_ = 0;
    std::vector<CUdeviceptr> variables_;
};

}  // namespace

std::unique_ptr<Module> load_cuda_module(CudaContext& cuda, CudaGuards& guards, const ModuleImage& image) {
    return std::make_unique<CudaModule>(cuda, guards, image);
}

}  // namespace heddle::compute
