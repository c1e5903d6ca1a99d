#include "compute/analysis/check/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <utility>

namespace heddle::compute::check {
namespace {

using simulator::Dim3, simulator::Space;
using Kind = Defect::Kind;

/// More would bury the first, and mending that often mends the rest.
constexpr std::size_t max_defects = 12, max_of_kind = 6, max_of_kind_in_array = 3;
constexpr std::size_t max_findings = 1000;
constexpr std::uint64_t red_zone_reach_bytes = 8192;

std::string name_index(Dim3 size, std::uint64_t number) {
    const Dim3 index = size.index_of(number);
    return size.z > 1   ? fmt::format("{},{},{}", index.x, index.y, index.z)
           : size.y > 1 ? fmt::format("{},{}", index.x, index.y)
                        : std::to_string(index.x);
}

bool is_same(const Defect& a, const Defect& b) {
    return a.kind == b.kind && ((a.place == b.place && a.other_place == b.other_place) ||
                                (a.place == b.other_place && a.other_place == b.place));
}

}  // namespace

std::uint64_t element_bytes_of(const simulator::Instruction& access) {
    for (const std::string_view modifier : access.statement->modifiers) {
        if (modifier.ends_with("64")) return 8;
        if (modifier.ends_with("16")) return 2;
        if (modifier.ends_with('8') && modifier != "v8") return 1;
    }
    return 4;
}

Site Report::site_in_call(const simulator::Event& event) {
    Path path(event.calls.begin(), event.calls.end());
    path.push_back(event.instruction);
    // Recursion has no end of paths, and the innermost calls are enough to find the user's line.
    if (path.size() > 4) path.erase(path.begin(), path.end() - 4);
    const auto [found, is_new] =
        sites_.try_emplace(path, static_cast<Site>(simulated.kernel.instructions().size() + paths_.size()));
    if (is_new) paths_.push_back(std::move(path));
    return found->second;
}

const simulator::Instruction& Report::instruction_at(Site site) const {
    const std::span<const simulator::Instruction> all = simulated.kernel.instructions();
    return site < all.size() ? all[site] : *paths_[site - all.size()].back();
}

SourceLine Report::line_of(Site site) const {
    const std::size_t count = simulated.kernel.instructions().size();
    if (site < count) return simulated.line_of(instruction_at(site));
    const Path& path = paths_[site - count];
    return simulated.line_of(*path.back(), std::span(path).first(path.size() - 1));
}

std::string Report::name_thread(std::uint64_t block, std::uint32_t thread) const {
    return fmt::format("thread {} of block {}", name_index(simulated.launch.block, thread),
                       name_index(simulated.launch.grid, block));
}

std::string Report::name_array(const SimulatedLaunch::Array& array, Space space, std::uint64_t element_bytes) {
    if (array.element_bytes != 0) return fmt::format("the buffer '{}'", array.name);
    const char* where = space == Space::shared ? "shared" : space == Space::constant ? "constant" : "device";
    return fmt::format("the {} {} '{}'", where, array.size_bytes == element_bytes ? "variable" : "array", array.name);
}

std::string Report::name_element(Address where, const simulator::Instruction& access) const {
    const SimulatedLaunch::Array array = simulated.array_at(where.space, where.address);
    if (array.name.empty())
        return where.space == Space::shared ? "a word of shared memory" : "a word of memory that has no name";
    const std::uint64_t each = array.element_bytes != 0 ? array.element_bytes : element_bytes_of(access);
    std::string name = name_array(array, where.space, each);
    if (array.element_bytes == 0 && array.size_bytes == each) return name;
    return fmt::format("element {} of {}", (where.address - array.start) / each, name);
}

std::string Report::name_line(const SourceLine& line, const SourceLine& from) {
    return line == from ? "this line" : to_string(line);
}

void Report::add(Finding finding) {
    const auto known =
        std::ranges::find_if(findings_, [&](const Finding& each) { return is_same(each.defect, finding.defect); });
    if (known == findings_.end()) {
        if (findings_.size() < max_findings) findings_.push_back(std::move(finding));
    } else if (known->reach < finding.reach) {
        *known = std::move(finding);
    }
}

bool Report::is_misled(std::uint64_t block, std::uint32_t thread) const {
    const auto found = misled_.find(block);
    return found != misled_.end() && found->second.at(thread);
}

std::uint64_t Report::array_of(const Finding& finding) const {
    return simulated.array_at(finding.where.space, finding.where.address, red_zone_reach_bytes).start;
}

bool Report::is_explained(const Finding& finding) const {
    const Kind kind = finding.defect.kind;
    return std::ranges::any_of(findings_, [&](const Finding& other) {
        const Kind cause = other.defect.kind;
        if (kind == Kind::nan) return other.defect.is_error();
        if (kind == Kind::race) {
            // An index that is far enough out lands in another array.
            const bool is_stray = cause == Kind::bad_access && array_of(other) != array_of(finding) &&
                                  std::ranges::count(finding.accesses, other.accesses[0]) > 0;
            return is_stray || (cause == Kind::synchronisation && finding.where.space == Space::shared);
        }
        // The write that would have set it came late, or went astray.
        return kind == Kind::unset_shared_memory &&
               (cause == Kind::synchronisation ||
                ((cause == Kind::race || cause == Kind::bad_access) && array_of(other) == array_of(finding)));
    });
}

std::vector<Defect> Report::defects() const {
    std::vector<Defect> kept;
    std::map<Kind, std::size_t> of_kind;
    std::map<std::pair<Kind, std::uint64_t>, std::size_t> in_array;
    for (const Finding& finding : findings_) {
        const Kind kind = finding.defect.kind;
        if (kept.size() == max_defects || is_explained(finding)) continue;
        if (++in_array[{kind, array_of(finding)}] <= max_of_kind_in_array && ++of_kind[kind] <= max_of_kind)
            kept.push_back(finding.defect);
    }
    std::ranges::stable_sort(
        kept, {}, [](const Defect& each) { return std::tie(each.place.file, each.place.line, each.other_place.line); });
    return kept;
}

}  // namespace heddle::compute::check
