#pragma once

#include <heddle/engine.h>

namespace heddle {

struct ReportOptions {
    std::vector<std::string> inspected = {};  ///< Buffers whose contents are summarised.
};

/// Returns what `--report` writes. docs/reports.md gives the fields. Call `Engine::finish` first, and for predictions,
/// `Profiler::measure_ceilings`.
HEDDLE_API std::string report_json(const Engine& engine, const ReportOptions& options = {});

// The rest are for a terminal. With `only`, a text is about that one kernel.

HEDDLE_API std::string timing_table(const Engine& engine);
/// The ceilings, and each kernel's launch, prediction, verdict, hot spots, counters and tuning.
HEDDLE_API std::string explanation_text(const Engine& engine, std::string_view only = {});
/// Each kernel's defects and trials, what was left out, and the conclusion.
HEDDLE_API std::string check_text(const Engine& engine, std::string_view only = {});
HEDDLE_API std::string buffer_text(const Engine& engine, std::string_view name);

}  // namespace heddle
