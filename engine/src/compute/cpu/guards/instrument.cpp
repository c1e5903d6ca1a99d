#include "compute/cpu/guards/instrument.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compute/cpu/guards/data_layout.h"
#include "compute/cpu/guards/library_calls.h"
#include "compute/cpu/guards/loops.h"
#include "compute/cpu/guards/probe_writer.h"
#include "compute/cpu/guards/sites.h"
#include "core/text.h"

namespace heddle::compute::cpu_guards {
namespace {

using core::contains;
using Action = source::GuardSite::Action;
using Kind = Probe::Kind;

/// The address sanitizer starts a live frame of local arrays with the first of these, and a dead one with the second.
constexpr std::string_view live_frame_mark = "$1102416563", dead_frame_mark = "$1172321806";

/// "tile" for `%fs:4+tile@tpoff(%rax)`.
std::string_view symbol_in(std::string_view operand) {
    operand = operand.substr(0, operand.find_first_of("(@"));
    operand.remove_prefix(
        std::min(operand.find_first_not_of("$*-+0123456789", operand.rfind(':') + 1), operand.size()));
    return operand.substr(0, operand.find_first_of("+-"));
}

/// Guards the functions of a listing, one at a time.
class Instrumenter {
public:
    Instrumenter(const Listing& listing, const source::SourceSet& sources, bool is_debug)
        : listing_(listing),
          layout_(listing, is_debug),
          statements_(find_loop_statements(sources)),
          probes_(is_debug) {}

    void run(bool has_avx, Instrumented& result) {
        std::string& out = probes_.out;
        out = ".section .data.rel.ro, \"aw\"\nheddle_constants:\n" + write_stubs(has_avx) + ".text\nheddle_code:\n";
        std::size_t done = 0;
        for (const Listing::Function& function : listing_.functions) {
            for (; done < function.first; ++done) layout_.write(listing_.lines[done], out);
            guard(function);
            done = function.end;
        }
        for (; done < listing_.lines.size(); ++done) layout_.write(listing_.lines[done], out);
        const std::size_t probe_count = probes_.finish();
        out += "heddle_frames:\n" + core::join(frames_, "");
        layout_.finish(probe_count, out);
        result.assembly = std::move(out);
        result.sites = sites_.finish();
        for (const auto& [label, line] : listing_.labels) {
            if (!label.starts_with("heddle_address_")) continue;
            const std::string_view kernel = listing_.lines[line + 1].arguments();
            result.unguarded.emplace(kernel, sites_.find_unguarded(kernel));
        }
    }

private:
    /// What is known of the function that is being guarded.
    struct Facts {
        source::Place place = {};
        bool has_frame_pointer = false, uses_r11 = false, calls = false;
        bool has_local_arrays = false, moves_local_arrays = false;
        unsigned frame = 0;  ///< Where the layout of its local arrays starts.
    };

    /// The address sanitizer describes a frame as a count, and then each variable's offset, size, and name's length
    /// and name. The table gets the count, and the offsets and sizes.
    void note_frame(std::string_view symbol) {
        const auto label = listing_.labels.find(symbol);
        if (label == listing_.labels.end() || !symbol.starts_with(".L")) return;
        std::string text;
        // GCC splits a long string.
        for (const Line& line : std::span(listing_.lines).subspan(label->second + 1)) {
            const std::string_view word = line.directive();
            if (word == ".ascii" || word == ".string" || word == ".asciz") text += unquote(line.arguments());
            if (word != ".ascii") break;
        }
        std::size_t at = 0;
        const auto take = [&] {
            const std::size_t start = std::min(at, text.size());
            at = std::min(text.find(' ', start), text.size()) + 1;
            return core::to_number<unsigned>(std::string_view(text).substr(start, at - 1 - start)).value_or(0);
        };
        std::vector<unsigned> words{take()};
        for (unsigned i = 0; i < words[0] && at < text.size(); ++i) {
            words.insert(words.end(), {take(), take()});
            const unsigned name_length = take();
            at += name_length + 1;
        }
        if (words.size() < 3 || words.size() != 1 + 2 * std::size_t{words[0]} || words[1] < 32) return;
        facts_.frame = static_cast<unsigned>(frames_.size());
        for (const unsigned word : words) frames_.push_back(fmt::format(".long {}\n", word));
    }

