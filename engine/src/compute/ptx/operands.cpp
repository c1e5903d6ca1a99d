// Recursive descent for operands, and precedence climbing for the constant expressions that inline PTX may hold.
#include "compute/ptx/operands.h"

#include <bit>
#include <charconv>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "core/text.h"

namespace heddle::ptx {
namespace {

using Kind = Operand::Kind;
constexpr int max_depth = 32;

std::optional<std::uint64_t> to_bits(std::string_view digits, int base) {
    std::uint64_t bits = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), bits, base);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(bits) : std::nullopt;
}

struct Constant {
    Kind kind = Kind::integer;
    std::uint64_t bits = 0;
};

Constant read_number(Lexer& lexer) {
    if (!lexer.at(Token::Kind::number)) lexer.fail_expecting("an operand");
    std::string_view text = lexer.peek().text;
    if (text.ends_with('U')) text.remove_suffix(1);
    const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | 0x20 : 0;
    Kind kind = prefix == 'f' ? Kind::float32 : prefix == 'd' ? Kind::float64 : Kind::integer;
    std::optional<std::uint64_t> bits;
    if (kind != Kind::integer) {
        if (text.size() == (kind == Kind::float32 ? 10U : 18U)) bits = to_bits(text.substr(2), 16);
    } else if (prefix == 'x' || prefix == 'b') {
        bits = to_bits(text.substr(2), prefix == 'x' ? 16 : 2);
    } else if (text.find_first_of(".eE") == std::string_view::npos) {
        bits = to_bits(text, text[0] == '0' ? 8 : 10);
    } else if (const std::optional<double> real = core::parse_number(text)) {
        kind = Kind::float64;
        bits = std::bit_cast<std::uint64_t>(*real);
    }
    if (!bits) lexer.fail_expecting("a number");
    lexer.take();
    return {kind, *bits};
}

Constant read_expression(Lexer& lexer, int depth, int min_precedence = 1);

Constant read_unary(Lexer& lexer, int depth) {
    if (depth > max_depth) lexer.fail("an expression is nested too deeply");
    if (lexer.accept('+')) return read_unary(lexer, depth + 1);
    if (lexer.accept('~')) return {Kind::integer, ~read_unary(lexer, depth + 1).bits};
    if (lexer.accept('-')) {
        const auto [kind, bits] = read_unary(lexer, depth + 1);
        return {kind, kind == Kind::integer ? 0 - bits : bits ^ std::uint64_t{1} << (kind == Kind::float32 ? 31 : 63)};
    }
    if (lexer.accept("WARP_SZ")) return {Kind::integer, 32};
    if (!lexer.accept('(')) return read_number(lexer);
    const Constant inner = read_expression(lexer, depth + 1);
    lexer.expect(')');
    return inner;
}

/// Zero if the token is not a binary operator.
int precedence_of(const Token& token) {
    constexpr std::string_view symbols = "|^&<>+-*/", levels = "123445566";
    const std::size_t found = token.kind == Token::Kind::symbol ? symbols.find(token.text[0]) : symbols.size();
    return found < symbols.size() ? levels[found] - '0' : 0;
}

std::uint64_t apply(const Lexer& lexer, char symbol, std::uint64_t a, std::uint64_t b) {
    const auto signed_a = static_cast<std::int64_t>(a), signed_b = static_cast<std::int64_t>(b);
    switch (symbol) {
        case '|':
            return a | b;
        case '^':
            return a ^ b;
        case '&':
            return a & b;
        case '<':
            return a << (b & 63U);
        case '>':
            return static_cast<std::uint64_t>(signed_a >> (b & 63U));
        case '+':
            return a + b;
        case '-':
            return a - b;
        case '*':
            return a * b;
        default:
            if (b == 0) lexer.fail("a constant is divided by zero");
            return signed_b == -1 ? 0 - a : static_cast<std::uint64_t>(signed_a / signed_b);
    }
}

Constant read_expression(Lexer& lexer, int depth, int min_precedence) {
    Constant left = read_unary(lexer, depth);
    for (int level = 0; (level = precedence_of(lexer.peek())) >= min_precedence;) {
        const char symbol = lexer.take().text[0];
        if (symbol == '<' || symbol == '>') lexer.expect(symbol);
        const Constant right = read_expression(lexer, depth + 1, level + 1);
        if (left.kind != Kind::integer || right.kind != Kind::integer) lexer.fail("only integers may be combined");
        left.bits = apply(lexer, symbol, left.bits, right.bits);
    }
    return left;
}

bool is_at_name(const Lexer& lexer) {
    return lexer.at(Token::Kind::word) && lexer.peek().text != "WARP_SZ";
}

/// `name`, `name+offset` or a constant.
void read_scalar(Lexer& lexer, Operand& operand) {
    if (is_at_name(lexer)) {
        operand.name = lexer.take().text;
        if (lexer.at('+') || lexer.at('-')) operand.value = static_cast<std::int64_t>(read_expression(lexer, 0).bits);
    } else {
        const Constant constant = read_expression(lexer, 0);
        operand.kind = constant.kind;
        operand.value = static_cast<std::int64_t>(constant.bits);
    }
}

Operand read_nested(Lexer& lexer, int depth) {
    if (depth > max_depth) lexer.fail("an operand is nested too deeply");
    const Token first = lexer.peek();
    Operand operand;
    const auto read_parts = [&](Kind kind, char close) {
        operand.kind = kind;
        if (!lexer.at(close)) operand.parts.push_back(read_nested(lexer, depth + 1));
        while (lexer.accept(',')) operand.parts.push_back(read_nested(lexer, depth + 1));
        lexer.expect(close);
    };
    if (lexer.accept('[')) {
        read_scalar(lexer, operand);
        if (!lexer.at(']')) lexer.expect(',');
        read_parts(Kind::address, ']');
    } else if (lexer.accept('{')) {
        read_parts(Kind::vector, '}');
    } else if (lexer.accept('(')) {
        read_parts(Kind::list, ')');
    } else {
        operand.is_negated = lexer.accept('!');
        read_scalar(lexer, operand);
    }
    operand.text = lexer.text_since(first);
    if (!lexer.accept('|')) return operand;

    Operand pair;
    pair.kind = Kind::pair;
    pair.parts.push_back(std::move(operand));
    pair.parts.push_back(read_nested(lexer, depth + 1));
    pair.text = lexer.text_since(first);
    return pair;
}

}  // namespace

Operand read_operand(Lexer& lexer) {
    return read_nested(lexer, 0);
}

std::uint32_t read_count(Lexer& lexer, std::uint32_t max) {
    const Constant number = read_number(lexer);
    if (number.kind != Kind::integer || number.bits > max) lexer.fail("a number is out of range");
    return static_cast<std::uint32_t>(number.bits);
}

}  // namespace heddle::ptx
