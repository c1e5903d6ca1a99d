#include "compute/source/symbol_graph.h"

#include <algorithm>

#include "core/text.h"

namespace heddle::source {
namespace {

using core::contains;

bool is_in_name(char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
           c == '.' || c == '%' || static_cast<unsigned char>(c) > 127;
}

std::vector<std::string_view> words_of(std::string_view line) {
    std::vector<std::string_view> words;
    for (const auto* at = line.begin(); (at = std::find_if(at, line.end(), is_in_name)) != line.end();) {
        const auto* end = std::find_if_not(at, line.end(), is_in_name);
        if (*at < '0' || *at > '9') words.emplace_back(at, end);
        at = end;
    }
    return words;
}

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

void add_references(SymbolGraph& graph, std::string_view from, std::span<const std::string_view> words,
                    bool takes_addresses) {
    for (const std::string_view word : words) {
        if (word[0] == '%') continue;
        graph[from].references.push_back(word);
        // No call goes through the addresses that the engine asked for.
        if (takes_addresses && !contains(from, "heddle_address_") && !contains(from, "heddle_function_"))
            graph[word].has_its_address_taken = true;
    }
}

void note_ptx_instruction(Symbol& function, const std::vector<std::string_view>& words) {
    CodeFacts& facts = function.facts;
    for (const std::string_view word : words) {
        const bool is_index = starts_with_any(word, {"%tid", "%ctaid", "%cluster"});
        facts.reads_position |= is_index || starts_with_any(word, {"%ntid", "%nctaid", "%laneid", "%warpid"});
        facts.may_read_y |= is_index && !word.ends_with(".x");
        facts.reads_block_size |= word.starts_with("%ntid");
        facts.uses_shared_memory |= contains(word, ".shared");
        facts.waits |= starts_with_any(word, {"bar.", "barrier.", "mbarrier."}) && !word.starts_with("bar.warp");
        facts.syncs_grid |= word == "%envreg2";  // It holds the address of the grid's barrier.
        function.calls_through_pointers |= word == ".callprototype";
    }
}

void note_host_instruction(Symbol& function, std::string_view line, const std::vector<std::string_view>& words) {
    CodeFacts& facts = function.facts;
    for (const std::string_view word : words) {
        const bool is_index = word == "threadIdx" || word == "blockIdx";
        // A 32-bit operand at the very start of the variable is x. Anything else might be y.
        const bool is_x = Token{words[0]}.is_any_of({"movl", "addl", "subl", "imull", "cmpl"}) && !contains(line, "+");
        facts.reads_position |= is_index || word == "blockDim" || word == "gridDim";
        facts.may_read_y |= is_index && !is_x;
        facts.calls_items |= word == "heddle_items_mark";
        facts.waits |= contains(word, "this_scheduler");
    }
    function.calls_through_pointers |= (words[0].starts_with("call") && contains(line, "*")) || words[0] == "blr";
}

}  // namespace

SymbolGraph read_ptx(std::string_view text) {
    SymbolGraph graph;
    std::string_view function;
    for (const std::string_view line : core::split(text, '\n')) {
        const std::vector<std::string_view> words = words_of(line.substr(0, line.find("//")));
        if (words.empty() || words[0] == ".loc") continue;
        const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
        const auto name = std::ranges::find_if(
            words, [](std::string_view word) { return word[0] != '.' && !word.starts_with("func_retval"); });
        if (line[0] == '.' && (has(".entry") || has(".func")) && name != words.end()) {
            graph[function = *name].is_code = true;
        } else if (line[0] == '.' && (has(".global") || has(".const")) && name != words.end()) {
            graph[*name].is_writable_variable = true;
            add_references(graph, *name, {name + 1, words.end()}, true);
        } else if (words[0] == ".section") {
            break;  // Debugging information.
        } else if (contains(line, "// heddle items")) {
            graph[function].facts.calls_items = true;
        } else if (line[0] != '.') {
            note_ptx_instruction(graph[function], words);
            add_references(graph, function, words, words[0].starts_with("mov"));
        }
    }
    return graph;
}

SymbolGraph read_host_assembly(std::string_view text) {
    SymbolGraph graph;
    std::string_view section = ".text", function, data;
    for (std::string_view line : core::split(text, '\n')) {
        line = core::trim(line.substr(0, std::min(line.find_first_of("#\""), line.find("//"))));
        const std::vector<std::string_view> words = words_of(line);
        if (words.empty()) continue;
        const Token first{words[0]};
        const bool in_code = section.starts_with(".text");
        if (first.is_any_of({".text", ".data", ".bss", ".section"})) {
            section = first == ".section" && words.size() > 1 ? words[1] : words[0];
        } else if (line.ends_with(':') && !in_code) {
            graph[data = words[0]].is_writable_variable =
                starts_with_any(section, {".data", ".bss"}) && !section.starts_with(".data.rel.ro");
        } else if (line.ends_with(':')) {
            if (!words[0].starts_with(".L")) graph[function = words[0]].is_code = true;
        } else if (first == ".comm" && words.size() > 1) {
            graph[words[1]].is_writable_variable = true;
        } else if ((first == ".set" && words.size() == 3) || (contains(line, " = ") && words.size() == 2)) {
            add_references(graph, words[words.size() - 2], {&words.back(), 1}, false);
        } else if (first.is_any_of({".quad", ".xword"})) {
            add_references(graph, in_code ? function : data, std::span(words).subspan(1), true);
        } else if (words[0][0] != '.') {
            note_host_instruction(graph[function], line, words);
            add_references(graph, function, words, starts_with_any(words[0], {"mov", "lea", "adr"}));
        }
    }
    return graph;
}

}  // namespace heddle::source
