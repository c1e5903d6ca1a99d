#pragma once

#include <utility>

#include "compute/source/unit.h"

namespace heddle::source {

/// Reads the errors of a failed compilation, and corrects the wrong guesses behind them for the next attempt.
class Corrector {
public:
    explicit Corrector(Corrections earlier) : current_(std::move(earlier)) {}

    [[nodiscard]] const Corrections& current() const { return current_; }
    /// Returns false if the errors are the user's own. It always does so eventually, so the retries end.
    bool learn(const Unit& unit, std::string_view log);
    /// The corrections to start the next build from. They can save it a compilation, and never change its result.
    [[nodiscard]] Corrections lasting(const Unit& unit) const;

private:
    bool learn_branches(const Unit& unit, std::string_view log);
    bool learn_clashes(const Unit& unit, std::string_view log);
    bool learn_overloads(const Unit& unit, std::string_view log);
    bool learn_casts(const Unit& unit, std::string_view log);

    Corrections current_;
    std::set<std::string> settled_;  ///< Conditionals that were the first to go wrong in some attempt.
};

}  // namespace heddle::source
