#include "compute/ptx/guard_body.h"

#include <heddle/error.h>

namespace heddle::ptx {
namespace {

bool writes_first_operand(const Statement& instruction) {
    if (instruction.operands.empty() || instruction.operands[0].kind == Operand::Kind::address) return false;
    if (instruction.opcode == "call") return instruction.operands[0].kind == Operand::Kind::list;
    if (is_any_of(instruction.opcode, {"bar", "barrier"})) return instruction.has("red");
    return !is_any_of(instruction.opcode, {"bra", "brx", "nanosleep", "stackrestore"});
}

}  // namespace

std::string_view name_of(Space space) {
    switch (space) {
        case Space::constant:
            return "const";
        case Space::shared:
            return "shared";
        case Space::local:
            return "local";
        case Space::param:
            return "param";
        default:
            return "global";
    }
}

std::string render(const Statement& instruction, const std::map<std::size_t, std::string>& operands) {
    std::string text(instruction.opcode);
    for (const std::string_view modifier : instruction.modifiers) text.append(".").append(modifier);
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
        const auto replaced = operands.find(i);
        text += i == 0 ? " " : ", ";
        text += replaced != operands.end() ? std::string_view(replaced->second) : instruction.operands[i].text;
    }
    return text + ";\n";
}

GuardedModule::GuardedModule(const Program& read, const GuardOptions& chosen)
    : program(read), options(chosen), lines(read, chosen.files) {
    for (const Variable& variable : program.variables) variables[variable.name] = &variable;
}

unsigned GuardedModule::add_site(const source::GuardSite& site, std::string_view topic) {
    const auto [found, is_new] = site_numbers_.try_emplace(
        {site.place.file, site.place.line, static_cast<int>(site.action), site.size_bytes, site.object, topic},
        static_cast<unsigned>(sites.size()));
    if (is_new) sites.push_back(site);
    return found->second;
}

Body::Body(GuardedModule& owner, const Function& edited)
    : module(owner), function(edited), writes(size()), reads(size()), is_target(size()), edits(size()), names_(edited) {
    for (std::size_t at = 0; at < size(); ++at) {
        const Statement& statement = function.body[at];
        if (statement.kind != Statement::Kind::instruction) continue;
        for (std::size_t i = 0; i < statement.operands.size(); ++i)
            note(statement.operands[i], at, i == 0 && writes_first_operand(statement));
        // The assembler has not seen inline PTX yet.
        const bool needs_type = !writes[at].empty() && statement.opcode != "call";
        if ((needs_type && statement.modifiers.empty()) || std::ranges::count(statement.modifiers, "") > 0)
            throw Error(Blame::input, "read PTX", fmt::format("`{}` has no type", statement.text));
        for (const std::size_t target : targets_of(at)) is_target[target] = true;
        if (!is_any_of(statement.opcode, {"mov", "cvta"}) || statement.operands.size() != 2) continue;
        const Variable* variable = find_variable(statement.operands[1].name, at);
        if (variable != nullptr && variable->space != Space::other && std::ranges::count(addressed, variable) == 0)
            addressed.push_back(variable);
    }
}

void Body::note(const Operand& operand, std::size_t at, bool is_written) {
    for (const Operand& part : operand.parts) note(part, at, is_written);
    if (operand.name.empty()) return;
    const Names::Found found = names_.find(operand.name, function.body[at].scope);
    if (found.variable == nullptr || found.variable->space != Space::reg) return;
    const auto [entry, is_new] = register_numbers_.try_emplace({found.variable, found.number}, registers.size());
    if (is_new) registers.push_back({found.variable});
    (is_written ? registers[entry->second].writers : registers[entry->second].readers).push_back(at);
    (is_written ? writes : reads)[at].push_back(entry->second);
}

std::optional<std::size_t> Body::find_register(std::string_view name, std::size_t at) const {
    if (name.empty()) return std::nullopt;
    const Names::Found found = names_.find(name, function.body[at].scope);
    const auto entry = register_numbers_.find({found.variable, found.number});
    return entry != register_numbers_.end() ? std::optional(entry->second) : std::nullopt;
}

const Variable* Body::find_variable(std::string_view name, std::size_t at) const {
    if (name.empty()) return nullptr;
    if (const Variable* own = names_.find(name, function.body[at].scope).variable)
        return own->space != Space::reg ? own : nullptr;
    const auto found = module.variables.find(name);
    return found != module.variables.end() ? found->second : nullptr;
}

std::optional<std::size_t> Body::sole_writer(std::string_view name, std::size_t at) const {
    const std::optional<std::size_t> found = find_register(name, at);
    if (!found || registers[*found].writers.size() != 1) return std::nullopt;
    const std::size_t writer = registers[*found].writers[0];
    return function.body[writer].guard.empty() ? std::optional(writer) : std::nullopt;
}

Space Body::space_of_address(const Variable& variable) const {
    return variable.space == Space::param && !function.is_kernel ? Space::local : variable.space;
}

std::vector<std::size_t> Body::targets_of(std::size_t at) const {
    const Statement& branch = function.body[at];
    if (branch.kind != Statement::Kind::instruction || !is_any_of(branch.opcode, {"bra", "brx"}) ||
        branch.operands.empty())
        return {};
    const std::optional<std::size_t> label = names_.find_label(branch.operands.back().name, branch.scope);
    if (!label) return {};
    if (branch.opcode == "bra") return {*label};
    std::vector<std::size_t> targets;
    for (const Operand& each : function.body.at(*label + 1).operands) {
        if (const auto target = names_.find_label(each.name, branch.scope)) targets.push_back(*target);
    }
    return targets;
}

std::string Body::add_register(std::string_view type) {
    return fmt::format("%hg_{}_{}", type, added_registers_[std::string(type)]++);
}

unsigned Body::add_site(std::size_t at, std::string_view topic, source::GuardSite site) {
    if (site.place.line == 0) site.place = module.lines.place_near(function, at);
    return module.add_site(site, topic);
}

std::string Body::declarations() const {
    std::string text;
    for (const auto& [type, count] : added_registers_) text += fmt::format(".reg .{0} %hg_{0}_<{1}>;\n", type, count);
    return text;
}

}  // namespace heddle::ptx
