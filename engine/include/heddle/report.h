#pragma once

#include <heddle/engine.h>

namespace heddle {

/// What `--report` writes. docs/command-line.md gives the fields. Call `Engine::finish` first.
HEDDLE_API std::string report_json(const Engine& engine);

/// The timings as a table for a terminal.
HEDDLE_API std::string timing_table(const Engine& engine);

}  // namespace heddle
