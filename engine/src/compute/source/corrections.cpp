#include "compute/source/corrections.h"

#include <algorithm>
#include <cstdio>

#include "compute/source/rewrite.h"
#include "core/diagnostics.h"
#include "core/text.h"

namespace heddle::source {
namespace {

/// In the words of GCC, Clang and NVIDIA's compilers.
bool is_about_redeclaration(std::string_view message) {
    const std::initializer_list<std::string_view> phrases{
        "redeclar",          "redefinition",       "conflict",         "ambiguating",
        "later 'static'",    "follows non-static", "exception specif", "cannot be overloaded",
        "first declaration", "incompatible with",  "has already been", "cannot overload",
        "language linkage",  "typedef-name"};
    return std::ranges::any_of(phrases, [&](std::string_view p) { return core::contains(message, p); });
}

bool is_at(const Diagnostic& error, Place place, const Unit& unit) {
    return place.line == error.line && place.file < unit.sources.files.size() &&
           unit.sources.files[place.file].path == error.file;
}

}  // namespace

bool Corrector::learn(const Unit& unit, std::string_view log) {
    return core::contains(log, branch_mark)
               ? learn_branches(unit, log)
               : learn_clashes(unit, log) || learn_casts(unit, log) || learn_overloads(unit, log);
}

// Only the first unexpected branch is certain, since it may have caused the others. Each attempt settles one
// conditional or gives it up, so the attempts end.
bool Corrector::learn_branches(const Unit& unit, std::string_view log) {
    bool is_first = true;
    for (std::size_t at = log.find(branch_mark); at != std::string_view::npos; at = log.find(branch_mark, at + 1)) {
        unsigned number = 0, branch = 0;
        const std::string numbers(log.substr(at + branch_mark.size(), 24));
        if (std::sscanf(numbers.c_str(), "%9u_%9u", &number, &branch) != 2 || number >= unit.conditionals.size())
            continue;
        const std::string& key = unit.conditionals[number];
        if (is_first && settled_.contains(key))
            return std::exchange(current_.branches[key], Corrections::varies) != Corrections::varies;
        if (!settled_.contains(key)) current_.branches[key] = branch;
        if (std::exchange(is_first, false)) settled_.insert(key);
    }
    return !is_first;
}

bool Corrector::learn_clashes(const Unit& unit, std::string_view log) {
    const std::size_t before = current_.clashes.size();
    for (const Diagnostic& error : core::parse_diagnostics(log, unit.sources.paths(), true)) {
        if (!error.is_error || !is_about_redeclaration(error.message)) continue;
        std::string message = error.message;
        std::ranges::replace_if(
            message, [](char c) { return c == '"' || c == '\''; }, ' ');
        const std::vector<Token> words = tokenise(message);
        std::vector<std::string> on_line, named;
        for (const Unit::GlobalName& global : unit.globals) {
            if (!is_at(error, global.place, unit)) continue;
            on_line.push_back(global.name);
            if (find(words, global.name) < words.size()) named.push_back(global.name);
        }
        for (const std::string& name : named.empty() ? on_line : named) current_.clashes.insert(name);
    }
    return current_.clashes.size() > before;
}

bool Corrector::learn_overloads(const Unit& unit, std::string_view log) {
    const std::size_t before = current_.overloads.size();
    for (const Diagnostic& error : core::parse_diagnostics(log, unit.sources.paths(), true)) {
        for (const Unit::GlobalName& use : unit.hiding_uses) {
            if (error.is_error && is_at(error, use.place, unit)) current_.overloads.insert(use.name);
        }
    }
    return current_.overloads.size() > before;
}

// If the mistake on such a line is the user's, the next attempt describes it in the user's own words.
bool Corrector::learn_casts(const Unit& unit, std::string_view log) {
    const std::size_t before = current_.plain_lines.size();
    for (const Diagnostic& error : core::parse_diagnostics(log, unit.sources.paths(), true)) {
        for (const Place cast : unit.casts) {
            if (error.is_error && is_at(error, cast, unit)) current_.plain_lines.emplace(cast.file, cast.line);
        }
    }
    // An error may be reported far from the cast that caused it.
    if (current_.plain_lines.size() == before &&
        (core::contains(log, "detail::Cast") || core::contains(log, "detail::Saturated"))) {
        for (const Place cast : unit.casts) current_.plain_lines.emplace(cast.file, cast.line);
    }
    return current_.plain_lines.size() > before;
}

Corrections Corrector::lasting(const Unit& unit) const {
    Corrections kept;
    for (const std::string& key : unit.conditionals) {
        const auto found = current_.branches.find(key);
        if (found != current_.branches.end() && found->second != Corrections::varies) kept.branches.insert(*found);
    }
    for (const Unit::GlobalName& global : unit.globals) {
        if (!global.is_function &&
            (current_.clashes.contains(global.name) || current_.variable_clashes.contains(global.name)))
            kept.variable_clashes.insert(global.name);
    }
    return kept;
}

}  // namespace heddle::source
