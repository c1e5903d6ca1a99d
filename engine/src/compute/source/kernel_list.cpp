#include "compute/source/kernel_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compute/source/declarators.h"
#include "compute/source/hiding.h"
#include "core/text.h"

namespace heddle::source {
namespace {

std::vector<Token> without(Tokens tokens, const Token* name) {
    std::vector<Token> rest;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (const std::size_t after = skip_attribute(tokens, i); after > i)
            i = after - 1;
        else if (&tokens[i] != name && tokens[i] != "__grid_constant__")
            rest.push_back(tokens[i]);
    }
    return rest;
}

/// Spells a kernel's parameters, each with `attribute` before it, and then `last`.
std::string parameter_list(const KernelDeclaration& kernel, const std::string& attribute = {},
                           const std::string& last = {}) {
    std::vector<std::string> parts;
    for (const ParameterDeclaration& parameter : kernel.parameters)
        parts.push_back(attribute + code_of(without(parameter.tokens, nullptr)));
    if (!last.empty()) parts.push_back(last);
    return core::join(parts, ", ");
}

KernelEntry describe(const KernelDeclaration& kernel, std::string name) {
    KernelEntry entry{std::move(name), kernel.qualified_name() + spell(kernel.specialisation), kernel.name->place};
    for (const ParameterDeclaration& parameter : kernel.parameters)
        entry.parameters.push_back({spell(without(parameter.tokens, parameter.name)),
                                    std::string(parameter.name != nullptr ? parameter.name->text : "")});
    return entry;
}

std::string threads_allowed_by(Tokens bounds) {
    return fmt::format("::heddle::detail::max_threads_of({})", code_of(bounds));
}

/// Spells tokens with their original line breaks, counting from `start`, so that errors name the right line.
std::string code_on_lines(Tokens tokens, Place start) {
    std::string text;
    for (const Token& token : tokens) {
        for (; token.place.file == start.file && start.line < token.place.line; ++start.line) text += '\n';
        text += ' ' + code_of({&token, 1});
    }
    return text;
}

}  // namespace

std::string line_directive(int line, const os::Path& path) {
    return fmt::format("#line {} {}", line, core::quote(path.string()));
}

void Appendix::add(const Scope& scope, Place place, const std::string& code) {
    text += line_directive(std::max(place.line, 1), files_[place.file < files_.size() ? place.file : 0].path) + '\n';
    for (const Scope::Level& level : scope.levels)
        text += fmt::format("{}namespace {} {{ ", level.is_inline ? "inline " : "",
                            level.name != nullptr ? code_of({level.name, 1}) : "");
    text += code + std::string(scope.levels.size(), '}') + '\n';
}

void Appendix::refuse(Place place, const std::string& message) {
    add({}, place, fmt::format("static_assert(false, {});", core::quote(message)));
}

std::string Appendix::qualify(const Scope& scope, std::string_view name) {
    std::string text = "::";
    for (const Scope::Level& level : scope.levels) text += level.name != nullptr ? code_of({level.name, 1}) + "::" : "";
    return text.append(name);
}

KernelList::KernelList(const Outline& outline, Unit& unit, Appendix& appendix)
    : outline_(outline), unit_(unit), appendix_(appendix) {
    for (const KernelDeclaration& kernel : outline.kernels) by_name_.emplace(kernel.name->text, &kernel);
    for (const KernelDeclaration& kernel : outline.kernels) {
        if (!kernel.has_body) continue;
        if (kernel.is_template) {
            indices_[&kernel] = unit.templates.size();
            unit.templates.push_back(describe(kernel, {}));
            unit.templates.back().qualified_name = restore_names(Appendix::qualify(kernel.scope, kernel.name->text));
            continue;
        }
        if (kernel.returns_a_value) appendix.refuse(kernel.name->place, "a kernel must return void");
        // The cast fails unless the parameters are those that were read, and it picks one of several overloads.
        const std::string address =
            fmt::format("static_cast<void (*)({})>(&{}{})", parameter_list(kernel),
                        Appendix::qualify(kernel.scope, code_of({kernel.name, 1})), code_of(kernel.specialisation));
        KernelEntry entry = describe(kernel, name_for(kernel));
        // An overloaded kernel has no name but the one with its parameters.
        if (entry.name.ends_with(')')) entry.qualified_name = entry.name;
        indices_[&kernel] = add(std::move(entry), kernel.scope, address, threads_allowed_by(bounds_of(kernel)));
    }
}

std::string KernelList::name_for(const KernelDeclaration& kernel) const {
    bool is_shared = false, is_overloaded = false;
    for (auto [other, end] = by_name_.equal_range(kernel.name->text); other != end; ++other) {
        const KernelDeclaration& rival = *other->second;
        if (&rival == &kernel || !rival.has_body || rival.is_template ||
            spell(rival.specialisation) != spell(kernel.specialisation))
            continue;
        is_shared = true;
        is_overloaded = is_overloaded || rival.qualified_name() == kernel.qualified_name();
    }
    const std::string name =
        (is_shared ? kernel.qualified_name() : std::string(kernel.name->text)) + spell(kernel.specialisation);
    if (!is_overloaded) return name;
    std::vector<std::string> types;
    for (const Parameter& parameter : describe(kernel, {}).parameters) types.push_back(parameter.type);
    return name + '(' + core::join(types, ",") + ')';
}

