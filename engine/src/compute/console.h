#pragma once

#include <heddle/live.h>

#include "compute/readback.h"
#include "core/log.h"

namespace heddle::compute {

/// Collects what kernels print and the mistakes that they are caught in, for the overlay and the log.
class Console {
public:
    static constexpr std::size_t max_lines = 1000;
    static constexpr unsigned lines_per_second = 100;

    Console(Device& device, const core::Log& log) : device_(device), log_(log) {}

    /// Where modules write. It is made when first asked for.
    detail::KernelLog* address();
    /// Tells the next launch its number, which has the kernel's in its low 16 bits.
    void begin_launch(unsigned launch);
    /// Starts bringing back this frame's entries, if any launch could have made some.
    void end_frame();
    /// Takes in those that have arrived.
    void collect();

    /// Shown once for each `topic`, until `forget_problems`.
    void add_problem(const std::string& kernel, const std::string& topic, const std::string& text);
    void forget_problems() { topics_.clear(); }

    std::function<std::string(unsigned)> name_kernel, name_buffer;
    std::deque<ConsoleLine> lines;
    std::uint64_t problem_count = 0;  ///< Launches that were caught in a mistake.

private:
    void take(const detail::KernelLog& entries);
    void add(ConsoleLine line);

    Device& device_;
    const core::Log& log_;
    Device::Memory memory_;
    std::optional<Readback<detail::KernelLog>> readback_;
    bool launched_ = false;
    std::set<std::string> topics_;
    core::Clock::time_point second_start_;
    unsigned shown_this_second_ = 0;
    std::uint64_t dropped_ = 0;
};

}  // namespace heddle::compute
