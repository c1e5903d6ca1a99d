#include "compute/cpu/guards/x86.h"

#include <algorithm>

#include "core/text.h"

namespace heddle::compute::cpu_guards {
namespace {

using core::contains;

bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

/// In vector mnemonics, d is 4 bytes, as l is in the others.
unsigned size_of_letter(char letter) {
    return letter == 'b' ? 1 : letter == 'w' ? 2 : letter == 'l' || letter == 'd' ? 4 : letter == 'q' ? 8 : 0;
}

bool is_register(std::string_view operand) {
    return operand.starts_with('%') && !contains(operand, ":");
}

unsigned size_of_register(std::string_view name) {
    if (name.size() > 2 && name[1] == 'r' && name[2] <= '9')
        return name.back() <= '9' ? 8 : size_of_letter(name.back());
    return name[1] == 'r' ? 8 : name[1] == 'e' ? 4 : name.ends_with('l') || name.ends_with('h') ? 1 : 2;
}

/// `name` has no leading v, and `width` is that of the widest register.
unsigned vector_size(std::string_view name, unsigned width) {
    if (contains(name, "gather") || contains(name, "maskmov")) return 0;
    if (name.starts_with("cvtsi2")) return name.ends_with('q') ? 8 : 4;
    if (starts_with_any(name, {"cvtss", "cvttss", "insertps", "extractps"}) || name == "movd") return 4;
    if (starts_with_any(name, {"cvtsd", "cvttsd", "movlp", "movhp", "movq"})) return 8;
    if (starts_with_any(name, {"cvtps2pd", "cvtdq2pd", "cvtph2ps", "cvtps2ph"})) return width / 2;
    if (name.starts_with("cvt") && name.ends_with('y')) return 32;
    if (starts_with_any(name, {"pmovsx", "pmovzx"}))
        return width * size_of_letter(name[6]) / std::max(size_of_letter(name[7]), 1U);
    if (starts_with_any(name, {"pbroadcast", "pinsr", "pextr"})) return size_of_letter(name.back());
    if (name.ends_with("128") && !name.starts_with("perm")) return 16;
    if (starts_with_any(name, {"psll", "psrl", "psra"}) && name.size() == 5) return 16;
    if (name == "movddup") return width == 16 ? 8 : width;
    if (name.starts_with('p')) return width;
    return name.ends_with("ss") ? 4 : name.ends_with("sd") ? 8 : width;
}

unsigned x87_size(std::string_view name) {
    if (name.ends_with('w')) return 2;
    if (name.starts_with("fi")) return name.ends_with('s') ? 2 : name.ends_with("ll") ? 8 : size_of_letter(name.back());
    return name.ends_with('s') ? 4 : name.ends_with('l') ? 8 : name.ends_with('t') ? 10 : 0;
}

}  // namespace

Instruction::Instruction(std::string_view text) {
    const auto take_word = [&] {
        const std::string_view word = text.substr(0, text.find_first_of(" \t;"));
        text.remove_prefix(std::min(text.find_first_not_of(" \t;", word.size()), text.size()));
        return word;
    };
    mnemonic = take_word();
    if (mnemonic == "lock" || mnemonic == "rep" || mnemonic == "notrack") {
        prefix = mnemonic;
        mnemonic = take_word();
    }
    int depth = 0;
    for (std::size_t start = 0, i = 0; i <= text.size() && !text.empty(); ++i) {
        if (i < text.size()) depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
        if (i < text.size() && (text[i] != ',' || depth > 0)) continue;
        operands.push_back(core::trim(text.substr(start, i - start)));
        start = i + 1;
    }
}

bool Instruction::is(std::initializer_list<std::string_view> stems) const {
    return std::ranges::any_of(stems, [&](std::string_view stem) {
        return mnemonic.size() == stem.size() + 1
                   ? mnemonic.starts_with(stem) && mnemonic.back() != 'd' && size_of_letter(mnemonic.back()) != 0
                   : mnemonic == stem;
    });
}

std::string_view Instruction::target() const {
    return (is_call() || is_jump()) && !is_indirect() ? operands[0].substr(0, operands[0].find('@')) : "";
}

bool Instruction::reads_flags() const {
    return (is_jump() && !is({"jmp"})) ||
           starts_with_any(mnemonic, {"set", "cmov", "fcmov", "adc", "adox", "sbb", "rcl", "rcr", "lahf", "pushf"});
}

bool Instruction::ends_flags() const {
    if (is({"sal", "shl", "shr", "sar"})) return operands[0] != "%cl";
    return contains(mnemonic, "comis") || is({"add", "sub", "cmp", "test", "and", "or", "xor", "neg", "imul", "mul",
                                              "div", "idiv", "xadd", "cmpxchg", "call", "ret", "ud2"});
}

std::string_view Instruction::memory() const {
    if (is({"lea", "nop"}) || mnemonic.starts_with("prefetch") || !target().empty()) return {};
    for (std::string_view operand : operands) {
        if (operand.starts_with('*')) operand.remove_prefix(1);
        if (!operand.starts_with('$') && !is_register(operand)) return operand;
    }
    return {};
}

unsigned Instruction::size_bytes() const {
    unsigned vector_width = 0, register_size = 0;
    for (const std::string_view operand : operands) {
        if (contains(operand, "%zmm") || contains(operand, "{")) return 0;
        if (operand.starts_with("%xmm") || operand.starts_with("%ymm"))
            vector_width = std::max(vector_width, operand[1] == 'x' ? 16U : 32U);
        else if (is_register(operand))
            register_size = size_of_register(operand);
    }
    const std::string_view name = mnemonic.substr(mnemonic.starts_with('v') ? 1 : 0);
    if (vector_width != 0 || name.starts_with("cvt")) return vector_size(name, vector_width);
    if (name.starts_with('f')) return x87_size(name);
    if (name.ends_with("mxcsr")) return 4;
    if (name.starts_with("set")) return 1;
    if (name == "cmpxchg16b") return 16;
    if (is({"call", "jmp", "push", "pop"})) return 8;
    if (name.size() == 6 && starts_with_any(name, {"movz", "movs"})) return size_of_letter(name[4]);
    // A shift's register is its count.
    if (register_size != 0 && !is({"sal", "shl", "shr", "sar", "rol", "ror"})) return register_size;
    return size_of_letter(name.back());
}

bool Instruction::writes_memory() const {
    if (is_atomic()) return true;
    if (operands.back() != memory() || mnemonic.ends_with("ldmxcsr")) return false;
    if (mnemonic.starts_with('f')) return starts_with_any(mnemonic, {"fst", "fist", "fnst"});
    return !is({"cmp", "test", "bt", "push", "mul", "imul", "div", "idiv"});
}

}  // namespace heddle::compute::cpu_guards
