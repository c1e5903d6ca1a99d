#include "compute/source/exports.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "compute/source/hiding.h"
#include "compute/source/kernel_list.h"
#include "compute/source/steps.h"
#include "core/text.h"

namespace heddle::source {
namespace {

class Exporter {
public:
    Exporter(Unit& unit, const FileTable& files, const Outline& outline)
        : unit_(unit), files_(files), outline_(outline), appendix_(files), kernels_(outline, unit, appendix_) {}

    Exports run(Tokens tokens, const Prelude::Words& members, const std::vector<Instance>& instances) {
        for (const MacroDeclaration& each : outline_.macros) {
            if (!each.is_nested && (is_scene_macro(*each.macro) || is_steps(*each.macro))) declared_.push_back(&each);
        }
        const bool is_scene = !declared_.empty();
        for (const MacroDeclaration& declaration : outline_.macros) {
            const Token& macro = *declaration.macro;
            if (declaration.is_nested && (is_scene || !is_scene_macro(macro)))
                appendix_.refuse(macro.place, std::string(macro.text) + " must be outside any function or class");
            if (declaration.is_nested) continue;
            if (macro == "TUNABLE") add_tunable(declaration);
            if (macro == "VARIANT") add_variant(declaration);
            if (is_scene_macro(macro) || is_steps(macro)) add_item(declaration);
        }
        for (std::size_t i = 0; i < declared_.size(); ++i) {
            if (is_steps(*declared_[i]->macro)) add_steps(i);
            if (declared_[i]->macro->text == "DRAW_ISOSURFACE") name_level(i);
        }
        for (const HostLaunch& launch : unit_.has_steps ? find_launches(tokens) : std::vector<HostLaunch>())
            add_launched(launch);
        for (const MacroDeclaration& declaration : outline_.macros) {
            if (!declaration.is_nested && declaration.macro->is_any_of({"COST", "COMPARE"}))
                kernels_.add_companion(declaration);
        }
        for (const Instance& instance : instances) {
            const KernelList::Found found = kernels_.refer(instance.tokens, {}, instance.spelling);
            if (!found.index) appendix_.refuse({}, found.mistake);
        }
        // Stored tuning is keyed by the instances in this order: launches and variants, file by file, then the rest.
        std::vector<std::string>& named = unit_.manifest.instances;
        for (auto rest = named.begin(); const auto& use : uses_)
            rest =
                std::stable_partition(rest, named.end(), [&](const std::string& name) { return name == use.second; });
        for (const std::string& getter : kernels_.getters()) unit_.addresses.push_back(getter + "()");
        for (const std::string& tunable : tunables_) unit_.addresses.push_back('&' + tunable);
        return {appendix_.text + tables(members), std::move(replacements_)};
    }

private:
    /// The tokens of a declaration's arguments before macros were expanded, unless a macro wrote it.
    [[nodiscard]] Tokens as_written(const MacroDeclaration& declaration) const {
        const Token& macro = *declaration.macro;
        if (macro.is_from_macro) return declaration.arguments;
        const Tokens tokens = files_[macro.file].tokens;
        const auto at = std::ranges::upper_bound(tokens, macro.begin, {}, &Token::begin);
        const Tokens arguments = inside(tokens, static_cast<std::size_t>(at - tokens.begin()));
        return split_list(arguments).size() == split_list(declaration.arguments).size() ? arguments
                                                                                        : declaration.arguments;
    }

    KernelList::Found refer(const MacroDeclaration& declaration, std::size_t argument) {
        const Tokens reference = split_list(declaration.arguments)[argument];
        const Tokens written = split_list(as_written(declaration))[argument];
        const std::string spelling = kernel_spelling(spell(find(written, "<") < written.size() ? written : reference));
        if (argument == 0) uses_.emplace(declaration.macro->place.file, declaration.scope.prefix() + spelling);
        return kernels_.refer(reference, declaration.scope, spelling);
    }

