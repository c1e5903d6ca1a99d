#include "compute/source/rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compute/source/casts.h"
#include "compute/source/declarators.h"
#include "compute/source/hiding.h"
#include "compute/source/kernel_list.h"
#include "compute/source/steps.h"

namespace heddle::source {
namespace {

struct Edit {
    unsigned begin, end;
    std::string text;
    auto operator<=>(const Edit&) const = default;  // NOLINT(modernize-use-nullptr): a false report in clang-tidy 14
};

/// A set, since a token of a macro is met once for each use of the macro.
using Edits = std::set<Edit>;

std::string edited(const std::string& text, const Edits& edits) {
    std::string result;
    unsigned done = 0;
    for (const Edit& edit : edits) {
        if (edit.begin < done) continue;
        result.append(text, done, edit.begin - done).append(edit.text);
        done = edit.end;
    }
    return result.append(text, done);
}

bool needs_gpu(const std::string& header) {
    const std::initializer_list<std::string_view> libraries{"cub/",    "thrust/", "cuda/",         "curand",
                                                            "cublas",  "cufft",   "cuComplex.h",   "mma.h",
                                                            "cuda_fp", "cuda_bf", "cuda_pipeline", "cuda_awbarrier"};
    return std::ranges::any_of(libraries, [&](std::string_view l) { return header.starts_with(l); });
}

bool qualifies_lambda(Tokens tokens, std::size_t at) {
    std::size_t first = at, end = at;
    while (first > 0 && tokens[first - 1].is_any_of({"__device__", "__host__"})) --first;
    while (end < tokens.size() && tokens[end].is_any_of({"__device__", "__host__"})) ++end;
    return first > 0 && tokens[first - 1] == "]" && end < tokens.size() && tokens[end].is_any_of({"(", "{"});
}

class Rewriter {
public:
    Rewriter(FileTable& files, const Preprocessed& text, const Outline& outline, Target target)
        : files_(files), text_(text), outline_(outline), target_(target) {}

    void run(Unit& unit, const Corrections& corrections, const std::map<const Token*, std::string>& replacements) {
        for (const auto& [token, code] : replacements) replace(*token, code);
        for (std::size_t number = 0; number < text_.conditionals.size(); ++number) check_branches(number);
        for (const Token* brace : outline_.guarded_classes)
            replace(*brace, "{ friend struct ::heddle::detail::Members;");
        // Drop noexcept: no kernel throws, and NVIDIA's compilers refuse it there.
        for (const KernelDeclaration& kernel : outline_.kernels) {
            for (const Token& token : kernel.exceptions) replace(token, "");
        }
        for (std::size_t i = 0; i < text_.tokens.size(); ++i) respell(text_.tokens, i);
        if (on_cpu_) unit.casts = saturate_casts(corrections);
        for (unsigned file = 0; file < files_.size(); ++file) {
            const Tokens tokens = files_[file].tokens;
            for (const HostLaunch& launch : has_steps_ ? find_launches(tokens) : std::vector<HostLaunch>())
                rewrite_launch(launch, unit.buffers);
            for (std::size_t i = 0; i < tokens.size(); ++i) {
                if (tokens[i].starts_line && tokens[i] == "#") rewrite_directive(line_at(tokens, i));
            }
            unit.files.push_back({part_name(file), line_directive(1, files_[file].path) + '\n' +
                                                       edited(files_[file].text, edits_[file]) + "\n\n"});
        }
    }

private:
    void replace(const Token& token, std::string text) { replace({&token, 1}, std::move(text)); }
    void replace(Tokens tokens, std::string text) {
        edits_[tokens[0].file].insert({tokens[0].begin, tokens.back().end(), std::move(text)});
    }
    void insert(unsigned file, unsigned at, std::string text) { edits_[file].insert({at, at, std::move(text)}); }

    /// A `#line` to put after lines that were added at a token, so that later lines keep their numbers.
    [[nodiscard]] std::string resume_after(const Token& token, int lines = 1) const {
        return '\n' + line_directive(token.place.line + lines, files_[token.file].path);
    }

    void rewrite_launch(const HostLaunch& launch, const std::vector<std::string>& buffers) {
        if (launch.kernel.empty() || launch.close.empty()) return;
        const Token& first = launch.kernel[0];
        // In steps, a buffer hides a kernel of the same name.
        const bool is_hidden = std::ranges::count(buffers, first.text) > 0;
        insert(first.file, first.begin, is_hidden ? "::heddle::detail::launch< ::" : "::heddle::detail::launch< ");
        replace(launch.open, fmt::format(" >({}, __LINE__, ", first.file));
        replace(launch.close, ")");
    }

