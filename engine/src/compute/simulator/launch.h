// What goes into a simulated launch, and what comes out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "compute/simulator/instruction.h"
#include "compute/simulator/lanes.h"
#include "compute/simulator/texture.h"

namespace heddle::simulator {

/// A size, or an index within one.
struct Dim3 {
    [[nodiscard]] std::uint64_t count() const { return std::uint64_t{x} * y * z; }
    /// The index of the `number`th item, where x varies fastest.
    [[nodiscard]] Dim3 index_of(std::uint64_t number) const {
        return {static_cast<std::uint32_t>(number % x), static_cast<std::uint32_t>(number / x % y),
                static_cast<std::uint32_t>(number / x / y)};
    }
    bool operator==(const Dim3&) const = default;

    std::uint32_t x = 1, y = 1, z = 1;
};

/// Demand paging, for global memory that is filled only where a kernel goes.
class Pager {
public:
    virtual ~Pager() = default;
    /// Called before each access, with the valid address of each of `lanes`.
    virtual void fetch(const Lanes& addresses, LaneMask lanes) = 0;
};

struct Launch {
    Dim3 grid = {}, block = {};
    std::uint32_t shared_bytes = 0;  ///< Dynamic shared memory.
    /// Laid out as Kernel::parameters() says. Kernel::pack makes them from an array of pointers.
    std::vector<std::byte> arguments = {};
    /// Global memory: host memory, which the kernel knows by its own address. The module's variables and heap are
    /// added. Any other address is a Fault.
    std::vector<std::span<std::byte>> memory = {};
    std::vector<std::span<const std::byte>> read_only_memory = {};
    Pager* pager = nullptr;  ///< Only for a launch on one core.
    std::vector<Texture> textures = {};

    /// The blocks to run, by number and in this order. Empty means all.
    std::vector<std::uint64_t> blocks = {};
    /// All blocks take turns on one core, as `grid.sync()` needs. Otherwise each runs to its end.
    bool is_cooperative = false;
    /// Zero means all. On one core, which an Observer implies, every run is the same. On more, blocks reach atomics
    /// and `malloc` in any order, as on a GPU.
    unsigned max_cores = 0;

    std::uint64_t max_warp_instructions = UINT64_MAX;  ///< A budget, which is tested every few thousand.
    std::function<bool()> should_stop = {};            ///< Asked on the calling thread, at least every 10 ms or so.
    std::uint32_t stack_bytes = 16384;                 ///< For each thread's recursion and `alloca`.

    /// Time is simulated. `%clock` counts a core's warp instructions, and `%globaltimer` follows it.
    std::uint64_t start_time_ns = 1'000'000'000, instruction_time_ns = 1;
};

/// Something that went wrong at one instruction. It describes the first thread that it happened to.
struct Fault {
    enum class Kind : std::uint8_t {
        // The access or call is skipped, a load gives zero, and the thread goes on.
        out_of_range,
        misaligned,
        read_only,      ///< A write to constant memory or to a kernel's parameter.
        bad_free,       ///< Of `address`, which `malloc` did not give or which is already free.
        bad_texture,    ///< `address` is the handle.
        bad_warp_mask,  ///< The thread is not in the mask that it gave, which is `address`.
        // These end the launch.
        bad_jump,     ///< Through a pointer that is not to such a function, or past the end of a table.
        bad_barrier,  ///< Its number or its count of threads is impossible.
        stack_overflow,
        trap,
        assertion,  ///< `message` has the file, line and condition.
        deadlock,   ///< There is one for each barrier or warp operation at which the block's threads wait.
        stopped,    ///< By the budget or by `should_stop`, at this instruction.
    };

    Kind kind = Kind::out_of_range;
    const Instruction* instruction = nullptr;
    std::vector<const Instruction*> calls = {};  ///< That led to it, outermost first.
    std::uint64_t block = 0;                     ///< Dim3::index_of turns these two into blockIdx and threadIdx.
    std::uint32_t thread = 0;
    Space space = Space::generic;  ///< A generic address is resolved to its space, and to the address there.
    std::uint64_t address = 0;
    std::uint32_t size_bytes = 0;
    bool is_write = false;
    std::string message = {};
    std::uint64_t count = 1;  ///< How often it happened, over all threads.
};

struct Outcome {
    bool is_complete = true;    ///< False if a Fault ended the launch.
    std::vector<Fault> faults;  ///< One for each instruction and kind, in order of block.
    std::string printed;        ///< By `printf`, in order of block. It stops growing at about 1 MiB.
    std::uint64_t warp_instructions = 0, thread_instructions = 0;
};

}  // namespace heddle::simulator
