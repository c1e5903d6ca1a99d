#include "compute/cpu/guards/data_layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "compute/cpu/guards/abi.h"
#include "core/text.h"

namespace heddle::compute::cpu_guards {
namespace {

using Section = Line::Section;

/// Each kind has one section, which is also quicker to link than a section for each inline function.
const std::map<Section, std::string_view>& section_directives() {
    static const std::map<Section, std::string_view> all{{Section::code, ".text\n"},
                                                         {Section::constants, ".section .data.rel.ro, \"aw\"\n"},
                                                         {Section::data, ".data\n"},
                                                         {Section::zeros, ".bss\n"},
                                                         {Section::thread_data, ".section .tdata, \"awT\"\n"},
                                                         {Section::thread_zeros, ".section .tbss, \"awT\", @nobits\n"}};
    return all;
}

/// Zeros that are never touched cost nothing, so those variables can be further apart.
std::string redzone(Section section) {
    return fmt::format(".zero {}\n", section == Section::zeros ? 256 * redzone_bytes : redzone_bytes);
}

/// In the order of the State's first members.
constexpr std::array<std::string_view, 4> built_ins{"threadIdx", "blockIdx", "blockDim", "gridDim"};

bool defines_built_in(const Line& line) {
    if (!line.is_label() && line.directive() != ".type" && line.directive() != ".size") return false;
    const std::string_view name = line.is_label() ? line.label() : line.arguments();
    return std::ranges::count(built_ins, name.substr(0, name.find(','))) > 0;
}

/// Clang keeps a constant local array under such a name, which would not reach the symbol table.
bool is_local_constant(std::string_view symbol) {
    return symbol.starts_with(".L__const");
}

}  // namespace

DataLayout::DataLayout(const Listing& listing, bool keeps_debug_information)
    : keeps_debug_information_(keeps_debug_information) {
    for (const Line& line : listing.lines) {
        const bool is_common = line.text.starts_with(".comm");
        if (!is_common && !(line.text.starts_with(".type") && line.text.ends_with("object"))) continue;
        const std::string_view name = line.arguments().substr(0, line.arguments().find(','));
        const auto label = listing.labels.find(name);
        const Section section = label != listing.labels.end() ? listing.lines[label->second].section : Section::zeros;
        std::string description = describe_variable(name, section == Section::thread_zeros);
        if (is_local_constant(name)) description = local_array;
        if (!description.empty() && !defines_built_in(line)) variables_[name] = description;
    }
}

std::string DataLayout::describe(std::string_view symbol) const {
    const auto found = variables_.find(symbol);
    return found != variables_.end() ? found->second : "";
}

void DataLayout::write_label(const Line& line, std::string& out) {
    const bool is_variable = variables_.contains(line.label());
    if (needs_redzone_.erase(line.section) > 0 || is_variable) out += redzone(line.section);
    if (is_variable) needs_redzone_.insert(line.section);
    if (is_local_constant(line.label()))
        out += fmt::format(".type heddle_constant_{0}, @object\nheddle_constant_{0}:\n", line.label());
}

void DataLayout::write(const Line& line, std::string& out) {
    const std::string_view word = line.directive();
    if (line.section == Section::verbatim) {
        out.append(line.text) += '\n';
        return;
    }
    if (defines_built_in(line)) return;
    if (line.section == Section::initialisers) {
        // The engine runs these, since they are guarded too.
        if (word == ".quad") initialisers_.append(line.text) += '\n';
        if (word == ".quad" || word == ".align" || word == ".p2align" || line.changes_section) return;
    }
    if (!keeps_debug_information_ && (word == ".loc" || word == ".file" || word.starts_with(".addrsig") ||
                                      (line.section == Section::debug && !line.text.starts_with(".comm") &&
                                       word != ".hidden" && word != ".weak" && word != ".set" && word != ".local")))
        return;
    if (line.changes_section && section_directives().contains(line.section)) {
        out += section_directives().at(line.section);
        return;
    }
    if (word == ".comm") {
        const std::vector<std::string_view> parts = core::split(line.arguments(), ',');
        out += fmt::format(
            ".pushsection .bss\n.balign {2}\n{3}.type {0}, @object\n.size {0}, {1}\n{0}:\n.zero {1}\n{3}"
            ".popsection\n",
            parts.at(0), parts.at(1), parts.at(2), redzone(Section::zeros));
        return;
    }
    if (line.is_label() && line.section != Section::code) write_label(line, out);
    if (word == ".size" && is_local_constant(line.arguments()))
        out += fmt::format(".size heddle_constant_{}\n", line.arguments());
    out.append(line.text) += '\n';
}

std::string DataLayout::relocate(std::string_view text) {
    if (!core::contains(text, "%fs:") && !core::contains(text, "@")) return std::string(text);
    std::string result(text);
    for (const std::string_view mark : {"@gottpoff(%rip)", "@GOTTPOFF(%rip)"}) {
        const std::size_t end = result.find(mark);
        if (end == std::string::npos) continue;
        const std::size_t start = result.find_last_of(" \t", end) + 1;
        const std::string name = std::string(distance_prefix) + result.substr(start, end - start);
        distances_.insert(name);
        result.replace(start, end + mark.size() - start, "%gs:" + name + "-heddle_state");
    }
    for (const std::string_view mark : {"@tpoff", "@TPOFF"}) {
        if (const std::size_t at = result.find(mark); at != std::string::npos)
            result.replace(at, mark.size(), "-heddle_state");
    }
    if (const std::size_t at = result.find("%fs:0,"); at != std::string::npos)
        result.replace(at, 5, fmt::format("%gs:{}", offsetof(State, self)));
    if (const std::size_t at = result.find("%fs:"); at != std::string::npos) result[at + 1] = 'g';
    return result;
}

void DataLayout::finish(std::size_t probe_count, std::string& out) const {
    for (const Section section : needs_redzone_) out.append(section_directives().at(section)) += redzone(section);
    out += fmt::format("{}heddle_constants_end:\n.balign 8\nheddle_initialisers:\n{}.quad 0\n",
                       section_directives().at(Section::constants), initialisers_);
    if (keeps_debug_information_) out += "heddle_is_debug:\n";
    out.append(section_directives().at(Section::thread_zeros)) += ".balign 64\nheddle_state:\nheddle_items_mark:\n";
    for (const std::string_view name : built_ins) out += fmt::format("{}:\n.zero {}\n", name, sizeof(uint3));
    out += fmt::format(".zero {}\n", sizeof(State) - offsetof(State, self) + probe_count * sizeof(CachedRange));
    for (const std::string& name : distances_) out += name + ":\n.zero 8\n";
}

}  // namespace heddle::compute::cpu_guards
