// The call graph of a module, with each function's transitive callees.
#include "compute/ptx/guard_passes.h"

namespace heddle::ptx {
namespace {

std::set<std::string_view> find_addressed_names(const Program& program) {
    std::set<std::string_view> names;
    for (const Variable& variable : program.variables) {
        for (const Relocation& relocation : variable.relocations) names.insert(relocation.symbol);
    }
    for (const Function& function : program.functions) {
        for (const Statement& each : function.body) {
            if (each.opcode == "mov" && each.operands.size() == 2 && !each.operands[1].name.starts_with('%'))
                names.insert(each.operands[1].name);
        }
    }
    return names;
}

std::size_t find_start(const Body& body, std::size_t call, std::string_view callee) {
    const std::optional<std::size_t> pointer = body.find_register(callee, call);
    std::size_t start = call;
    // The compiler puts braces round each call.
    for (std::size_t at = call; at-- > 0 && body[at].scope != 0 && body[at].scope == body[call].scope;) {
        if (body.is_target[at] || body[at].opcode == "call" ||
            (pointer && std::ranges::count(body.writes[at], *pointer) > 0))
            break;
        if (body[at].opcode == "st") start = at;
    }
    return start;
}

bool has_signature(const Body& caller, const CallGraph::Call& call, const Function& callee) {
    const std::vector<Operand>& operands = caller[call.at].operands;
    const auto matches = [&](std::size_t operand, const std::vector<Variable>& parameters) {
        if (operand >= operands.size() || operands[operand].kind != Operand::Kind::list) return parameters.empty();
        return std::ranges::equal(operands[operand].parts, parameters,
                                  [&](const Operand& given, const Variable& wanted) {
                                      const Variable* variable = caller.find_variable(given.name, call.at);
                                      return variable == nullptr || variable->size_bytes == wanted.size_bytes;
                                  });
    };
    return !callee.is_kernel && matches(0, callee.results) && matches(call.operand + 1, callee.parameters);
}

}  // namespace

CallGraph::CallGraph(const std::deque<Body>& bodies) {
    if (bodies.empty()) return;
    const std::set<std::string_view> addressed = find_addressed_names(bodies[0].module.program);
    for (const Body& body : bodies) {
        Node& node = nodes_[&body];
        node.has_loops = !find_loops(body).empty();
        for (std::size_t at = 0; at < body.size(); ++at) {
            if (body[at].kind != Statement::Kind::instruction || body[at].opcode != "call") continue;
            const std::size_t operand = body[at].operands.at(0).kind == Operand::Kind::list ? 1 : 0;
            const std::string_view name = body[at].operands.at(operand).name;
            Call& call = node.calls.emplace_back(
                Call{at, find_start(body, at, name), operand, body.find_register(name, at).has_value(), {}});
            for (const Body& other : bodies) {
                const Function& callee = other.function;
                if (call.is_indirect ? addressed.contains(callee.name) && has_signature(body, call, callee)
                                     : callee.name == name)
                    call.callees.push_back(&other);
            }
        }
    }
    for (auto& [body, node] : nodes_) {
        node.reached = {body};
        for (std::size_t i = 0; i < node.reached.size(); ++i) {
            for (const Call& call : nodes_.at(node.reached[i]).calls) {
                for (const Body* callee : call.callees) {
                    node.is_recursive |= callee == body;
                    if (std::ranges::count(node.reached, callee) == 0) node.reached.push_back(callee);
                }
            }
        }
    }
}

}  // namespace heddle::ptx