    /// The comment at the end of the line on which a declaration ends.
    [[nodiscard]] std::string comment_after(const MacroDeclaration& declaration) const {
        const Place last = declaration.arguments.back().place;
        if (last.file >= files_.size()) return {};
        const FileTable::File& file = files_[last.file];
        const auto line_of = [](const Token& t) { return t.place.line; };
        const auto first = std::ranges::lower_bound(file.tokens, last.line, {}, line_of);
        const auto next = std::ranges::upper_bound(file.tokens, last.line, {}, line_of);
        const auto is_later = [&](const Token& t) {
            return t == "TUNABLE" && t.place == last && t.begin > declaration.macro->begin &&
                   !declaration.macro->is_from_macro;
        };
        if (first == next || std::any_of(first, next, is_later)) return {};
        std::string_view rest = std::string_view(file.text).substr(std::prev(next)->end());
        rest = core::trim(rest.substr(0, rest.find('\n')));
        return std::string(rest.starts_with("//") ? rest.substr(std::min(rest.find_first_not_of("/< "), rest.size()))
                                                  : "");
    }

    void add_tunable(const MacroDeclaration& declaration) {
        const std::vector<Tokens> parts = split_list(declaration.arguments);
        if (parts.size() < 3 || parts[1].size() != 1) return;
        const auto is_rival = [&](const DeclaredName& other) {
            return other.name != parts[1].data() && other.name->text == parts[1][0].text && other.is_constant;
        };
        const bool is_shared = std::ranges::any_of(outline_.names, is_rival);
        unit_.manifest.tunables.push_back(
            {(is_shared ? declaration.scope.prefix() : "") + spell(parts[1]), comment_after(declaration)});
        tunable_names_[&declaration] = unit_.manifest.tunables.back().name;
        tunables_.push_back(Appendix::qualify(declaration.scope, code_of(parts[1])));
        tunable_infos_.push_back(Appendix::qualify(declaration.scope, "heddle_tunable_" + code_of(parts[1])));
    }

    void add_variant(const MacroDeclaration& declaration) {
        const Place place = declaration.macro->place;
        const std::vector<Tokens> parts = split_list(declaration.arguments);
        const std::string last = parts.size() == 3 ? spell(parts[2]) : "1";
        const double threads = last == "cpu" ? 1 : core::parse_number(last).value_or(0);
        if (parts.size() < 2 || parts.size() > 3 || threads < 1 || threads > 1024)
            return appendix_.refuse(place,
                                    "write VARIANT(tuned, plain), and perhaps then `cpu`, or its threads for each "
                                    "item, as a number from 1 to 1024");
        const KernelList::Found variant = refer(declaration, 0), plain = refer(declaration, 1);
        if (!variant.index || !plain.index) return appendix_.refuse(place, (variant.index ? plain : variant).mistake);
        if (variant.index == plain.index) return appendix_.refuse(place, "a kernel cannot be a variant of itself");
        appendix_.add(
            {}, place,
            fmt::format(R"(static_assert(::heddle::detail::same_type<decltype({}()), decltype({}())>, "{}");)",
                        kernels_.getters()[*variant.index], kernels_.getters()[*plain.index],
                        "a variant takes the same parameters as its plain form"));
        const std::vector<KernelEntry>& all = unit_.manifest.kernels;
        unit_.manifest.variants.push_back(
            {all[*variant.index].name, all[*plain.index].name, static_cast<unsigned>(threads), last == "cpu"});
    }

