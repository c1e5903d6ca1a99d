// Writes the assembly of each kind of guard. The tests go inline, and what they seldom need after the function.
#pragma once

#include <string>

#include "compute/cpu/guards/abi.h"

namespace heddle::compute::cpu_guards {

class ProbeWriter {
public:
    /// Where a test goes.
    struct Context {
        bool needs_flags = false;
        std::string_view spare = "%r11";  ///< A register that the guarded instruction does not name.
        bool is_spare_in_use = false;
    };

    explicit ProbeWriter(bool is_debug) : is_debug_(is_debug) {}

    /// Tests `address`, which is a memory operand, and then runs `instruction`, which finds it in the spare register.
    void access(Probe probe, std::string_view address, std::string_view instruction, const Context& context);
    /// Counts towards the deadline.
    void poll(Probe probe, bool needs_flags);
    void test_stack(unsigned site, bool needs_flags);
    void call_engine(Probe probe);
    void end_thread(Probe probe);
    /// Adds a probe to the table, and returns its number.
    std::size_t add(Probe probe);

    void note_call(unsigned site);
    void note_straying();

    void end_function();
    /// Writes the table, and returns its length.
    std::size_t finish();

    std::string out;

private:
    /// `code` runs if the inline test jumps to its label.
    void add_with_miss(Probe probe, std::string_view code);
    void save_flags(bool is_needed);
    void restore_flags(bool is_needed);

    bool is_debug_;
    std::string cold_, table_;
    std::size_t count_ = 0;
};

}  // namespace heddle::compute::cpu_guards
