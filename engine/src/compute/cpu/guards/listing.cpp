#include "compute/cpu/guards/listing.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "core/text.h"

namespace heddle::compute::cpu_guards {
namespace {

using Section = Line::Section;

Section section_named(std::string_view name) {
    // An initialiser with a priority is the address sanitizer's.
    constexpr std::pair<std::string_view, Section> starts[] = {{".text", Section::code},
                                                               {".rodata", Section::constants},
                                                               {".data.rel.ro", Section::constants},
                                                               {".init_array.", Section::constants},
                                                               {".init_array", Section::initialisers},
                                                               {".data", Section::data},
                                                               {".bss", Section::zeros},
                                                               {".tdata", Section::thread_data},
                                                               {".tbss", Section::thread_zeros},
                                                               {".debug", Section::debug}};
    for (const auto& [start, section] : starts) {
        if (name.starts_with(start)) return section;
    }
    return Section::other;
}

unsigned take_number(std::string_view& text) {
    unsigned number = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
    text = core::trim(text.substr(static_cast<std::size_t>(end - text.data())));
    return number;
}

/// With -dP, GCC writes each instruction's RTL before it. There, a memory operand ends with its alignment in bits, as
/// in "[0 *p+0 S4 A32]". Returns the least of those and `least`, in bytes. Zero is none.
unsigned least_alignment(std::string_view comment, unsigned least) {
    for (std::size_t at = comment.find(" A"); at != std::string_view::npos; at = comment.find(" A")) {
        comment.remove_prefix(at + 2);
        const unsigned bytes = take_number(comment) / 8;
        if (bytes != 0 && (comment.starts_with(']') || comment.starts_with("AS")))
            least = least == 0 ? bytes : std::min(least, bytes);
    }
    return least;
}

std::vector<Line> split_lines(std::string_view assembly) {
    std::vector<Line> lines;
    Section section = Section::code;
    bool in_function = false, is_verbatim = false;
    unsigned alignment = 0;
    for (std::string_view text : core::split(assembly, '\n')) {
        text = core::trim(text);
        if (text.starts_with('#')) alignment = least_alignment(text, text.starts_with("#(") ? 0 : alignment);
        // An `asm` outside any function may define macros, which are not code until they are used.
        if (text == "#APP" || text == "#NO_APP") is_verbatim = text == "#APP" && !in_function;
        // GCC may write the first function's strings before it closes the `asm`, which itself only pushes sections.
        if (text.starts_with(".section")) is_verbatim = false;
        if (!is_verbatim && !core::contains(text, "\"")) text = core::trim(text.substr(0, text.find('#')));
        if (text.empty() || text[0] == '#') continue;
        Line& line = lines.emplace_back(Line{text, is_verbatim ? Section::verbatim : section});
        if (is_verbatim || line.is_label()) continue;
        const std::string_view word = line.directive();
        if (word == ".cfi_startproc" || word == ".cfi_endproc") in_function = word == ".cfi_startproc";
        line.changes_section = word == ".section" || word == ".text" || word == ".data" || word == ".bss";
        if (line.changes_section) line.section = section = section_named(word == ".section" ? line.arguments() : word);
        if (section != Section::code || text[0] == '.' || core::contains(text, " = ")) continue;
        line.instruction.emplace(text);
        line.alignment = std::exchange(alignment, 0);
    }
    return lines;
}

struct File {
    std::string_view name;
    std::optional<unsigned> users;  ///< Its index, if it is one of the user's.
};

/// GCC writes `.file 1 "path"`, and Clang `.file 1 "folder" "path"`.
std::map<unsigned, File> read_files(const std::vector<Line>& lines, const source::SourceSet& sources) {
    std::map<unsigned, File> files;
    for (const Line& line : lines) {
        if (!line.text.starts_with(".file")) continue;
        std::string_view rest = line.arguments();
        File& file = files[take_number(rest)];
        file.name = rest.substr(0, rest.size() - 1);
        const std::size_t gap = rest.find("\" \"");
        const os::Path name = unquote(rest.substr(gap == std::string_view::npos ? 0 : gap + 2));
        for (unsigned i = 0; i < sources.files.size(); ++i) {
            const os::Path path = sources.files[i].path.lexically_normal();
            if (path == name.lexically_normal() || path == (unquote(rest) / name).lexically_normal()) file.users = i;
        }
    }
    return files;
}

}  // namespace

std::string_view Line::arguments() const {
    return core::trim(text.substr(directive().size()));
}

std::string unquote(std::string_view text) {
    std::string bytes;
    for (std::size_t i = 1; i < text.size() && text[i] != '"'; ++i) {
        unsigned byte = static_cast<unsigned char>(text[i]);
        if (byte == '\\' && ++i < text.size()) {
            const char* end = std::from_chars(&text[i], text.data() + std::min(i + 3, text.size()), byte, 8).ptr;
            const std::size_t letter = std::string_view("btn_fr").find(text[i]);
            if (end != &text[i])
                i += static_cast<std::size_t>(end - &text[i]) - 1;
            else
                byte = letter < 6 ? '\b' + static_cast<unsigned>(letter) : static_cast<unsigned char>(text[i]);
        }
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

Listing::Listing(std::string_view assembly, const source::SourceSet& sources) : lines(split_lines(assembly)) {
    std::map<unsigned, File> files = read_files(lines, sources);
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (lines[i].instruction && !functions.empty()) functions.back().end = i + 1;
        if (!lines[i].is_label() || lines[i].section == Section::verbatim) continue;
        labels.emplace(lines[i].label(), i);
        if (lines[i].section == Section::code && lines[i].text[0] != '.' && lines[i].text[0] > '9')
            functions.push_back({lines[i].label(), i, i + 1});
    }

    for (const InlinedCall& call : read_inlined_calls(lines)) {
        const std::optional<unsigned> file = files[call.file].users;
        if (!file || call.line == 0 || !labels.contains(call.first) || !labels.contains(call.end)) continue;
        for (std::size_t i = labels[call.first], end = labels[call.end]; i < end; ++i) {
            lines[i].place = {*file, call.line};
            ++lines[i].depth;
        }
    }

    const File* file = nullptr;
    int number = 0;
    for (Line& line : lines) {
        if (line.section == Section::code && line.directive() == ".loc") {
            std::string_view rest = line.arguments();
            const File& named = files[take_number(rest)];
            // Clang gives line 0 to what it has merged or moved.
            if (const unsigned given = take_number(rest); given != 0) {
                file = &named;
                number = static_cast<int>(given);
            }
        }
        if (!line.instruction || file == nullptr) continue;
        line.file = file->name;
        if (!file->users) continue;
        line.place = {*file->users, number};
        ++line.depth;
    }
}

bool Listing::needs_flags(std::size_t line) const {
    for (int steps = 0; steps < 500 && line < lines.size(); ++steps, ++line) {
        const std::optional<Instruction>& instruction = lines[line].instruction;
        if (!instruction) continue;
        if (instruction->reads_flags()) return true;
        if (instruction->ends_flags()) return false;
        if (!instruction->is_jump()) continue;
        const auto target = labels.find(instruction->target());
        if (target == labels.end()) return false;
        line = target->second;
    }
    return true;
}

}  // namespace heddle::compute::cpu_guards