// Launch bounds may be on a declaration that comes before the definition.
Tokens KernelList::bounds_of(const KernelDeclaration& kernel) const {
    for (auto [other, end] = by_name_.equal_range(kernel.name->text); other != end; ++other) {
        const KernelDeclaration& earlier = *other->second;
        if (kernel.bounds.empty() && !earlier.has_body && !earlier.is_template && !kernel.is_template &&
            earlier.qualified_name() == kernel.qualified_name() &&
            earlier.parameters.size() == kernel.parameters.size())
            return earlier.bounds;
    }
    return kernel.bounds;
}

std::size_t KernelList::add(KernelEntry entry, const Scope& scope, const std::string& address,
                            const std::string& threads) {
    const std::string getter = fmt::format("heddle_kernel_{}", getters_.size());
    appendix_.add(scope, entry.place,
                  fmt::format("HEDDLE_FN constexpr auto {0}() {{ return {1}; }} HEDDLE_CONFIRM_KERNEL({0}, {2})",
                              getter, address, threads));
    getters_.push_back(Appendix::qualify(scope, getter));
    unit_.manifest.kernels.push_back(std::move(entry));
    return getters_.size() - 1;
}

std::vector<const KernelDeclaration*> KernelList::definitions_named(Tokens reference) const {
    const Tokens name = reference.first(find(reference, "<"));
    std::vector<const KernelDeclaration*> all, matching;
    if (name.empty()) return all;
    const std::string ending = name[0] == "::" ? spell(name) : "::" + spell(name);
    for (auto [other, end] = by_name_.equal_range(name.back().text); other != end; ++other) {
        if (!other->second->has_body || !other->second->specialisation.empty()) continue;
        all.push_back(other->second);
        if (("::" + other->second->qualified_name()).ends_with(ending)) matching.push_back(other->second);
    }
    // A namespace may have an alias.
    return matching.empty() ? all : matching;
}

KernelList::Found KernelList::refer(Tokens reference, const Scope& scope, const std::string& spelling) {
    reference = unbracket(reference);
    const Tokens arguments = reference.subspan(find(reference, "<"));
    std::vector<const KernelDeclaration*> candidates = definitions_named(reference);
    const bool is_known = !candidates.empty();
    std::erase_if(candidates, [&](const KernelDeclaration* k) { return k->is_template == arguments.empty(); });
    const auto is_variable = [&](const DeclaredName& declared) {
        return reference.size() == 1 && declared.is_constant && declared.name->text == reference[0].text;
    };
    if (candidates.empty() && (is_known || std::ranges::none_of(outline_.names, is_variable))) {
        return {{},
                !is_known           ? "there is no __global__ function named " + spelling
                : arguments.empty() ? fmt::format("{0} is a template: name an instance, as in {0}<256>", spelling)
                                    : template_of(spelling) + " is not a template"};
    }
    if (arguments.empty() && candidates.size() == 1) return {indices_.at(candidates[0])};
    const auto is_overload = [&](const KernelDeclaration* k) {
        return k->qualified_name() == candidates[0]->qualified_name();
    };
    if (arguments.empty() && is_known && std::ranges::all_of(candidates, is_overload))
        return {{}, spelling + " is overloaded: give the kernel that you mean a name of its own"};

    const std::string name = scope.prefix() + spelling;
    if (!arguments.empty() && std::ranges::count(unit_.manifest.instances, name) == 0)
        unit_.manifest.instances.push_back(name);
    if (const KernelEntry* known = unit_.manifest.find(name))
        return {static_cast<std::size_t>(known - unit_.manifest.kernels.data())};

    std::string threads = threads_allowed_by({});
    if (candidates.size() == 1 && !candidates[0]->bounds.empty() && !candidates[0]->template_head.empty()) {
        // The bounds may depend on the template's parameters.
        const KernelDeclaration& kernel = *candidates[0];
        const std::string function = fmt::format("heddle_bounds_{}", getters_.size());
        appendix_.add(kernel.scope, kernel.name->place,
                      fmt::format("HEDDLE_ON_CPU({} constexpr unsigned {}() {{ return {}; }})",
                                  code_of(kernel.template_head), function, threads_allowed_by(kernel.bounds)));
        threads = Appendix::qualify(kernel.scope, function) + code_of(arguments) + "()";
    }
    const Place place =
        reference[0].file != Token::no_file || !is_known ? reference[0].place : candidates[0]->name->place;
    return {add({.name = name, .place = place, .kind = KernelEntry::Kind::reference}, scope,
                fmt::format("::heddle::detail::kernel_named({})", code_of(reference)), threads)};
}

KernelEntry& KernelList::entry_of(const KernelDeclaration& kernel) {
    return (kernel.is_template ? unit_.templates : unit_.manifest.kernels)[indices_.at(&kernel)];
}

