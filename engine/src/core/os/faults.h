#pragma once

#include <cstdint>

namespace heddle::os {

struct Fault {
    enum class Kind { none, bad_address, bad_instruction };

    Kind kind = Kind::none;
    std::uintptr_t address = 0;
    std::uintptr_t instruction = 0;  ///< Known on x86-64 only.
};

/// Runs `work(state)`, in which an integer division that would trap gives a GPU's result instead. The first call
/// installs a handler for SIGFPE alone, which passes on to the program's own for any other cause of that signal.
void run_with_gpu_division(void (*work)(void*), void* state);

/// Does the same, and abandons the work where it stands if it faults; its destructors do not run. The first call
/// installs more signal handlers, which pass on to the program's own for a fault anywhere else.
Fault run_guarded(void (*work)(void*), void* state);

}  // namespace heddle::os