    // The macro is expanded here, where each can be given a name of its own. Where it stands, it does nothing.
    void add_item(const MacroDeclaration& declaration) {
        const Token& macro = *declaration.macro;
        const std::size_t number = items_.size();
        ItemEntry& entry = unit_.manifest.items.emplace_back(ItemEntry{macro.place});
        const std::vector<Tokens> parts = split_list(is_steps(macro) ? Tokens() : declaration.arguments);
        std::vector<std::string> arguments(parts.size());
        std::ranges::transform(parts, arguments.begin(), code_of);
        std::string code;
        if (macro == "BUFFER" && parts.size() > 2) {
            const std::string type = fmt::format("heddle_element_{}", number);
            code = fmt::format("using {} = {}; ", type, std::exchange(arguments[0], type));
            elements_.push_back(Appendix::qualify(declaration.scope, type));
            unit_.buffers.push_back(arguments[1] = spell(parts[1]));
        } else if (macro.is_any_of({"ON_START", "EACH_FRAME"}) && !parts.empty()) {
            const KernelList::Found found = refer(declaration, 0);
            entry.kernel = found.index ? unit_.manifest.kernels[*found.index].name : "";
            entry.mistake = found.mistake;
            if (found.index) entry.constants = kernels_.add_constants(parts[0], *found.index, macro.place, filled());
            arguments[0] = "kernel";
        } else if (!macro.is_any_of({"CAMERA", "SKY"})) {
            const std::size_t names = macro.is_any_of({"DRAW_MESH", "TEXTURE"}) ? 2 : 1;
            for (std::size_t i = 0; i < std::min(parts.size(), names); ++i) arguments[i] = spell(parts[i]);
            if (level_tunable(declaration) != nullptr) arguments[4] = "0";
        }
        const std::string value =
            is_steps(macro) ? fmt::format("HEDDLE_ITEM({}).item", macro == "AT_START" ? "start_steps" : "frame_steps")
                            : fmt::format("{}({})", macro.text, core::join(arguments, ", "));
        const std::string name = fmt::format("heddle_item_{}", number);
        appendix_.add(declaration.scope, macro.place,
                      fmt::format("{}constexpr ::heddle::detail::SceneItem {} = {};", code, name, value));
        items_.push_back(Appendix::qualify(declaration.scope, name));
    }

    /// The names by which a parameter gets something other than a constant, whatever the launch.
    [[nodiscard]] std::set<std::string_view> filled() const {
        std::set<std::string_view> names{"time", "dt", "frame", "seed", "mouse", "camera"};
        for (const MacroDeclaration& declaration : outline_.macros) {
            if (!declaration.macro->is_any_of({"BUFFER", "TUNABLE"})) continue;
            const std::vector<Tokens> parts = split_list(declaration.arguments);
            if (parts.size() > 1 && !parts[1].empty()) names.insert(parts[1][0].text);
        }
        return names;
    }

    /// The TUNABLE that an isosurface's level names, or null.
    [[nodiscard]] const MacroDeclaration* level_tunable(const MacroDeclaration& drawing) const {
        const std::vector<Tokens> parts = split_list(drawing.arguments);
        if (*drawing.macro != "DRAW_ISOSURFACE" || parts.size() < 5) return nullptr;
        const MacroDeclaration* found = nullptr;
        for (const MacroDeclaration& other : outline_.macros) {
            if (*other.macro != "TUNABLE") continue;
            const std::vector<Tokens> own = split_list(other.arguments);
            const std::string name = own.size() > 2 ? other.scope.prefix() + spell(own[1]) : "";
            if (name == drawing.scope.prefix() + spell(parts[4]) || (found == nullptr && name == spell(parts[4])))
                found = &other;
        }
        return found;
    }

    void name_level(std::size_t number) {
        const auto found = tunable_names_.find(level_tunable(*declared_[number]));
        if (found != tunable_names_.end()) unit_.manifest.items[number].tunable = found->second;
    }

    void add_steps(std::size_t number) {
        const MacroDeclaration& steps = *declared_[number];
        const StepsCode code = write_steps(declared_, number, outline_);
        replacements_[steps.macro] = code.head;
        unit_.manifest.items[number].kernel = kernels_.add_steps(steps, code.call);
        for (const auto& [item, alias] : code.buffer_types) {
            const std::string type = Appendix::qualify(declared_[item]->scope, fmt::format("heddle_element_{}", item));
            appendix_.add(steps.scope, steps.macro->place,
                          fmt::format(R"(static_assert(::heddle::detail::same_type<{}, {}>, "{}");)", alias, type,
                                      "a BUFFER's type means another here: write it with its namespace"));
        }
    }

