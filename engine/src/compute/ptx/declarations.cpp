// Reads declarations of variables, parameters and registers, and turns initialisers into bytes and relocations.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "compute/ptx/operands.h"
#include "compute/ptx/reader.h"

namespace heddle::ptx {
namespace {

constexpr std::uint64_t max_size_bytes = std::uint64_t{1} << 40, max_initialiser_bytes = std::uint64_t{1} << 28;
constexpr std::size_t max_dimensions = 16;

std::optional<Space> space_named(std::string_view directive) {
    if (directive == ".reg") return Space::reg;
    if (directive == ".param") return Space::param;
    if (directive == ".global") return Space::global;
    if (directive == ".const") return Space::constant;
    if (directive == ".shared") return Space::shared;
    if (directive == ".local") return Space::local;
    if (directive == ".tex") return Space::other;
    return std::nullopt;
}

/// The space, the type and the alignment. `size_bytes` is that of one element.
Variable read_specifiers(Lexer& lexer) {
    Variable variable;
    variable.ptx_line = lexer.peek().line;
    if (!is_at_declaration(lexer)) lexer.fail_expecting("a state space");
    variable.space = *space_named(lexer.take().text);
    bool is_pointer = false;  // What follows `.ptr` describes the memory that a parameter points to.
    while (lexer.at(Token::Kind::directive)) {
        const std::string_view word = lexer.take().text.substr(1);
        if (word == "align") {
            const std::uint32_t alignment = read_count(lexer, 1U << 24U);
            if (!std::has_single_bit(alignment)) lexer.fail("an alignment is not a power of two");
            if (!is_pointer) variable.alignment_bytes = alignment;
        } else if (word == "ptr") {
            is_pointer = true;
        } else if (word == "attribute") {
            for (int depth = 0; depth += lexer.at('(') ? 1 : lexer.at(')') ? -1 : 0, lexer.take(), depth > 0;) continue;
        } else if (word == "v2" || word == "v4" || word == "v8") {
            variable.vector_length = static_cast<std::uint32_t>(word[1] - '0');
        } else if (word == "texref" || word == "samplerref" || word == "surfref") {
            variable.space = variable.space == Space::param ? Space::param : Space::other;
            variable.type = "u64";
        } else if (size_of_type(word) > 0) {
            variable.type = word;
        }
    }
    if (variable.type.empty()) lexer.fail_expecting("a type");
    const std::uint32_t element_bytes = size_of_type(variable.type) * variable.vector_length;
    variable.size_bytes = element_bytes;
    variable.alignment_bytes = std::max(variable.alignment_bytes, element_bytes);
    return variable;
}

std::uint64_t bits_as(std::string_view type, const Operand& constant) {
    const auto bits = static_cast<std::uint64_t>(constant.value);
    if (type == "f32" && constant.kind == Operand::Kind::float64)
        return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
    if (type == "f64" && constant.kind == Operand::Kind::float32)
        return std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
    return bits;
}

/// A constant, `symbol+4`, `generic(symbol)+4`, or one byte of any of those: `0xFF00(symbol)`.
void read_value(Lexer& lexer, Variable& variable, std::uint64_t offset_bytes) {
    const std::uint32_t size_bytes = size_of_type(variable.type);
    if (offset_bytes + size_bytes > max_initialiser_bytes) lexer.fail("an initialiser is too large");
    variable.initial.resize(std::max<std::uint64_t>(variable.initial.size(), offset_bytes + size_bytes));

    Relocation relocation{offset_bytes, size_bytes, 0, {}};
    Operand value = read_operand(lexer);
    const bool is_masked = value.kind == Operand::Kind::integer && value.value != 0 && lexer.accept('(');
    if (is_masked) {
        relocation.shift_bits = static_cast<std::uint32_t>(std::countr_zero(static_cast<std::uint64_t>(value.value)));
        value = read_operand(lexer);
    }
    if (value.name == "generic" && lexer.accept('(')) {
        relocation.is_generic = true;
        value = read_operand(lexer);
        lexer.expect(')');
        if (lexer.at('+') || lexer.at('-')) value.value = read_operand(lexer).value;
    }
    if (is_masked) lexer.expect(')');

    if (value.kind > Operand::Kind::float64) lexer.fail("an initial value is neither a constant nor an address");
    if (value.kind == Operand::Kind::name) {
        relocation.symbol = value.name;
        relocation.addend = value.value;
        variable.relocations.push_back(relocation);
        return;
    }
    const std::uint64_t bits = bits_as(variable.type, value) >> relocation.shift_bits;
    for (std::uint32_t i = 0; i < std::min(size_bytes, 8U); ++i)
        variable.initial[offset_bytes + i] = static_cast<std::uint8_t>(bits >> (8 * i));
}

/// `strides` has the bytes between the items of each level of braces. Returns where the next item would go.
std::uint64_t read_values(Lexer& lexer, Variable& variable, std::span<const std::uint64_t> strides, std::uint64_t at) {
    if (strides.empty() || !lexer.accept('{')) {
        read_value(lexer, variable, at);
        return at + size_of_type(variable.type);
    }
    while (!lexer.accept('}')) {
        const bool is_nested = lexer.at('{');
        const std::uint64_t end = read_values(lexer, variable, strides.subspan(1), at);
        at = is_nested ? at + strides[0] : end;
        if (at > max_size_bytes) lexer.fail("an initialiser is too large");
        if (!lexer.at('}')) lexer.expect(',');
    }
    return at;
}

void read_declarator(Lexer& lexer, Variable& variable) {
    variable.name = lexer.expect(Token::Kind::word, "a name");
    if (lexer.accept('<')) {
        variable.count = read_count(lexer);
        lexer.expect('>');
    }
    std::vector<std::uint64_t> strides;  // First the lengths, outermost first.
    while (lexer.accept('[')) {
        if (strides.size() == max_dimensions) lexer.fail("an array has too many dimensions");
        strides.push_back(lexer.at(']') ? 0 : static_cast<std::uint64_t>(read_operand(lexer).value));
        lexer.expect(']');
    }
    for (std::size_t i = strides.size(); i-- > 0;) {
        const std::uint64_t length = std::exchange(strides[i], variable.size_bytes);
        if (length > 0 && variable.size_bytes > max_size_bytes / length) lexer.fail("an array is too large");
        variable.size_bytes *= length;
    }
    if (!lexer.accept('=')) return;

    if (variable.vector_length > 1) strides.push_back(size_of_type(variable.type));
    const std::uint64_t end = read_values(lexer, variable, strides, 0);
    if (variable.size_bytes == 0) variable.size_bytes = end;
    if (variable.initial.size() > variable.size_bytes)
        lexer.fail(std::string(variable.name) + " has more initial values than elements");
}

}  // namespace

std::uint32_t size_of_type(std::string_view type) {
    if (type == "pred") return 1;
    if (type == "bf16") return 2;
    if (type == "f16x2" || type == "bf16x2" || type == "tf32" || type == "u16x2" || type == "s16x2") return 4;
    if (type.empty() || std::string_view("busf").find(type[0]) == std::string_view::npos) return 0;
    const std::string_view bits = type.substr(1);
    return bits == "32" ? 4 : bits == "64" ? 8 : bits == "16" ? 2 : bits == "8" ? 1 : bits == "128" ? 16 : 0;
}

bool is_at_declaration(const Lexer& lexer) {
    return lexer.at(Token::Kind::directive) && space_named(lexer.peek().text);
}

Variable read_parameter(Lexer& lexer) {
    const Token first = lexer.peek();
    Variable variable = read_specifiers(lexer);
    read_declarator(lexer, variable);
    variable.text = lexer.text_since(first);
    return variable;
}

void read_declaration(Lexer& lexer, const Token& first, std::vector<Variable>& variables) {
    const std::size_t start = variables.size();
    const Variable common = read_specifiers(lexer);
    do {
        read_declarator(lexer, variables.emplace_back(common));
    } while (lexer.accept(','));
    lexer.expect(';');
    for (Variable& variable : std::span(variables).subspan(start)) {
        variable.text = lexer.text_since(first);
        variable.is_extern = first.text == ".extern";
    }
}

}  // namespace heddle::ptx
