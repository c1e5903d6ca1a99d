#include "compute/source/translate.h"

#include <fmt/core.h>

#include <algorithm>

#include "compute/source/corrections.h"
#include "compute/source/declarators.h"
#include "compute/source/exports.h"
#include "compute/source/hiding.h"
#include "compute/source/rewrite.h"
#include "compute/source/steps.h"
#include "core/diagnostics.h"
#include "core/text.h"

namespace heddle::source {
namespace {

/// Heddle's defines come before the prelude, which reads them. The user's come after, so that `-D N=8` cannot break it.
std::string define_lines(const std::vector<std::string>& defines, bool heddles) {
    std::string text;
    for (const std::string& define : defines) {
        if (define.starts_with("HEDDLE_") == heddles) text += "#define " + definition_of(define) + '\n';
    }
    return text;
}

/// Renames what cannot be edited where it is spelled: names that `##` makes or takes, and those of the command line.
std::string rename_lines(Tokens tokens) {
    std::set<std::string> lines;
    for (const Token& token : tokens) {
        if (token.is_renamed && token.file == Token::no_file)
            lines.insert(fmt::format("#define {} {}\n", token.text, code_of({&token, 1})));
    }
    return core::join({lines.begin(), lines.end()}, "");
}

/// Undefines the user's macros before the exports, whose tokens have been expanded already.
std::string undefine_lines(const Macros& macros) {
    std::string text;
    for (const std::string_view name : macros.names()) {
        if (!name.starts_with("HEDDLE_")) text += fmt::format("#undef {}\n", name);
    }
    return text;
}

Prelude::Words possible_variables(Prelude::Words words, Tokens tokens, const Outline& outline) {
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (tokens[i] != "static" || !tokens[i + 1].is_any_of({"const", "constexpr"})) continue;
        const Tokens rest = tokens.subspan(i);
        const Token* name = read_declarator(rest, true).name;
        if (name != nullptr && name[-1] != "*") words.erase(std::string(name->text));
    }
    for (const DeclaredName& declared : outline.names) {
        if (declared.is_constant) words.erase(std::string(declared.name->text));
    }
    const bool has_steps = outline.has_steps();
    for (const DeclaredName& declared : outline.names) {
        if (!declared.is_constant || (declared.is_symbol && has_steps)) words.emplace(declared.name->text);
    }
    return words;
}

Prelude::Words member_names(const Prelude::Words& words, Tokens tokens, const Outline& outline,
                            const Prelude& prelude) {
    Prelude::Words members = prelude.members_of(words);
    members.insert({"x", "y", "z", "w"});
    // The standard libraries' own.
    if (words.contains("array")) members.insert({"_M_elems", "__elems_"});
    if (words.contains("pair")) members.insert({"first", "second"});
    std::map<std::string_view, int> owners;
    for (const auto& entry : outline.members) {
        for (const std::string_view member : entry.second) ++owners[member];
    }
    for (const Token& token : tokens) {
        if (token.is_renamed && owners.contains(token.text)) members.insert(code_of({&token, 1}));
    }
    for (const auto& [name, all] : outline.members) {
        members.insert(all.begin(), all.end());
        // A name that two classes have may be hidden or ambiguous in a class that derives from one of them.
        for (const std::string_view member : all) {
            if (owners[member] > 1 && outline.bases.contains(name)) members.insert(fmt::format("{}::{}", name, member));
        }
    }
    return members;
}

/// Finds uses of renamed names that could coexist with the prelude's: functions, which can overload, and names in a
/// namespace. A global type or variable cannot.
std::vector<Unit::GlobalName> find_hiding_uses(Tokens tokens, const Outline& outline, const Prelude& prelude) {
    std::set<const Token*> kernels;
    for (const KernelDeclaration& kernel : outline.kernels) kernels.insert(kernel.name);
    std::set<std::string_view> exclusive;
    for (const DeclaredName& declared : outline.names) {
        if (declared.kind == DeclaredName::Kind::other && declared.scope.prefix().empty() &&
            !kernels.contains(declared.name))
            exclusive.insert(declared.name->text);
    }
    std::vector<Unit::GlobalName> uses;
    for (const Token& token : tokens) {
        if (token.is_renamed && prelude.declares(token.text) && !exclusive.contains(token.text))
            uses.push_back({std::string(token.text), token.place, true});
    }
    return uses;
}

std::size_t count_errors(const Outcome& outcome) {
    const std::vector<Diagnostic> all = core::parse_diagnostics(outcome.log, outcome.unit.sources.paths(), true);
    return static_cast<std::size_t>(std::ranges::count_if(all, &Diagnostic::is_error));
}

}  // namespace