    /// Exports the instance of a template that steps launch. The compiler then decides which kernel each launch means.
    void add_launched(const HostLaunch& launch) {
        if (launch.kernel.empty()) return;
        const KernelList::Found found = kernels_.refer(launch.kernel, scope_around(launch.kernel[0], outline_),
                                                       kernel_spelling(spell(launch.kernel)));
        if (core::contains(found.mistake, "is a template") || core::contains(found.mistake, "is overloaded"))
            appendix_.refuse(launch.kernel[0].place, found.mistake);
    }

    [[nodiscard]] std::string kernel_numbers() const {
        std::string code = "template <auto heddle_kernel> __device__ unsigned heddle::detail::kernel_number() {\n";
        for (std::size_t i = 0; i < kernels_.getters().size(); ++i) {
            if (unit_.manifest.kernels[i].is_companion()) continue;
            code += fmt::format("if constexpr (same_type<Constant<heddle_kernel>, Constant<{}()>>) return {}; else\n",
                                kernels_.getters()[i], i);
        }
        return code +
               "static_assert(always_false<Constant<heddle_kernel>>, \"steps launch a __global__ function of "
               "this file, by its name. A template's arguments must be constants from outside any "
               "function\");\nreturn 0;\n}\n";
    }

    [[nodiscard]] std::string tables(const Prelude::Words& members) const {
        const auto each = [](const auto& names, const char* pattern) {
            std::string text;
            for (const std::string& name : names) text += fmt::format(fmt::runtime(pattern), name, restore_names(name));
            return text;
        };
        std::vector<std::string> launched, own, inherited;
        for (const std::string& member : members) (core::contains(member, "::") ? inherited : own).push_back(member);
        std::string code;
        for (std::size_t i = 0; i < unit_.manifest.kernels.size(); ++i) {
            if (!unit_.manifest.kernels[i].is_companion()) launched.push_back(kernels_.getters()[i]);
            code += fmt::format("HEDDLE_KERNEL_ENTRY({}, {}) ", i, kernels_.getters()[i]);
        }
        for (std::size_t i = 0; i < tunables_.size(); ++i)
            code += fmt::format("HEDDLE_TUNABLE_ENTRY({}, {}) ", kernels_.getters().size() + i, tunables_[i]);
        return fmt::format(
            "#line 1 \"Heddle's tables\"\nHEDDLE_END_USER_CODE\n{}HEDDLE_BEGIN_MEMBERS\n{}HEDDLE_END_MEMBERS\n"
            "HEDDLE_EXPORT_TYPES({}{})\n"
            "HEDDLE_EXPORT_TABLE(::heddle::detail::SceneItem, heddle_items, {})\n"
            "HEDDLE_EXPORT_TABLE(::heddle::detail::TunableInfo, heddle_tunables, {})\n"
            "HEDDLE_EXPORT_CODE({})\n",
            unit_.has_steps ? kernel_numbers() : "",
            each(own, "#ifndef {0}\nHEDDLE_MEMBER({0}, \"{1}\")\n#endif\n") +
                each(inherited, "HEDDLE_BASE_MEMBER({0}, \"{1}\")\n"),
            each(launched, "heddle_out.write_parameters({0}()); "),
            each(elements_, "heddle_out.write_element<{0}>(); "), each(items_, "{0}, "), each(tunable_infos_, "{0}, "),
            code);
    }

    Unit& unit_;
    const FileTable& files_;
    const Outline& outline_;
    Appendix appendix_;
    KernelList kernels_;
    std::vector<std::string> tunables_, tunable_infos_, items_, elements_;
    std::vector<const MacroDeclaration*> declared_;  ///< The scene's items.
    std::map<const MacroDeclaration*, std::string> tunable_names_;
    std::map<const Token*, std::string> replacements_;
    std::multimap<unsigned, std::string> uses_;  ///< The kernels that each file launches or offers as variants.
};

}  // namespace

Exports write_exports(Unit& unit, const FileTable& files, Tokens tokens, const Outline& outline,
                      const Prelude::Words& members, const std::vector<Instance>& instances) {
    return Exporter(unit, files, outline).run(tokens, members, instances);
}

}  // namespace heddle::source