    void check_branches(std::size_t number) {
        const Conditional& conditional = text_.conditionals[number];
        const std::vector<Tokens>& lines = conditional.directives;
        for (unsigned branch = 0; branch < lines.size(); ++branch) {
            if (conditional.taken.contains(branch)) continue;
            const std::string error = fmt::format("\n#error {}{}_{}", branch_mark, number, branch);
            if (branch + 1 < lines.size())
                checks_[lines[branch].data()] = error;
            else if (lines[branch - 1][1] != "else")
                insert(lines[branch][0].file, lines[branch][0].begin, "#else" + error + '\n');
        }
    }

    void rewrite_directive(Tokens line) {
        if (line.size() < 2) return;
        const Token& last = line.back();
        if (is_include(line)) return redirect(line);
        // NVRTC ignores this pragma.
        if (const auto popped = text_.popped_macros.find(line.data());
            for_nvrtc_ && popped != text_.popped_macros.end())
            return replace(line, popped->second + resume_after(last));
        // Where `#if` skips some added lines, it skips the `#line` that corrects for them too.
        if (line[1].is_any_of({"if", "ifdef", "ifndef", "elif", "else", "endif"}))
            insert(last.file, last.end(), checks_[line.data()] + resume_after(last));
        if (line.size() > 2 && line[1].is_any_of({"define", "undef"}) && is_cuda_keyword(line[2].text))
            return replace(line, resume_after(last));
        if (line.size() > 2 && line[1] == "define" && is_declaring_macro(line[2]))
            insert(last.file, line[0].begin, fmt::format("#undef {}{}\n", line[2].text, resume_after(line[0], 0)));
        for (std::size_t i = 0; i + 1 < line.size(); ++i) {
            if (line[i] != "__has_include" || line[i + 1] != "(" || closing(line, i + 1) == line.size()) continue;
            const Tokens name = inside(line, i + 1);
            if (const auto header = HeaderName::read(name); header && files_.find(*header, last.file))
                replace(line.subspan(i, name.size() + 3), "1");
        }
    }

    [[nodiscard]] std::string include_of(const Preprocessed::Visit& visit, const Token& directive) const {
        const std::string here = resume_after(directive, 0) + '\n', &name = visit.header.name;
        if (visit.file) return fmt::format("{}#include \"{}\"", here, part_name(*visit.file));
        if (on_cpu_ && needs_gpu(name))
            return fmt::format("{}#error {} is not for C++, so the CPU backend needs NVRTC in order to simulate it",
                               here, name);
        return fmt::format("\nHEDDLE_END_USER_CODE{}#include <{}>\nHEDDLE_BEGIN_USER_CODE", here, name);
    }

    void redirect(Tokens line) {
        std::string text;
        if (const auto header = HeaderName::of_directive(line)) {
            text = include_of({*header, files_.find(*header, line[0].file)}, line[0]);
        } else if (const auto visits = text_.macro_includes.find(line.data()); visits != text_.macro_includes.end()) {
            text = "#if 0";
            for (const Preprocessed::Visit& visit : visits->second)
                text += fmt::format("\n#elif !defined(HEDDLE_VISIT_{0})\n#define HEDDLE_VISIT_{0}{1}", visits_++,
                                    include_of(visit, line[0]));
            text += "\n#endif";
        }
        if (!text.empty()) replace(line, text + resume_after(line.back()));
    }

    void respell(Tokens tokens, std::size_t i) {
        const Token &token = tokens[i], none, &before = i > 0 ? tokens[i - 1] : none;
        if (!token.is_word()) return;
        const bool is_call =
            i + 1 < tokens.size() && tokens[i + 1] == "(" && !before.is_any_of({".", "->", "int", "void"});
        if (is_call && token == "printf") return replace(token, "heddle_printf");
        if (is_call && token == "assert") return replace(token, "HEDDLE_ASSERT");
        if (token.is_renamed) return replace(token, code_of({&token, 1}));
        if (has_steps_ && is_runtime_name(token))
            return replace(token, "::heddle::detail::runtime::" + std::string(token.text));
        // NVRTC takes all code for device code, and refuses to be told so of a lambda.
        if (for_nvrtc_ && token.is_any_of({"__device__", "__host__"}) && qualifies_lambda(tokens, i))
            replace(token, "");
        if (!on_cpu_) return;
        if (token == "__noinline__" && before != "(") replace(token, "");
        if (token == "__forceinline__" && (before == "inline" || (i + 1 < tokens.size() && tokens[i + 1] == "inline")))
            replace(token, "");
        if (token.is_any_of({"asm", "__asm__", "__asm"}))
            replace(token,
                    "static_assert(false, \"inline PTX is not for C++, so the CPU backend needs NVRTC in order "
                    "to simulate it\"); asm");
        if (token == "__shared__") place_shared(tokens, i);
    }

