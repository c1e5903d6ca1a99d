// What the guards in a kernel file's machine code share with the engine. instrument.h writes the guards, and worker.h
// serves them.
#pragma once

#include <heddle/vector_types.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace heddle::compute::cpu_guards {

/// One guard in the code. The module has a table of them.
struct Probe {
    enum class Kind : std::uint16_t {
        // These call the engine when their inline test fails.
        read,
        write,
        loop,
        entry,
        // These end the thread.
        stack_overflow,
        trap,
        fatal_assertion,
        // These stand for calls.
        assertion,
        misalignment,
        frame,  ///< Allocates a function's local arrays.
        allocate,
        allocate_zeroed,
        release,
        fill,
        copy,     ///< The next probe is that of its target. It reads, like the next.
        compare,  ///< The next probe is that of its second operand.
    };

    std::uint32_t code_offset;
    std::uint32_t site;
    /// For an access, its size. For a loop, how many are around it. For a frame, an index into the layouts. For a fill
    /// or a copy, the size of an element if it is a string instruction, and otherwise zero.
    std::uint32_t value;
    Kind kind;
    bool may_keep_frame = false;  ///< It may be the compiler's own access to the bookkeeping around local arrays.
    std::uint8_t alignment = 1;   ///< What the compiler takes its address to be a multiple of.
};

/// What belongs to one CUDA thread, and so is put aside while its fiber waits.
struct ThreadState {
    std::uintptr_t stack_limit;
    std::uintptr_t stack_top;  ///< Where `heddle_enter` left the stack pointer.
    std::uint32_t last_call;   ///< The site of the last call from the user's files. It places a library's findings.
};

/// The addresses that a probe lets through without asking the engine.
struct CachedRange {
    std::uintptr_t first, end;
};

/// As the stub that calls the engine has pushed them.
struct Registers {
    std::uintptr_t r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp, return_address, probe;
};

/// A module's thread-local block, at which the segment register GS points while it runs. After it come a CachedRange
/// for each probe, and then the distance from here to each thread-local variable.
struct alignas(16) State {
    uint3 thread, block, block_size, grid_size;
    std::uintptr_t self;
    bool (*serve)(Registers&, void* worker);  ///< Returns false to end the thread.
    void* worker;
    std::int64_t fuel;  ///< How many more loop iterations and calls may pass before the clock is read.
    std::uintptr_t spilled, spilled_rax;
    ThreadState own;
    std::uint32_t strayed;
};

/// A little more than the 512 KiB that CUDA lets a thread have.
inline constexpr std::size_t thread_stack_bytes = std::size_t{520} * 1024;
/// The unused space on each side of a variable.
inline constexpr std::size_t redzone_bytes = 4096;
/// The address sanitizer's code marks the redzones around local arrays at an eighth of their address plus this.
inline constexpr std::uintptr_t shadow_offset = 0x7fff8000;

inline constexpr std::string_view local_array = "a local array";
/// As in "the __shared__ array tile". Empty for a symbol that is not one of the user's variables.
std::string describe_variable(std::string_view symbol, bool is_thread_local);

/// The assembly of the routines that every guarded module has. `has_avx` tells how wide the vector registers are.
std::string write_stubs(bool has_avx);

}  // namespace heddle::compute::cpu_guards
