#include "compute/ptx/reader.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "compute/ptx/lexer.h"
#include "compute/ptx/operands.h"
#include "core/text.h"

namespace heddle::ptx {
namespace {

constexpr std::size_t max_scope_depth = 256;

/// A string's text, with C's escapes undone. nvcc writes each byte outside ASCII in octal.
std::string unquote(std::string_view quoted) {
    std::string text;
    const auto is_octal = [&](std::size_t i) { return quoted[i] >= '0' && quoted[i] <= '7'; };
    for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
        if (quoted[i] != '\\') {
            text += quoted[i];
        } else if (!is_octal(++i)) {
            text += quoted[i] == 'n' ? '\n' : quoted[i] == 't' ? '\t' : quoted[i];
        } else {
            int code = quoted[i] - '0';
            for (int digits = 1; digits < 3 && is_octal(i + 1); ++digits) code = code * 8 + (quoted[++i] - '0');
            text += static_cast<char>(code);
        }
    }
    return text;
}

class Reader {
public:
    explicit Reader(std::string_view text) : lexer_(text) { program_.text = text; }

    Program read_module() && {
        if (lexer_.peek().text != ".version") lexer_.fail_expecting(".version");
        while (!lexer_.at(Token::Kind::end)) {
            const Token first = lexer_.peek();
            while (lexer_.accept(".visible") || lexer_.accept(".extern") || lexer_.accept(".weak") ||
                   lexer_.accept(".common"))
                continue;
            if (lexer_.peek().text == ".entry" || lexer_.peek().text == ".func") {
                program_.functions.push_back(read_function(first));
            } else if (is_at_declaration(lexer_)) {
                read_declaration(lexer_, first, program_.variables);
            } else if (lexer_.accept(".section")) {  // Debugging data.
                lexer_.take();
                lexer_.skip_braces();
            } else if (lexer_.accept(".file")) {
                read_file();
            } else {
                note_target(program_.directives.emplace_back(read_directive()));
            }
        }
        return std::move(program_);
    }

private:
    void read_file() {
        const std::uint32_t number = read_count(lexer_);
        program_.files[number] = unquote(lexer_.expect(Token::Kind::string, "a file's name"));
        while (lexer_.accept(',')) lexer_.take();  // Its time and size.
    }

    void note_target(const Statement& directive) {
        if (directive.opcode != "target" || directive.operands.empty()) return;
        std::string_view name = directive.operands[0].name;
        if (!name.starts_with("sm_")) return;
        name = name.substr(3, name.find_first_not_of("0123456789", 3) - 3);
        program_.architecture = core::to_number<std::uint32_t>(name).value_or(0);
    }

    /// Some directives end with a semicolon, and the others with their line or at the next directive.
    Statement read_directive() {
        const Token first = lexer_.peek();
        Statement directive;
        directive.kind = Statement::Kind::directive;
        directive.ptx_line = first.line;
        directive.opcode = lexer_.expect(Token::Kind::directive, "a directive").substr(1);
        const std::string_view name = directive.opcode;
        if (name == "callprototype" || name == "pragma") {
            while (!lexer_.accept(';')) lexer_.take();
        } else if (name == "branchtargets" || name == "calltargets" || name == "alias") {
            read_operands(directive);
        } else {
            while (lexer_.peek().line == first.line && !lexer_.at(Token::Kind::end) &&
                   !lexer_.at(Token::Kind::directive) && !lexer_.at('{') && !lexer_.at(';')) {
                if (lexer_.at(Token::Kind::word) || lexer_.at(Token::Kind::number))
                    directive.operands.push_back(read_operand(lexer_));
                else
                    lexer_.take();
            }
            // After `.noreturn`, a semicolon ends the function's declaration.
            if (name != "noreturn") lexer_.accept(';');
        }
        directive.text = lexer_.text_since(first);
        return directive;
    }

    void read_operands(Statement& statement) {
        if (lexer_.accept(';')) return;
        statement.operands.reserve(4);
        do {
            statement.operands.push_back(read_operand(lexer_));
        } while (lexer_.accept(','));
        lexer_.expect(';');
    }

    std::string_view read_parameters(std::vector<Variable>& parameters) {
        const Token first = lexer_.take();
        while (!lexer_.accept(')')) {
            if (!parameters.empty()) lexer_.expect(',');
            parameters.push_back(read_parameter(lexer_));
        }
        return lexer_.text_since(first);
    }

    Function read_function(const Token& first) {
        Function function;
        function.ptx_line = first.line;
        function.is_extern = first.text == ".extern";
        function.is_kernel = lexer_.take().text == ".entry";
        if (lexer_.at('(')) function.results_text = read_parameters(function.results);
        function.name = lexer_.expect(Token::Kind::word, "a function's name");
        function.parameters_text =
            lexer_.at('(') ? read_parameters(function.parameters) : function.name.substr(function.name.size());
        while (lexer_.at(Token::Kind::directive)) function.directives.push_back(read_directive());
        if (!lexer_.accept(';')) read_body(function);
        function.text = lexer_.text_since(first);
        return function;
    }

