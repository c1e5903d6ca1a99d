#include "compute/live/hints.h"

#include <algorithm>

#include "core/text.h"

namespace heddle::compute {
namespace {

constexpr const char* no_host_code =
    "a kernel file has no host code: use BUFFER for cudaMalloc, and EACH_FRAME or ON_START for <<<>>>";

std::string hint_for(const Diagnostic& error, const source::SourceFile& file) {
    for (const source::Extent& launch : file.outline.host_launches) {
        const std::string_view before = std::string_view(file.text).substr(0, launch.begin);
        if (error.file == file.path && error.line == 1 + std::count(before.begin(), before.end(), '\n'))
            return no_host_code;
    }
    if (!core::contains(error.message, "not declared") && !core::contains(error.message, "undefined") &&
        !core::contains(error.message, "undeclared"))
        return {};
    const auto names = [&](const std::string& start) {
        return core::contains(error.message, '\'' + start) || core::contains(error.message, '"' + start);
    };
    if (names("cudaM") || names("cudaFree") || names("cudaDevice")) return no_host_code;
    for (const std::string& buffer : file.outline.buffers) {
        if (names(buffer + '\'') || names(buffer + '"'))
            return "a kernel gets a BUFFER through a parameter of the same name";
    }
    return {};
}

}  // namespace

void add_hints(std::vector<Diagnostic>& diagnostics, const source::SourceSet& sources) {
    for (Diagnostic& diagnostic : diagnostics) {
        for (const source::SourceFile& file : sources.files) {
            const std::string hint = diagnostic.is_error ? hint_for(diagnostic, file) : "";
            if (hint.empty()) continue;
            diagnostic.message += " (" + hint + ')';
            break;
        }
    }
}

}  // namespace heddle::compute
