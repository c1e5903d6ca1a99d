#pragma once

namespace heddle::os {

enum class Fault { none, bad_address, integer_division, bad_instruction };

/// Runs `work(state)`, abandoning it where it stands if it faults; its destructors do not run. The first call installs
/// signal handlers, which pass on to the program's own for a fault anywhere else.
Fault run_guarded(void (*work)(void*), void* state);

}  // namespace heddle::os