void KernelList::add_companion(const MacroDeclaration& annotation) {
    const Place place = annotation.macro->place;
    const std::vector<Tokens> parts = split_list(annotation.arguments);
    const Tokens reference = parts.empty() ? Tokens() : unbracket(parts[0]);
    std::vector<const KernelDeclaration*> candidates = definitions_named(reference);
    if (candidates.empty()) return appendix_.refuse(place, "there is no __global__ function named " + spell(reference));
    if (candidates.size() > 1) {
        const std::string own = annotation.scope.prefix() + template_of(spell(reference));
        std::erase_if(candidates, [&](const KernelDeclaration* k) { return k->qualified_name() != own; });
    }
    if (candidates.size() != 1) return appendix_.refuse(place, "several kernels are named " + spell(reference));

    const KernelDeclaration& kernel = *candidates[0];
    const bool is_cost = *annotation.macro == "COST";
    if (const std::string plain =
            unit_.manifest.plain_form_of(kernel.is_template ? spell(reference) : entry_of(kernel).name);
        !is_cost && !plain.empty())
        return appendix_.refuse(place, "COMPARE names the plain form, which is " + plain);
    std::string& link = is_cost ? entry_of(kernel).cost : entry_of(kernel).compare;
    if (!link.empty())
        return appendix_.refuse(place, fmt::format("{} has a {} already", spell(reference), annotation.macro->text));
    const std::string name = link = fmt::format("heddle_companion_{}", getters_.size());

    const std::string values =
        code_on_lines(annotation.arguments.subspan(std::min(parts[0].size() + 1, annotation.arguments.size())), place);
    const Scope& scope = annotation.scope.levels.size() > kernel.scope.levels.size() ? annotation.scope : kernel.scope;
    const std::string result = is_cost ? "::heddle::detail::Cost" : "::heddle::detail::Rules";
    const std::string body =
        is_cost ? fmt::format("*heddle_result = {}{{{}}};", result, values)
                : fmt::format(
                      "using ::heddle::detail::unordered, ::heddle::detail::within, ::heddle::detail::ignored; "
                      "*heddle_result = {}{{{{{}}}}};",
                      result, values);
    appendix_.add(scope, place,
                  fmt::format("__global__ void {}({}) {{ {{ {} }} }}", name,
                              parameter_list(kernel, "[[maybe_unused]] ", result + "* heddle_result"), body));
    add({.name = name, .place = place, .kind = KernelEntry::Kind::companion}, scope, '&' + name,
        threads_allowed_by({}));
}

std::map<std::string, std::string> KernelList::add_constants(Tokens reference, std::size_t index, Place place,
                                                             const std::set<std::string_view>& others) {
    std::map<std::string, std::string> companions;
    std::vector<const KernelDeclaration*> kernels = definitions_named(unbracket(reference));
    if (kernels.size() > 1) {
        const std::string& own = unit_.manifest.kernels[index].qualified_name;
        std::erase_if(kernels, [&](const KernelDeclaration* k) { return k->qualified_name() != own; });
    }
    for (std::size_t i = 0; kernels.size() == 1 && i < kernels[0]->parameters.size(); ++i) {
        const Token* parameter = kernels[0]->parameters[i].name;
        if (parameter == nullptr || others.contains(parameter->text)) continue;
        const DeclaredName* nearest = nullptr;
        for (const DeclaredName& declared : outline_.names) {
            if (declared.is_constant && !declared.is_symbol && declared.name->text == parameter->text &&
                kernels[0]->scope.prefix().starts_with(declared.scope.prefix()) &&
                (nearest == nullptr || declared.scope.levels.size() > nearest->scope.levels.size()))
                nearest = &declared;
        }
        if (nearest == nullptr) continue;
        const std::string name = fmt::format("heddle_companion_{}", getters_.size());
        appendix_.add(
            {}, place,
            fmt::format("__global__ void {}(void* heddle_result) {{ "
                        "::heddle::detail::ParameterOf<{}, decltype({}())>::Type heddle_value = {}; "
                        "memcpy(heddle_result, &heddle_value, sizeof(heddle_value)); }}",
                        name, i, getters_[index], Appendix::qualify(nearest->scope, code_of({nearest->name, 1}))));
        add({.name = name, .place = place, .kind = KernelEntry::Kind::companion}, {}, '&' + name,
            threads_allowed_by({}));
        companions[std::string(parameter->text)] = name;
    }
    return companions;
}

std::string KernelList::add_steps(const MacroDeclaration& steps, const std::string& call) {
    std::string name = fmt::format("heddle_companion_{}", getters_.size());
    appendix_.add(steps.scope, steps.macro->place,
                  fmt::format("__global__ void {}(::heddle::detail::StepContext* heddle_context) {{ "
                              "heddle_steps = heddle_context; {} }}",
                              name, call));
    add({.name = name, .place = steps.macro->place, .kind = KernelEntry::Kind::steps}, steps.scope, '&' + name,
        threads_allowed_by({}));
    return name;
}

}  // namespace heddle::source
