#include <algorithm>

#include "compute/compiler.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

std::string hint_for(const Diagnostic& error, const source::Unit& unit) {
    const bool is_undeclared = core::contains(error.message, "not declared") ||
                               core::contains(error.message, "undefined") ||
                               core::contains(error.message, "undeclared");
    for (const source::Place& launch : unit.host_launches) {
        if (error.file == unit.sources.files[launch.file].path && error.line == launch.line && !unit.has_steps)
            return "a kernel file has no host code: in a scene, put <<<>>> in EVERY_FRAME or AT_START";
    }
    if (!is_undeclared) return {};
    const auto names = [&](const std::string& start) {
        return core::contains(error.message, '\'' + start) || core::contains(error.message, '"' + start);
    };
    if (names("cudaM") || names("cudaFree") || names("cudaDevice"))
        return "a kernel file has no host code: use BUFFER for cudaMalloc. EVERY_FRAME and AT_START have cudaMemcpy, "
               "cudaMemcpyToSymbol and cudaMemset";
    for (const std::string& buffer : unit.buffers) {
        if (names(buffer + '\'') || names(buffer + '"'))
            return "a function gets a BUFFER through a parameter: only EVERY_FRAME and AT_START see it by name";
    }
    return {};
}

}  // namespace

void add_hints(std::vector<Diagnostic>& diagnostics, const source::Unit& unit) {
    // An error in the user's text can cause more in the code that follows it, which has no line of theirs.
    if (std::ranges::any_of(diagnostics, [](const Diagnostic& d) { return d.is_error && d.line > 0; }))
        std::erase_if(diagnostics, [](const Diagnostic& d) { return d.line == 0; });
    for (Diagnostic& diagnostic : diagnostics) {
        const std::string hint = diagnostic.is_error ? hint_for(diagnostic, unit) : "";
        if (!hint.empty()) diagnostic.message += " (" + hint + ')';
    }
}

std::vector<Diagnostic> find_oversights(const source::Unit& unit) {
    std::vector<Diagnostic> diagnostics;
    for (const source::Unit::GlobalName& symbol : unit.unset_symbols)
        diagnostics.push_back(
            {unit.sources.files[symbol.place.file].path, symbol.place.line, false,
             "nothing sets the __constant__ variable " + symbol.name +
                 ", so it stays zero. Give it an initialiser, or call cudaMemcpyToSymbol in AT_START"});
    return diagnostics;
}

}  // namespace heddle::compute
