#include "compute/cpu/precompiled_prelude.h"

#include <algorithm>
#include <chrono>

#include "core/hash.h"
#include "core/os/process.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

/// Each takes about 25 MB.
constexpr std::size_t max_kept = 4;

os::Path header_of(const os::Path& file) {
    return os::Path(file).replace_extension();
}

void remove_oldest(const os::Path& folder) {
    std::error_code ignored;
    std::vector<std::pair<std::filesystem::file_time_type, os::Path>> all;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        if (entry.path().extension() == ".gch") all.emplace_back(entry.last_write_time(ignored), entry.path());
    }
    std::sort(all.rbegin(), all.rend());
    for (std::size_t i = max_kept; i < all.size(); ++i) {
        std::filesystem::remove(all[i].second, ignored);
        std::filesystem::remove(header_of(all[i].second), ignored);
    }
}

void make(const PrecompiledPrelude::Recipe& recipe, const std::atomic<bool>& cancelled) {
    const os::Path header = header_of(recipe.file);
    const os::TemporaryFolder work(header.parent_path());
    // Clang refuses it if the header has been written since.
    if (!os::exists(header)) os::write_file(header, recipe.text, os::Durability::none);
    std::vector<std::string> words = recipe.command;
    if (const auto nice = os::find_program("nice")) words.insert(words.begin(), nice->string());
    words.insert(words.end(), {"-x", "c++-header", header.string(), "-o", (work.path() / "made").string()});
    if (!os::run_program(words, cancelled, 120).succeeded) return;
    std::filesystem::rename(work.path() / "made", recipe.file);
    remove_oldest(header.parent_path());
}

}  // namespace

PrecompiledPrelude::Recipe PrecompiledPrelude::recipe_for(std::vector<std::string> command, std::string_view unit,
                                                          const std::string& identity, const os::Path& folder) {
    const std::string_view text = unit.substr(0, unit.find('\n', unit.find("#include")) + 1);
    const std::string name = core::Hash().add(identity).add(core::join(command, " ")).add(text).hex();
    return {std::move(command), std::string(text), folder / (name + ".h.gch")};
}

std::vector<std::string> PrecompiledPrelude::flags(const Recipe& recipe, bool is_gcc) {
    if (!os::exists(recipe.file)) return {};
    if (is_gcc) return {"-include", header_of(recipe.file).string()};
    return {"-include-pch", recipe.file.string()};
}

bool PrecompiledPrelude::was_at_fault(const Recipe& recipe, std::string_view log) {
    const bool is_named = core::contains(log, "PCH") || core::contains(log, "AST file") ||
                          core::contains(log, "precompiled header") || core::contains(log, "internal compiler error") ||
                          core::contains(log, recipe.file.filename().string()) ||
                          core::contains(log, header_of(recipe.file).filename().string() + ": ");
    std::error_code ignored;
    if (is_named) std::filesystem::remove(recipe.file, ignored);
    return is_named;
}

void PrecompiledPrelude::make_later(Recipe recipe) {
    if (making_.valid() && making_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    // If it throws, builds only stay slower.
    making_ = std::async(std::launch::async, [this, own = std::move(recipe)] { make(own, cancelled_); });
}

}  // namespace heddle::compute
