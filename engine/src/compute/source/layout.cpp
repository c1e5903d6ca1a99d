#include "compute/source/layout.h"

#include <fmt/core.h>

#include "compute/source/tokens.h"

namespace heddle::source {
namespace {

using Fields = std::vector<Parameter>;

const Fields* find_type(const SourceSet& set, const std::string& name) {
    for (const SourceFile& file : set.files) {
        if (const auto found = file.outline.types.find(name); found != file.outline.types.end()) return &found->second;
    }
    return nullptr;
}

/// Without what makes no difference to the bytes.
std::string essence(const std::string& type) {
    std::string text;
    const std::vector<Token> tokens = tokenise(type);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const bool qualifies = tokens[i] == ":" || (i + 1 < tokens.size() && tokens[i + 1] == ":");
        const bool implied = tokens[i] == "int" && i > 0 && tokens[i - 1] == "unsigned";
        if (!qualifies && !implied && tokens[i] != "const" && tokens[i] != "struct" &&
            !tokens[i].text.starts_with("__"))
            text.append(tokens[i].text) += ' ';
    }
    return text;
}

class Comparison {
public:
    Comparison(const SourceSet& before, const SourceSet& after) : before_(before), after_(after) {}

    std::optional<std::string> fields(const Fields& was, const Fields& now, const char* noun,
                                      const std::string& owner) {
        if (was.size() != now.size())
            return fmt::format("{} had {} {}{} and now has {}", owner, was.size(), noun, was.size() == 1 ? "" : "s",
                               now.size());
        for (std::size_t i = 0; i < was.size(); ++i) {
            const auto takes_its_name = [&](const Parameter& other) {
                return !other.name.empty() && other.name == was[i].name;
            };
            const bool moved = was[i].name != now[i].name && std::any_of(now.begin(), now.end(), takes_its_name);
            if (moved || essence(was[i].type) != essence(now[i].type)) {
                return fmt::format("{} {} of {} was `{} {}` and is now `{} {}`", noun, i + 1, owner, was[i].type,
                                   was[i].name, now[i].type, now[i].name);
            }
            if (auto change = type(was[i].type)) return change;
        }
        return std::nullopt;
    }

    std::optional<std::string> type(const std::string& spelled) {
        for (const Token& token : tokenise(spelled)) {
            const std::string name(token.text);
            const Fields *was = find_type(before_, name), *now = find_type(after_, name);
            if (was == nullptr || now == nullptr || !seen_.insert(name).second) continue;
            if (auto change = fields(*was, *now, "member", name)) return change;
        }
        return std::nullopt;
    }

private:
    const SourceSet& before_;
    const SourceSet& after_;
    std::set<std::string> seen_;
};

}  // namespace

std::optional<std::string> argument_change(const SourceSet& before, const SourceSet& after, const std::string& kernel) {
    const KernelDeclaration *was = before.find_kernel(kernel), *now = after.find_kernel(kernel);
    if (was == nullptr || now == nullptr) return std::nullopt;
    return Comparison(before, after).fields(was->parameters, now->parameters, "parameter", kernel);
}

std::optional<std::string> type_change(const SourceSet& before, const SourceSet& after, const std::string& type) {
    return Comparison(before, after).type(type);
}

}  // namespace heddle::source
