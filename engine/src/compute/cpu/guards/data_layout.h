// Lays out a guarded module's data: a redzone on each side of every variable, and thread-local ones reached through
// the segment register GS, so that the engine can move them.
#pragma once

#include <map>
#include <set>

#include "compute/cpu/guards/listing.h"

namespace heddle::compute::cpu_guards {

/// A symbol of this name and a variable's holds the distance from the State to that variable.
inline constexpr std::string_view distance_prefix = "heddle_distance_";

class DataLayout {
public:
    DataLayout(const Listing& listing, bool keeps_debug_information);

    /// Writes a line that is not an instruction.
    void write(const Line& line, std::string& out);
    /// Rewrites the mentions of thread-local storage in an instruction or an operand.
    std::string relocate(std::string_view text);
    /// Ends the sections, and defines the State.
    void finish(std::size_t probe_count, std::string& out) const;

    /// As `describe_variable`, for any symbol of the listing.
    [[nodiscard]] std::string describe(std::string_view symbol) const;

private:
    void write_label(const Line& line, std::string& out);

    bool keeps_debug_information_;
    std::map<std::string_view, std::string> variables_;  ///< Their descriptions.
    std::set<Line::Section> needs_redzone_;              ///< Those that end with a variable so far.
    std::set<std::string> distances_;
    std::string initialisers_;
};

}  // namespace heddle::compute::cpu_guards