Unit translate(FileTable& files, const Request& request, Backend backend, const Prelude& prelude,
               const Corrections& corrections) {
    Preprocessed text = preprocess(files, request.defines, backend, corrections);
    // The host's instances follow the text, so that they see its macros and its names.
    std::vector<std::size_t> starts;
    for (const std::string& instance : request.instances) {
        starts.push_back(text.tokens.size());
        for (const Token& token : text.macros.expand(tokenise(instance))) text.tokens.push_back(token);
    }
    starts.push_back(text.tokens.size());
    std::vector<Instance> instances;
    for (std::size_t i = 0; i < request.instances.size(); ++i)
        instances.push_back({request.instances[i], Tokens(text.tokens).subspan(starts[i], starts[i + 1] - starts[i])});
    const Tokens tokens = Tokens(text.tokens).first(starts[0]);
    const Outline found = outline(tokens);
    hide_names(text.tokens, found, files, prelude, corrections);
    for (Token& token : text.tokens) {
        if (token.is_renamed && text.macros.is_operand(token)) token.file = Token::no_file;
    }

    Unit unit;
    Prelude::Words words;
    for (const Token& token : tokens) {
        if (token.is_word() && !words.contains(token.text)) words.emplace(token.text);
    }
    unit.has_steps = found.has_steps();
    for (const HostLaunch& launch : find_launches(tokens)) unit.host_launches.push_back(launch.open[0].place);
    const Exports exports =
        write_exports(unit, files, tokens, found, member_names(words, tokens, found, prelude), instances);
    rewrite(unit, files, text, found, backend.target, corrections, exports.replacements);
    for (const Token* name :
         unit.manifest.items.empty() ? std::vector<const Token*>() : find_unset_symbols(tokens, found))
        unit.unset_symbols.push_back({std::string(name->text), name->place, false});
    unit.files.insert(
        unit.files.begin(),
        {backend.target == Target::cpu ? "unit.cpp" : "unit.cu",
         fmt::format("#define HEDDLE_KERNEL_BUILD 1\n#define HEDDLE_REWRITTEN 1\n{}#include <heddle/{}.cuh>\n"
                     "{}{}HEDDLE_BEGIN_USER_CODE\n#include \"{}\"\n{}#include <heddle/detail/exports.cuh>\n{}",
                     define_lines(request.defines, true), unit.manifest.items.empty() ? "kernel" : "scene",
                     unit.has_steps ? "#include <heddle/detail/steps.cuh>\n" : "",
                     define_lines(request.defines, false) + rename_lines(tokens), part_name(0),
                     undefine_lines(text.macros), exports.appendix)});

    unit.sources = files.sources();
    for (const SourceFile& file : unit.sources.files) unit.manifest.files.push_back(file.path.string());
    for (const Conditional& conditional : text.conditionals) unit.conditionals.push_back(conditional.key);
    for (const DeclaredName& declared : global_names(found))
        unit.globals.push_back(
            {std::string(declared.name->text), declared.name->place, declared.kind != DeclaredName::Kind::other});
    unit.hiding_uses = find_hiding_uses(tokens, found, prelude);
    unit.variables = possible_variables(std::move(words), tokens, found);
    return unit;
}

Outcome translate_and_compile(const Request& request, Backend backend, const Prelude& prelude, const FileReader& read,
                              Corrections& corrections, const std::function<Attempt(const Unit&)>& compile) {
    FileTable files(request.path, request.include_folders, read);
    Corrector corrector(corrections);
    Outcome outcome;
    try {
        std::optional<Outcome> as_under_nvcc;
        do {
            if (!as_under_nvcc && !corrector.current().overloads.empty()) as_under_nvcc = outcome;
            outcome.unit = translate(files, request, backend, prelude, corrector.current());
            static_cast<Attempt&>(outcome) = compile(outcome.unit);
        } while (!outcome.succeeded && corrector.learn(outcome.unit, outcome.log));
        // If overloading did not help, the mistake is the user's, and the first messages describe it better.
        if (!outcome.succeeded && as_under_nvcc && count_errors(*as_under_nvcc) <= count_errors(outcome))
            outcome = *as_under_nvcc;
    } catch (const Refusal& refusal) {
        const os::Path& path = files[refusal.place.file < files.size() ? refusal.place.file : 0].path;
        outcome = {{false, fmt::format("{}:{}: error: {}\n", path.string(), refusal.place.line, refusal.message)}, {}};
        outcome.unit.sources = files.sources();
    }
    corrections = corrector.lasting(outcome.unit);
    outcome.log = restore_names(std::move(outcome.log));
    return outcome;
}

}  // namespace heddle::source
