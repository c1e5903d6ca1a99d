// What the rewriting in instrument.cpp needs of GCC and Clang.
#include <fmt/core.h>

#include "compute/cpu/guards/instrument.h"
#include "core/text.h"

namespace heddle::compute::cpu_guards {

std::vector<std::string> compiler_flags(bool is_gcc, bool is_debug) {
    // An access must stay one element of one line, each call a call, and an endless loop or a null pointer what it is.
    // Guards push below the stack pointer, and use R11 if it is free.
    constexpr std::string_view both =
        "-DHEDDLE_CPU_GUARDS -U_FORTIFY_SOURCE -fPIC -fno-lto -fplt -ftls-model=initial-exec -mno-red-zone "
        "-mno-avx512f "
        "-fsanitize=address -fno-sanitize-address-use-after-scope -fno-finite-loops -fno-jump-tables "
        "-fno-delete-null-pointer-checks -fno-optimize-sibling-calls -fno-threadsafe-statics -fno-stack-protector "
        "-fno-stack-clash-protection -fcf-protection=none -fasynchronous-unwind-tables -gdwarf-4 ";
    constexpr std::string_view gcc =
        "--param=asan-instrument-reads=0 --param=asan-instrument-writes=0 --param=asan-globals=0 "
        "--param=asan-memintrin=0 --param=asan-instrument-allocas=0 -ffixed-r11 -fno-ipa-ra -fno-ipa-icf "
        "-fno-gnu-unique -fno-tree-vectorize -fno-tree-slp-vectorize -fno-store-merging -fno-crossjumping "
        "-fno-tree-tail-merge -fno-aggressive-loop-optimizations -fno-tree-loop-distribute-patterns "
        "-fno-reorder-blocks-and-partition -fno-schedule-insns2 -gno-variable-location-views -dP "
        "-fno-ipa-reference-addressable";  // It keeps a variable that is only written, for the simulator.
    // Only this range of Clang's accesses is checked by its own code, and no file has as many.
    constexpr std::string_view clang =
        "-mllvm -asan-debug-min=2000000000 -mllvm -asan-debug-max=2000000000 -mllvm -asan-globals=0 "
        "-mllvm -asan-instrument-dynamic-allocas=0 -mllvm -asan-stack-dynamic-alloca=0 -mllvm -trap-unreachable "
        "-mllvm -combiner-store-merging=0 -mllvm -enable-tail-merge=0 -fsanitize-address-use-after-return=always "
        "-fno-vectorize -fno-slp-vectorize -fno-unroll-loops -fno-verbose-asm -fno-addrsig -fsanitize=alignment";
    const std::string all = fmt::format("{}{} {}", both, is_gcc ? gcc : clang, is_debug ? "-g" : "-g1");
    const std::vector<std::string_view> words = core::split(all, ' ');
    return {words.begin(), words.end()};
}

}  // namespace heddle::compute::cpu_guards
