#include "compute/cpu/guards/probe_writer.h"

#include <fmt/core.h>

#include <cstddef>
#include <utility>

namespace heddle::compute::cpu_guards {

std::size_t ProbeWriter::add(Probe probe) {
    static_assert(sizeof(Probe) == 16);
    out += fmt::format(".Lprobe{}:\n", count_);
    table_ += fmt::format(
        ".long .Lprobe{}-heddle_code, {}, {}, {}\n", count_, probe.site, probe.value,
        static_cast<unsigned>(probe.kind) | (probe.may_keep_frame ? 1U << 16U : 0) | unsigned{probe.alignment} << 24U);
    return count_++;
}

void ProbeWriter::add_with_miss(Probe probe, std::string_view code) {
    // A debugger steps through a line only if all of its code is in one piece.
    if (is_debug_)
        out += fmt::format("jmp .Lprobe{0}\n.Lmiss{0}:\n{1}", count_, code);
    else
        cold_ += fmt::format(".Lmiss{0}:\n{1}jmp .Lprobe{0}\n", count_, code);
    add(probe);
}

// LAHF and SAHF are many times quicker than PUSHF and POPF, but leave out the overflow flag.
void ProbeWriter::save_flags(bool is_needed) {
    if (is_needed) out += fmt::format("movq %rax, %gs:{}\nlahf\nseto %al\n", offsetof(State, spilled_rax));
}

void ProbeWriter::restore_flags(bool is_needed) {
    if (is_needed) out += fmt::format("addb $127, %al\nsahf\nmovq %gs:{}, %rax\n", offsetof(State, spilled_rax));
}

void ProbeWriter::access(Probe probe, std::string_view address, std::string_view instruction, const Context& context) {
    const std::string_view spare = context.spare;
    const bool is_thread_local = address.starts_with("%gs:");
    if (context.is_spare_in_use) out += fmt::format("movq {}, %gs:{}\n", spare, offsetof(State, spilled));
    out += fmt::format("leaq {}, {}\n", address.substr(is_thread_local ? 4 : 0), spare);
    save_flags(context.needs_flags);
    if (is_thread_local) out += fmt::format("addq %gs:{}, {}\n", offsetof(State, self), spare);
    if (probe.alignment > 1) out += fmt::format("testq ${}, {}\njnz .Lmiss{}\n", probe.alignment - 1, spare, count_);
    const std::size_t range = sizeof(State) + count_ * sizeof(CachedRange);
    out += fmt::format("cmpq %gs:{0}, {2}\njb .Lmiss{3}\ncmpq %gs:{1}, {2}\njae .Lmiss{3}\n",
                       range + offsetof(CachedRange, first), range + offsetof(CachedRange, end), spare, count_);
    const std::string swap = spare == "%r11" ? "" : fmt::format("xchgq {}, %r11\n", spare);
    add_with_miss(probe, fmt::format("{1}pushq ${0}\ncall heddle_serve\n{1}", count_, swap));
    restore_flags(context.needs_flags);
    out.append(instruction) += '\n';
    if (context.is_spare_in_use) out += fmt::format("movq %gs:{}, {}\n", offsetof(State, spilled), spare);
}

void ProbeWriter::poll(Probe probe, bool needs_flags) {
    save_flags(needs_flags);
    out += fmt::format("subq $1, %gs:{}\njs .Lmiss{}\n", offsetof(State, fuel), count_);
    add_with_miss(probe, fmt::format("pushq ${}\ncall heddle_serve\n", count_));
    restore_flags(needs_flags);
}

void ProbeWriter::test_stack(unsigned site, bool needs_flags) {
    save_flags(needs_flags);
    out += fmt::format("cmpq %gs:{}, %rsp\njl .Lmiss{}\n", offsetof(State, own.stack_limit), count_);
    add_with_miss({0, site, 0, Probe::Kind::stack_overflow},
                  fmt::format("movl ${}, %eax\njmp heddle_leave\n", count_ + 1));
    restore_flags(needs_flags);
}

void ProbeWriter::call_engine(Probe probe) {
    const std::size_t number = add(probe);
    out += fmt::format("pushq ${}\ncall heddle_serve\n", number);
}

void ProbeWriter::end_thread(Probe probe) {
    const std::size_t number = add(probe);
    out += fmt::format("movl ${}, %eax\njmp heddle_leave\n", number + 1);
}

void ProbeWriter::note_call(unsigned site) {
    out += fmt::format("movl ${}, %gs:{}\n", site, offsetof(State, own.last_call));
}

void ProbeWriter::note_straying() {
    out += fmt::format("movl $1, %gs:{}\n", offsetof(State, strayed));
}

void ProbeWriter::end_function() {
    out += std::exchange(cold_, {});
}

std::size_t ProbeWriter::finish() {
    out += ".text\nheddle_code_end:\n.section .rodata\n.balign 4\nheddle_probes:\n" + table_ + "heddle_probes_end:\n";
    return count_;
}

}  // namespace heddle::compute::cpu_guards