    /// Returns the lines that it changed.
    std::vector<Place> saturate_casts(const Corrections& corrections) {
        const std::set<std::string_view> type_words = integer_type_words(text_.tokens);
        // The parentheses that are left after preprocessing, and so are not those of a macro's call.
        std::set<std::pair<unsigned, unsigned>> active;
        for (const Token& token : text_.tokens) {
            if (token == ")") active.emplace(token.file, token.begin);
        }
        std::vector<Place> lines;
        for (unsigned file = 0; file < files_.size(); ++file) {
            for (const Cast& cast : find_casts(files_[file].tokens, type_words)) {
                const Token &first = cast.whole[0], &last = cast.whole.back();
                if (!active.contains({file, last.begin}) || text_.macros.is_operand(first) ||
                    corrections.plain_lines.contains({file, first.place.line}))
                    continue;
                const std::string type = fmt::format("::heddle::detail::Cast<{}>", respelled(cast.type));
                insert(file, cast.open != nullptr ? cast.open->end() : last.end(),
                       cast.open != nullptr ? type + '(' : '(' + type + ')');
                if (cast.open != nullptr) insert(file, last.begin, ")");
                lines.push_back(first.place);
            }
        }
        return lines;
    }

    /// The words as the compiler will see them.
    std::string respelled(Tokens words) {
        std::string text;
        for (const Token& word : words) {
            const Edits& edits = edits_[word.file];
            const auto edit = edits.lower_bound({word.begin, word.end(), ""});
            text.append(edit != edits.end() && edit->begin == word.begin ? edit->text : word.text) += ' ';
        }
        return text;
    }

    /// Where the word before `token` starts, as it is spelled: it may be a macro's parameter, or several pasted.
    [[nodiscard]] unsigned start_of_word_before(const Token& token) const {
        const Tokens spelled = files_[token.file].tokens;
        auto word = std::ranges::lower_bound(spelled, token.begin, {}, &Token::begin);
        if (word != spelled.begin()) --word;
        while (word - spelled.begin() > 1 && word[-1] == "##") word -= 2;
        return word->begin;
    }

    /// The namespace-scope declaration of that token, or null.
    [[nodiscard]] const DeclaredName* global_named_by(const Token* name) const {
        const auto found = std::ranges::find(outline_.names, name, &DeclaredName::name);
        return found != outline_.names.end() ? &*found : nullptr;
    }

    void place_shared(Tokens tokens, std::size_t keyword) {
        std::size_t first = keyword, end = keyword;
        while (first > 0 && !tokens[first - 1].is_any_of({";", "{", "}"})) --first;
        while (end < tokens.size() && !tokens[end].is_any_of({";", "{", "}"})) ++end;
        if (end == tokens.size()) return;
        const Tokens declaration = tokens.subspan(first, end - first);
        if (const std::size_t linkage = find(declaration, "extern"); linkage < declaration.size())
            return bind_dynamic_shared(declaration, linkage);
        // GCC's -fwhole-program does not keep thread-local variables from other files' sight.
        const Token* name = read_declarator(tokens.subspan(keyword), true).name;
        if (global_named_by(name) != nullptr && find(declaration, "static") == declaration.size())
            replace(tokens[keyword], "static __shared__");
    }

    /// `extern __shared__ T a[];` becomes `static __shared__ T (&a)[] = ...;`.
    void bind_dynamic_shared(Tokens declaration, std::size_t linkage) {
        bool is_repeated = false, has_type = true;
        for (const Tokens part : split_list(declaration.subspan(linkage + 1))) {
            const Token* name = read_declarator(part, std::exchange(has_type, false)).name;
            if (name == nullptr || name[1].file == Token::no_file) continue;
            const Token &next = name[1], &after = *(part.data() + part.size());
            // Outside a function, the same array may be declared again.
            const DeclaredName* global = global_named_by(name);
            is_repeated = global != nullptr && !bound_.insert(global->scope.prefix() + std::string(name->text)).second;
            const std::string value = is_repeated ? "" : " = ::heddle::detail::DynamicShared{}";
            insert(next.file, start_of_word_before(next), "(&");
            insert(next.file, next.begin, &next == &after ? ')' + value : ")");
            if (&next != &after) insert(part.back().file, part.back().end(), value);
        }
        if (!is_repeated) replace(declaration[linkage], "static");
    }

    FileTable& files_;
    const Preprocessed& text_;
    const Outline& outline_;
    Target target_;
    bool on_cpu_ = target_ == Target::cpu, for_nvrtc_ = target_ == Target::nvrtc, has_steps_ = outline_.has_steps();
    std::map<unsigned, Edits> edits_;
    std::map<const Token*, std::string> checks_;  ///< By a directive's `#`.
    std::set<std::string> bound_;
    unsigned visits_ = 0;
};

}  // namespace

std::string part_name(unsigned file) {
    return fmt::format("heddle_part_{}.h", file);
}

void rewrite(Unit& unit, FileTable& files, const Preprocessed& text, const Outline& outline, Target target,
             const Corrections& corrections, const std::map<const Token*, std::string>& replacements) {
    Rewriter(files, text, outline, target).run(unit, corrections, replacements);
}

}  // namespace heddle::source
