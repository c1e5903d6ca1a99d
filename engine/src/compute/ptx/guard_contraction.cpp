// Keeps floating-point contraction as it was. ptxas fuses a multiply into its adds if nothing else uses the product and
// all are in one basic block. A guard's branch between them would change the rounding, so the multiply is moved past
// the branch, or fused here if its adds are on both sides.
#include "compute/ptx/guard_passes.h"

namespace heddle::ptx {
namespace {

/// A floating-point instruction may be fused unless it names a rounding mode.
bool may_fuse(const Statement& instruction) {
    return instruction.guard.empty() && instruction.operands.size() == 3 && !instruction.modifiers.empty() &&
           is_any_of(instruction.modifiers.back(), {"f32", "f64", "f16", "f16x2", "bf16", "bf16x2"}) &&
           std::ranges::none_of(instruction.modifiers, [](std::string_view each) { return each[0] == 'r'; });
}

/// The assembler expands some instructions into branches.
bool ends_block(const Body& body, std::size_t at) {
    const Statement& statement = body[at];
    if (statement.kind != Statement::Kind::instruction) return body.is_target[at];
    if (is_any_of(statement.opcode, {"div", "rem", "rcp", "sqrt"}))
        return statement.has("rn") || statement.has("s64") || statement.has("u64");
    return is_any_of(statement.opcode, {"bra", "brx", "call", "ret", "exit"});
}

class Contractions {
public:
    explicit Contractions(Body& body) : body_(body), blocks_(body.size()), pieces_(body.size()) {
        for (std::size_t at = 1; at < body.size(); ++at) {
            blocks_[at] = blocks_[at - 1] + (ends_block(body, at) ? 1 : 0);
            pieces_[at] = pieces_[at - 1] + (body.edits[at].splits ? 1 : 0);
        }
    }

    void keep(std::size_t at) {
        if (!is_fused(at)) return;
        const std::vector<std::size_t>& adds = body_.registers[body_.writes[at][0]].readers;
        const bool are_together = pieces_[adds.front()] == pieces_[adds.back()];
        if (pieces_[adds.back()] == pieces_[at]) return;
        // Of two products, an add takes the one that it alone uses.
        if (!are_together && std::ranges::any_of(adds, [&](std::size_t add) { return has_rival(add, at); })) return;
        if (body_.registers[body_.writes[at][0]].variable->scope != 0) return;

        // The factors' registers may have changed by then, or be out of scope.
        std::string& copies = body_.edits[at].replacement.emplace();
        const auto copy = [&](const Operand& factor) {
            const std::optional<std::size_t> found = body_.find_register(factor.name, at);
            if (!found) return std::string(factor.text);
            const Variable& variable = *body_.registers[*found].variable;
            return body_.compute(copies, variable.type, fmt::format("mov.b{}", 8 * variable.size_bytes), factor.name);
        };
        const std::string a = copy(body_[at].operands[1]), b = copy(body_[at].operands[2]);
        if (are_together)
            body_.edits[adds.front()].before += render(body_[at], {{1, a}, {2, b}});
        else
            for (const std::size_t add : adds) fuse(at, add, a, b);
    }

private:
    [[nodiscard]] bool is_fused(std::size_t at) const {
        if (body_[at].opcode != "mul" || !may_fuse(body_[at]) || body_[at].has("sat") || body_.writes[at].size() != 1)
            return false;
        const Body::Register& product = body_.registers[body_.writes[at][0]];
        return product.writers.size() == 1 && !product.readers.empty() &&
               std::ranges::all_of(product.readers, [&](std::size_t add) {
                   return add > at && blocks_[add] == blocks_[at] && is_any_of(body_[add].opcode, {"add", "sub"}) &&
                          may_fuse(body_[add]) && body_[add].operands[1].text != body_[add].operands[2].text;
               });
    }

    [[nodiscard]] bool has_rival(std::size_t add, std::size_t multiply) const {
        return std::ranges::any_of(body_.reads[add], [&](std::size_t each) {
            const std::vector<std::size_t>& writers = body_.registers[each].writers;
            return writers.size() == 1 && writers[0] != multiply && is_fused(writers[0]);
        });
    }

    void fuse(std::size_t multiply, std::size_t at, std::string a, const std::string& b) {
        const Statement& add = body_[at];
        const bool is_first = add.operands[1].name == body_[multiply].operands[0].name;
        std::string& code = body_.edits[at].replacement.emplace();
        std::string addend(add.operands[is_first ? 2 : 1].text), modifiers;
        if (add.opcode == "sub") {
            std::string& subtracted = is_first ? addend : a;
            subtracted = body_.compute(code, body_.registers[body_.writes[multiply][0]].variable->type,
                                       fmt::format("neg.{}", add.modifiers.back()), subtracted);
        }
        for (const std::string_view modifier : add.modifiers) modifiers.append(".").append(modifier);
        code += fmt::format("fma.rn{} {}, {}, {}, {};\n", modifiers, add.operands[0].text, a, b, addend);
    }

    Body& body_;
    std::vector<unsigned> blocks_, pieces_;  ///< For each statement: its basic block, and the guards' branches so far.
};

}  // namespace

void keep_contractions(Body& body) {
    Contractions contractions(body);
    for (std::size_t at = 0; at < body.size(); ++at) contractions.keep(at);
}

}  // namespace heddle::ptx