    void survey(const Listing::Function& function) {
        facts_ = {};
        for (std::size_t i = function.first; i < function.end; ++i) {
            const Line& line = listing_.lines[i];
            facts_.has_frame_pointer |=
                line.text == ".cfi_def_cfa_register 6" || line.text == ".cfi_def_cfa_register %rbp";
            if (!line.instruction) continue;
            if (facts_.place.line == 0) facts_.place = line.place;
            facts_.uses_r11 |= contains(line.text, "%r11");
            facts_.calls |= line.instruction->is_call();
            facts_.moves_local_arrays |= contains(line.text, "__asan_stack_malloc");
            facts_.has_local_arrays |= contains(line.text, live_frame_mark) && !line.instruction->memory().empty();
            for (const std::string_view operand : line.instruction->operands) {
                if (!contains(operand, "%rip")) continue;
                const std::string_view symbol = symbol_in(operand);
                if (symbol.starts_with(".L")) note_frame(symbol);
                if (std::string object = layout_.describe(symbol); !object.empty()) own_->objects.insert(object);
                if (!line.instruction->is_call() && !symbol.starts_with(".L")) own_->calls.emplace(0, symbol);
            }
        }
        if (facts_.moves_local_arrays) own_->objects.emplace(local_array);
        if (facts_.moves_local_arrays && facts_.frame == 0)
            own_->unguarded = "local arrays that the compiler does not describe";
        if (facts_.has_local_arrays && !facts_.moves_local_arrays)
            own_->unguarded = "the local arrays of a function that has over 64 KiB of them, or inline assembly";
    }

    void guard(const Listing::Function& function) {
        const bool is_heddles =
            contains(function.name, "6heddle6detail9Unguarded") || function.name.starts_with("heddle_function_");
        own_ = &sites_.functions[function.name];
        if (!is_heddles) survey(function);
        const std::map<std::size_t, Loop> loops = find_loops(listing_, function, statements_);
        bool has_begun = is_heddles || (!facts_.calls && facts_.place.line == 0);
        for (std::size_t i = function.first; i < function.end; ++i) {
            const Line& line = listing_.lines[i];
            // Before any label, since a loop may start with the function.
            const bool is_target = i > function.first && line.is_label() && line.text.find_first_of("0123456789") == 2;
            if (!has_begun && (line.instruction || is_target || line.text.starts_with(".LBB"))) {
                has_begun = true;
                probes_.test_stack(sites_.add({facts_.place}), false);
                probes_.poll({0, sites_.add({facts_.place}), 0, Kind::entry}, false);
            }
            if (!line.instruction) {
                layout_.write(line, probes_.out);
            } else if (is_heddles) {
                keep(line);
            } else {
                if (const auto loop = loops.find(i); loop != loops.end())
                    probes_.poll({0, sites_.add({loop->second.place}), loop->second.nesting, Kind::loop},
                                 listing_.needs_flags(i));
                guard_instruction(i);
            }
        }
        // The compiler leaves nothing where it thinks that no thread can come.
        probes_.end_thread({0, sites_.add({listing_.lines[function.end - 1].place}), 0, Kind::trap});
        probes_.end_function();
    }

    void keep(const Line& line) { probes_.out.append(layout_.relocate(line.text)) += '\n'; }

    Probe probe_at(const Line& line, Kind kind, Action action = Action::none, unsigned size_bytes = 0) {
        // An atomic function that the processor lacks is a read, and then a loop of compare-and-swap.
        if (action != Action::none && line.file.ends_with("cpu_atomics.cuh")) action = Action::atomic;
        const unsigned site = sites_.add({line.place, action, size_bytes});
        if (action != Action::none) own_->accesses.insert(site);
        return {0, site, size_bytes, kind};
    }

    void guard_instruction(std::size_t index) {
        const Line& line = listing_.lines[index];
        const Instruction& instruction = *line.instruction;
        if (instruction.is({"ud2", "ud1", "int3"})) return probes_.end_thread(probe_at(line, Kind::trap));
        if (instruction.is_call() || instruction.is_indirect()) return guard_call(line);
        if (instruction.is({"movs", "stos"})) return guard_string(line);
        const std::string_view memory = instruction.memory();
        if (memory.empty() || is_safe(instruction))
            keep(line);
        else if (!is_sanitizers(instruction))
            guard_access(index);

        // A small frame fits in the room that is left below the stack's limit.
        if (instruction.operands.size() != 2 || instruction.operands[1] != "%rsp") return;
        const std::string_view amount = instruction.operands[0];
        const bool is_variable = !amount.starts_with('$') && !contains(amount, "%rbp") && !instruction.is({"lea"});
        if (is_variable && !facts_.has_local_arrays) own_->unguarded = "memory from alloca";
        if (is_variable || (amount.starts_with('$') && amount.size() > 4))
            probes_.test_stack(sites_.add({facts_.place}), listing_.needs_flags(index + 1));
    }