    void read_body(Function& function) {
        const Token open = lexer_.peek();
        lexer_.marks.clear();
        lexer_.expect('{');
        location_ = 0;
        latest_at_.clear();
        std::vector<std::uint32_t> scopes{0};
        const auto add = [&](Statement statement, Statement::Kind kind, const Token& first) -> Statement& {
            statement.kind = kind;
            statement.text = kind == Statement::Kind::mark ? first.text : lexer_.text_since(first);
            statement.ptx_line = first.line;
            statement.location = location_;
            statement.scope = scopes.back();
            return function.body.emplace_back(std::move(statement));
        };
        for (;;) {
            for (const Token& mark : std::exchange(lexer_.marks, {}))
                add({}, Statement::Kind::mark, mark).opcode = core::trim(mark.text.substr(sizeof "// heddle"));
            const Token first = lexer_.peek();
            if (lexer_.accept('{')) {
                if (scopes.size() == max_scope_depth) lexer_.fail("braces are nested too deeply");
                function.scope_parents.push_back(scopes.back());
                scopes.push_back(static_cast<std::uint32_t>(function.scope_parents.size() - 1));
                add({}, Statement::Kind::open_scope, first);
            } else if (lexer_.accept('}')) {
                if (scopes.size() == 1) break;
                add({}, Statement::Kind::close_scope, first);
                scopes.pop_back();
            } else if (lexer_.accept(".loc")) {
                read_location();
            } else if (is_at_declaration(lexer_)) {
                std::size_t each = function.variables.size();
                read_declaration(lexer_, first, function.variables);
                for (; each < function.variables.size(); ++each) function.variables[each].scope = scopes.back();
                add({}, Statement::Kind::declaration, first);
            } else if (lexer_.at(Token::Kind::directive)) {
                add(read_directive(), Statement::Kind::directive, first);
            } else if (!lexer_.accept(';')) {
                Statement statement = read_instruction_or_label();
                const Statement::Kind kind = statement.kind;
                add(std::move(statement), kind, first);
            }
        }
        function.body_text = lexer_.text_since(open);
    }

    Statement read_instruction_or_label() {
        Statement statement;
        if (lexer_.accept('@')) {
            statement.is_guard_negated = lexer_.accept('!');
            statement.guard = lexer_.expect(Token::Kind::word, "a predicate");
        }
        std::string_view word = lexer_.expect(Token::Kind::word, "an instruction");
        if (statement.guard.empty() && lexer_.accept(':')) {
            statement.kind = Statement::Kind::label;
            statement.opcode = word;
            return statement;
        }
        statement.opcode = word.substr(0, word.find('.'));
        statement.modifiers.reserve(static_cast<std::size_t>(std::ranges::count(word, '.')));
        for (word.remove_prefix(statement.opcode.size()); !word.empty();) {
            statement.modifiers.push_back(word.substr(1, word.find('.', 1) - 1));
            word.remove_prefix(statement.modifiers.back().size() + 1);
        }
        while (lexer_.at(Token::Kind::directive)) statement.modifiers.push_back(lexer_.take().text.substr(1));
        read_operands(statement);
        return statement;
    }

    using Place = std::array<std::uint32_t, 3>;  ///< File, line and column.

    Place read_place() { return {read_count(lexer_), read_count(lexer_), read_count(lexer_)}; }

    std::uint32_t add_location(const Place& place, std::uint32_t inlined_at) {
        std::uint32_t& latest = latest_at_[place];
        if (latest == 0 || program_.locations[latest].inlined_at != inlined_at) {
            latest = static_cast<std::uint32_t>(program_.locations.size());
            program_.locations.push_back({place[0], place[1], place[2], inlined_at});
        }
        return latest;
    }

    /// `inlined_at` names only the caller's place. The rest of the chain is that of the latest `.loc` for that place.
    void read_location() {
        const Place place = read_place();
        std::uint32_t inlined_at = 0;
        while (lexer_.accept(',')) {
            if (lexer_.accept("inlined_at")) {
                const Place caller = read_place();
                const auto found = latest_at_.find(caller);
                inlined_at = found != latest_at_.end() ? found->second : add_location(caller, 0);
            } else {
                lexer_.expect(Token::Kind::word, "an attribute");
                if (!lexer_.accept(".debug_str") || lexer_.at('+')) read_operand(lexer_);
            }
        }
        location_ = add_location(place, inlined_at);
    }

    Lexer lexer_;
    Program program_;
    std::uint32_t location_ = 0;
    std::map<Place, std::uint32_t> latest_at_;
};

}  // namespace

Program read(std::string_view text) {
    return Reader(text).read_module();
}

Space space_of(const Statement& instruction) {
    for (const std::string_view modifier : instruction.modifiers) {
        const std::string_view name = modifier.substr(0, modifier.find(':'));
        if (name == "global") return Space::global;
        if (name == "shared") return Space::shared;
        if (name == "local") return Space::local;
        if (name == "const") return Space::constant;
        if (name == "param") return Space::param;
    }
    return Space::generic;
}

}  // namespace heddle::ptx
