#include "compute/cpu/guards/abi.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "compute/source/hiding.h"

namespace heddle::compute::cpu_guards {
namespace {

// heddle_locate() returns the calling thread's State.
// heddle_enter(work, kernel, first, end, run) calls `run` with the rest. It returns 0, or if a guard jumps to
// heddle_leave, one more than the number of that guard's probe.
// heddle_serve calls the engine, and keeps every register that the engine does not choose to change.
constexpr const char* stubs = R"(.text
.type heddle_locate, @function
heddle_locate:
push %rax
leaq heddle_state@tlsld(%rip), %rdi
call __tls_get_addr@PLT
leaq heddle_state@dtpoff(%rax), %rax
pop %rcx
ret
.type heddle_enter, @function
heddle_enter:
.cfi_startproc
.irp name, rbp, rbx, r12, r13, r14, r15
push %\name
.cfi_adjust_cfa_offset 8
.cfi_rel_offset %\name, 0
.endr
push %rax
.cfi_adjust_cfa_offset 8
movq %rsp, %gs:{stack_top}
leaq -{stack_bytes}(%rsp), %rax
movq %rax, %gs:{stack_limit}
call *%r8
xorl %eax, %eax
heddle_leave:
movq %gs:{stack_top}, %rsp
.irp name, rcx, r15, r14, r13, r12, rbx, rbp
pop %\name
.endr
ret
.cfi_endproc
.type heddle_serve, @function
heddle_serve:
.cfi_startproc
.irp name, rbp, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
push %\name
.cfi_adjust_cfa_offset 8
.cfi_rel_offset %\name, 0
.endr
movq %rsp, %rbp
.cfi_def_cfa_register %rbp
movq %rsp, %rdi
andq $-32, %rsp
subq $512, %rsp
.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
{move} %{width}mm\n, 32*\n(%rsp)
.endr
{clear}
movq %gs:{worker}, %rsi
call *%gs:{serve}
testb %al, %al
jnz 1f
movl {probe}(%rbp), %eax
incl %eax
jmp heddle_leave
1:
.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
{move} 32*\n(%rsp), %{width}mm\n
.endr
movq %rbp, %rsp
.irp name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp
pop %\name
.endr
ret $8
.cfi_endproc
.section .data.rel.ro, "aw"
.balign 8
__dso_handle:
__asan_option_detect_stack_use_after_return:
.quad 1
)";

}  // namespace

std::string describe_variable(std::string_view symbol, bool is_thread_local) {
    if (symbol == "heddle_dynamic_shared") return "the dynamic __shared__ array";
    if (symbol.starts_with("heddle_constant_")) return std::string(local_array);
    const std::string mangled(symbol);
    const std::unique_ptr<char, void (*)(void*)> plain(
        mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr) : nullptr,
        std::free);
    const std::string whole = source::restore_names(plain ? plain.get() : mangled);
    const std::size_t scope = whole.rfind("::", whole.ends_with('>') ? whole.find('<') : std::string::npos);
    const std::string name = whole.substr(scope == std::string::npos ? 0 : scope + 2);
    // The compiler's own symbols are guard variables, vtables and the like, and names that C++ could not have.
    for (const char* start : {"_ZG", "_ZT", "_ZN6heddle6detail", ".", "DW.", "completed."}) {
        if (symbol.starts_with(start)) return {};
    }
    if (name.starts_with("heddle_") || name.starts_with("__")) return {};
    return (is_thread_local ? "the __shared__ array " : "the variable ") + name;
}

std::string write_stubs(bool has_avx) {
    return fmt::format(fmt::runtime(stubs), fmt::arg("stack_top", offsetof(State, own.stack_top)),
                       fmt::arg("stack_limit", offsetof(State, own.stack_limit)),
                       fmt::arg("stack_bytes", thread_stack_bytes), fmt::arg("serve", offsetof(State, serve)),
                       fmt::arg("probe", offsetof(Registers, probe)), fmt::arg("worker", offsetof(State, worker)),
                       fmt::arg("move", has_avx ? "vmovaps" : "movaps"), fmt::arg("width", has_avx ? "y" : "x"),
                       fmt::arg("clear", has_avx ? "vzeroupper" : ""));
}

}  // namespace heddle::compute::cpu_guards