    /// Whether it is to the function's own frame, to a constant of the compiler's or to a built-in variable.
    [[nodiscard]] bool is_safe(const Instruction& instruction) const {
        const std::string_view memory = instruction.memory();
        // The handler of a division by zero cannot read through GS.
        if (memory.starts_with("%fs:")) return !contains(memory, "(") && !instruction.is({"div", "idiv"});
        if (memory.ends_with("(%rip)"))
            return contains(memory, "@") || (symbol_in(memory).starts_with(".L") && !memory.starts_with(".L__const"));
        return memory.ends_with("(%rsp)") || (facts_.has_frame_pointer && memory.ends_with("(%rbp)"));
    }

    /// Whether it only keeps the address sanitizer's records, which nothing reads.
    [[nodiscard]] bool is_sanitizers(const Instruction& instruction) const {
        if (!facts_.has_local_arrays || !contains(instruction.mnemonic, "mov") || !instruction.writes_memory())
            return false;
        const std::string_view memory = instruction.memory(), value = instruction.operands[0];
        return value == live_frame_mark || value == dead_frame_mark ||
               core::to_number<std::uintptr_t>(memory.substr(0, memory.find('('))).value_or(0) - shadow_offset < 0x8000;
    }

    void guard_access(std::size_t index) {
        const Line& line = listing_.lines[index];
        const Instruction& instruction = *line.instruction;
        if (instruction.size_bytes() == 0) {
            own_->unguarded = fmt::format("the instruction {}", instruction.mnemonic);
            return keep(line);
        }
        const std::string_view memory = instruction.memory();
        const auto start = static_cast<std::size_t>(memory.data() - line.text.data());
        const std::string_view before = line.text.substr(0, start), after = line.text.substr(start + memory.size());
        const auto names = [&](std::string_view name) { return contains(before, name) || contains(after, name); };
        // An instruction that names a high byte cannot name the registers from R8 on.
        ProbeWriter::Context context{listing_.needs_flags(index)};
        if (names("%ah") || names("%bh") || names("%ch") || names("%dh")) context.spare = names("si") ? "%rdi" : "%rsi";
        for (const char* other : {"%r10", "%r9", "%r8"}) {
            if (names(context.spare)) context.spare = other;
        }
        context.is_spare_in_use = facts_.uses_r11 || context.spare != "%r11";

        const bool writes = instruction.writes_memory();
        const Action action = instruction.is_atomic() ? Action::atomic : writes ? Action::write : Action::read;
        Probe probe = probe_at(line, writes ? Kind::write : Kind::read, action, instruction.size_bytes());
        probe.may_keep_frame = facts_.moves_local_arrays && !contains(memory, ",");
        const bool would_fault = contains(instruction.mnemonic, "movap") || contains(instruction.mnemonic, "movdqa");
        probe.alignment = static_cast<std::uint8_t>(would_fault ? probe.value : std::clamp(line.alignment, 1U, 16U));
        probes_.access(probe, layout_.relocate(memory),
                       layout_.relocate(fmt::format("{}({}){}", before, context.spare, after)), context);
    }

    void guard_string(const Line& line) {
        const Instruction& instruction = *line.instruction;
        const auto size_bytes = 1U << std::string_view("bwlq").find(instruction.mnemonic.back()) % 4;
        const bool is_repeated = instruction.prefix == "rep";
        probes_.out += is_repeated ? "pushfq\n" : "pushfq\npushq %rcx\nmovl $1, %ecx\n";
        call_for_range(line, instruction.mnemonic.starts_with("movs") ? Kind::copy : Kind::fill, size_bytes);
        probes_.out += is_repeated ? "popfq\n" : "popq %rcx\npopfq\n";
    }

    void call_for_range(const Line& line, Kind kind, unsigned element_bytes) {
        Probe first = probe_at(line, kind, kind == Kind::fill ? Action::write : Action::read);
        first.value = element_bytes;
        probes_.call_engine(first);
        if (kind != Kind::fill) probes_.add(probe_at(line, kind, kind == Kind::copy ? Action::write : Action::read));
    }

