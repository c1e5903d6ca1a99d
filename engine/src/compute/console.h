#pragma once

#include <heddle/live.h>

#include "compute/readback.h"
#include "core/log.h"

namespace heddle::compute {

/// The host's side of kernel printf and of the guards' findings. It reads the device's log back each frame, and turns
/// the entries into lines for the overlay and the engine's log.
class Console {
public:
    static constexpr std::size_t max_lines = 1000;
    static constexpr unsigned lines_per_second = 100;

    Console(Device& device, const core::Log& log) : device_(device), log_(log) {}

    /// The log on the device. It is allocated on first use.
    detail::KernelLog* address();
    /// Tells the next launch its number, which has the kernel's in its low 16 bits.
    void begin_launch(unsigned launch);
    /// Starts the readback of this frame's entries, if any launch could have written some.
    void end_frame();
    /// Takes in the entries that have arrived.
    void collect();
    /// Waits for the device, and takes in every entry so far.
    void flush();
    /// The same, after which the launch that was begun may write more.
    void flush_within_launch();

    /// Reports a problem. Each kernel and `topic` is shown only once, until `forget_problems`. Returns whether it was.
    bool add_problem(const std::string& kernel, const std::string& topic, const std::string& text);
    /// The same for something that the user should know, and that is no mistake.
    void add_notice(const std::string& kernel, const std::string& topic, const std::string& text);
    /// Takes in the printed lines of a log other than the device's, as those of `name`.
    void take_lines(const detail::KernelLog& entries, const char* name = nullptr);
    void forget_problems() { topics_.clear(); }

    std::function<std::string(unsigned)> name_kernel;
    std::function<void(const detail::GuardFinding&)> take_finding;
    std::deque<ConsoleLine> lines;
    std::uint64_t problem_count = 0;  ///< Includes the repeats that are not shown.
    std::uint64_t stray_count = 0;    ///< How many logs had `strayed` set.

private:
    void take(const detail::KernelLog& entries);
    void add(ConsoleLine line);

    Device& device_;
    const core::Log& log_;
    Device::Memory memory_;
    std::optional<Readback<detail::KernelLog>> readback_;
    unsigned launch_ = 0;
    bool launched_ = false;
    std::set<std::string> topics_;
    core::Clock::time_point second_start_;
    unsigned shown_this_second_ = 0;
    std::uint64_t dropped_ = 0;
};

}  // namespace heddle::compute