    void guard_call(const Line& line) {
        const Instruction& instruction = *line.instruction;
        const std::string_view callee = instruction.target();
        const unsigned site = sites_.add({line.place});
        const bool is_library = !instruction.is_indirect() && !is_defined(callee);
        const LibraryCall call = is_library ? classify_call(callee) : LibraryCall{};
        if (call.is_dropped) return;
        if (call.replacement) return replace_call(line, *call.replacement);
        if (line.place.line != 0) probes_.note_call(site);
        own_->calls.emplace(site, callee);
        for (const auto& [name, size_bytes] : call.outputs)
            probes_.access(probe_at(line, Kind::write, Action::write, size_bytes), fmt::format("({})", name),
                           fmt::format("movq %r11, {}", name), {});
        if (!call.is_known) own_->unguarded = fmt::format("its call of the library function {}", callee);
        // A barrier calls the engine's scheduler through a pointer.
        if (!call.is_known || (instruction.is_indirect() && !line.file.ends_with("cpu_warps.cuh")))
            probes_.note_straying();
        if (instruction.memory().empty() || is_safe(instruction)) return keep(line);
        probes_.access(probe_at(line, Kind::read, Action::read, 8), layout_.relocate(instruction.memory()),
                       fmt::format("{} *(%r11)", instruction.mnemonic), {});
    }

    void replace_call(const Line& line, Kind kind) {
        if (kind == Kind::trap || kind == Kind::fatal_assertion) return probes_.end_thread(probe_at(line, kind));
        if (kind == Kind::fill || kind == Kind::copy || kind == Kind::compare) return call_for_range(line, kind, 0);
        Probe probe = probe_at(line, kind);
        if (kind == Kind::frame) probe = {0, sites_.add({facts_.place}), facts_.frame, kind};
        // These forms of `new` are also given an alignment.
        if (kind == Kind::allocate) probe.value = contains(line.text, "align_val_t") ? 1 : 0;
        probes_.call_engine(probe);
    }

    [[nodiscard]] bool is_defined(std::string_view symbol) const {
        return listing_.labels.contains(symbol) ||
               std::ranges::any_of(aliases_, [&](const auto& alias) { return alias == symbol; });
    }

    std::vector<std::string_view> find_aliases() {
        std::vector<std::string_view> names;
        for (const Line& line : listing_.lines) {
            if (!line.text.starts_with(".set") || line.section == Line::Section::verbatim) continue;
            const std::vector<std::string_view> parts = core::split(line.arguments(), ',');
            sites_.functions[names.emplace_back(parts.at(0))].calls.emplace(0, core::trim(parts.at(1)));
        }
        return names;
    }

    const Listing& listing_;
    DataLayout layout_;
    std::vector<LoopStatement> statements_;
    ProbeWriter probes_;
    SiteTable sites_;
    std::vector<std::string_view> aliases_ = find_aliases();
    std::vector<std::string> frames_{".long 0\n"};
    SiteTable::Function* own_ = nullptr;
    Facts facts_;
};

/// Whether it names a symbol that it does not define, and that starts with `_`, as all of that library's do.
bool names_cpp_library(const Listing& listing) {
    const auto is_missing = [&](std::string_view operand) {
        const std::string_view symbol = symbol_in(operand);
        return symbol.starts_with('_') && !symbol.starts_with("__asan_") && !symbol.starts_with("__ubsan_") &&
               !listing.labels.contains(symbol);
    };
    return std::ranges::any_of(listing.lines, [&](const Line& line) {
        return line.instruction ? std::ranges::any_of(line.instruction->operands, is_missing)
                                : line.text.starts_with(".quad") && is_missing(line.arguments());
    });
}

}  // namespace

Instrumented instrument(std::string_view assembly, const source::SourceSet& sources, bool is_debug, bool has_avx) {
    const Listing listing(assembly, sources);
    Instrumented result;
    Instrumenter(listing, sources, is_debug).run(has_avx, result);
    result.needs_cpp_library = names_cpp_library(listing);
    std::string own_address = "(none)";
    for (const Line& line : listing.lines) {
        // Clang's sanitizer notes a function's address in its frame, but nothing calls through that.
        if (line.section == Line::Section::code && line.is_label() && line.text[0] != '.')
            own_address = fmt::format("\t{}(%rip),", line.label());
        const bool is_noise = line.section == Line::Section::verbatim || line.directive() == ".loc" ||
                              (line.section == Line::Section::debug && line.directive() != ".set");
        if (!is_noise && !contains(line.text, own_address)) result.original.append(line.text) += '\n';
    }
    return result;
}

}  // namespace heddle::compute::cpu_guards
