#include "compute/source/type_fields.h"

#include <fmt/core.h>

#include <algorithm>

#include "compute/source/declarations.h"
#include "core/fields.h"
#include "core/text.h"

namespace heddle::source {
namespace {

constexpr std::size_t max_fields = 1024, max_guess = 256;

struct Layout {
    std::vector<Field> fields;
    std::size_t size = 0, alignment = 1;

    void append(const Layout& member, const std::string& name) {
        size = (size + member.alignment - 1) / member.alignment * member.alignment;
        for (const Field& field : member.fields) {
            const bool joins = !name.empty() && !field.name.empty() && field.name[0] != '[';
            fields.push_back(
                {name + (joins ? "." : "") + field.name, size + field.offset_bytes, field.scalar, field.is_read_only});
        }
        size += member.size;
        alignment = std::max(alignment, member.alignment);
    }
};

Layout single(Scalar scalar) {
    return {{{"", 0, scalar}}, core::size_of(scalar), core::size_of(scalar)};
}

std::optional<Scalar> find_scalar(std::string_view name) {
    using enum Scalar;
    constexpr std::pair<std::string_view, Scalar> known[] = {
        {"float", float32}, {"double", float64}, {"bool", uint8},       {"char", int8},     {"uchar", uint8},
        {"short", int16},   {"ushort", uint16},  {"int", int32},        {"uint", uint32},   {"long", int64},
        {"ulong", uint64},  {"longlong", int64}, {"ulonglong", uint64}, {"size_t", uint64}, {"int8_t", int8},
        {"uint8_t", uint8}, {"int16_t", int16},  {"uint16_t", uint16},  {"int32_t", int32}, {"uint32_t", uint32},
        {"int64_t", int64}, {"uint64_t", uint64}};
    for (const auto& [spelling, scalar] : known) {
        if (name == spelling) return scalar;
    }
    return std::nullopt;
}

std::optional<Layout> built_in(std::string_view name) {
    if (const auto scalar = find_scalar(name)) return single(*scalar);
    const int lanes = name.back() - '0';
    const auto lane = find_scalar(name.substr(0, name.size() - 1));
    if (!lane || lanes < 2 || lanes > 4) return std::nullopt;
    Layout vector;
    for (int i = 0; i < lanes; ++i) vector.append(single(name == "uchar4" ? Scalar::color : *lane), {"xyzw"[i]});
    if (lanes != 3) vector.alignment = std::min<std::size_t>(vector.size, 16);
    return vector;
}

/// One word for a type: "unsigned long long" is "ulong", and "const heddle::float4" is "float4".
std::string base_name(Tokens tokens) {
    const auto has = [&](std::string_view word) { return find(tokens, word) < tokens.size(); };
    const std::string sign = has("unsigned") ? "u" : "";
    for (const char* word : {"char", "short", "long", "int"}) {
        if (has(word)) return sign + word;
    }
    if (has("unsigned") || has("signed")) return sign + "int";
    const auto last = std::find_if(tokens.rbegin(), tokens.rend(),
                                   [](const Token& t) { return is_word(t) && t != "const" && t != "volatile"; });
    return last != tokens.rend() ? std::string(last->text) : "?";
}

/// As `using Kind = Cue::Kind` does, which leaves the definition to another place.
bool imports(const std::string& name, const std::vector<Parameter>& members) {
    return members.size() == 1 && members[0].name.empty() && members[0].type.ends_with("::" + name + ";");
}

class Reader {
public:
    /// `guess` stands for any array size that is neither a number nor a constexpr of one.
    Reader(const std::vector<const Outline*>& outlines, std::size_t guess) : outlines_(outlines), guess_(guess) {}

    std::optional<Layout> read(const std::string& type, int depth = 0) {
        const std::vector<Token> all = tokenise(type);
        const Tokens tokens = Tokens(all).first(std::min(find(all, "["), find(all, ";")));
        std::optional<Layout> layout = depth < 16 ? read_element(tokens, depth) : std::nullopt;
        for (std::size_t i = all.size(); layout && i-- > tokens.size();) {
            if (all[i] == "[") layout = repeat(*layout, Tokens(all).subspan(i + 1));
        }
        return layout;
    }

    bool guessed = false;
    bool is_aligned = false;  ///< The outermost struct states an alignment, whose value is not read.

private:
    [[nodiscard]] std::optional<double> value_of(std::string text) const {
        for (const Outline* outline : outlines_) {
            if (const auto found = outline->constants.find(text); found != outline->constants.end()) {
                text = found->second;
                break;
            }
        }
        return core::parse_number(text.substr(0, text.find_last_not_of("uUlL") + 1));
    }

    std::optional<Layout> repeat(const Layout& element, Tokens size) {
        const auto number = size.size() > 1 && size[1] == "]" ? value_of(std::string(size[0].text)) : std::nullopt;
        guessed = guessed || !number;
        const double count = number.value_or(static_cast<double>(guess_));
        if (count * static_cast<double>(element.fields.size()) > max_fields) return std::nullopt;
        Layout array;
        for (int i = 0; i < count; ++i) array.append(element, fmt::format("[{}]", i));
        return array;
    }

    std::optional<Layout> read_element(Tokens tokens, int depth) {
        const std::size_t star = find(tokens, "*");
        const Field pointer{"", 0, Scalar::pointer, find(tokens, "const") < star};
        if (star < tokens.size()) return Layout{{pointer}, 8, 8};
        if (const std::size_t open = find(tokens, "<"); open < tokens.size()) {
            if (base_name(tokens.first(open)) != "Span") return std::nullopt;
            return Layout{{pointer, {"size", 8, Scalar::uint32}}, 16, 8};
        }
        const std::string name = base_name(tokens);
        for (const Outline* outline : outlines_) {
            const auto uses = outline->uses.find(name);
            if (uses == outline->uses.end()) continue;
            if (const auto type = outline->types.find(name);
                type != outline->types.end() && !imports(name, type->second))
                return read_struct(name, type->second, uses->second, depth);
            if (uses->second.contains("enum")) return single(Scalar::int32);
        }
        return built_in(name);
    }

    std::optional<Layout> read_struct(const std::string& name, const std::vector<Parameter>& members,
                                      const std::set<std::string>& words, int depth) {
        Layout layout;
        for (const Parameter& member : members) {
            const bool is_frame = name == "Vertex" && member.name == "frame" && members.size() == 2;
            const std::optional<Layout> inner = is_frame ? single(Scalar::frame) : read(member.type, depth + 1);
            if (!inner || layout.fields.size() > max_fields) return std::nullopt;
            layout.append(*inner, member.name);
        }
        if (words.contains("alignas") || words.contains("__align__")) {
            if (depth == 0)
                is_aligned = true;
            else
                layout.alignment = std::max<std::size_t>(layout.alignment, layout.size > 8 ? 16 : 8);
        }
        layout.append({{}, 0, layout.alignment}, "");
        return layout;
    }

    const std::vector<const Outline*>& outlines_;
    std::size_t guess_;
};

}  // namespace

std::optional<std::vector<Field>> fields_of(const std::string& type, std::size_t size_bytes,
                                            const std::vector<const Outline*>& outlines) {
    for (std::size_t guess = 1; guess <= max_guess; ++guess) {
        Reader reader(outlines, guess);
        std::optional<Layout> layout = reader.read(type);
        if (!layout || layout->fields.empty() || layout->size > size_bytes) break;
        if (layout->size == size_bytes || (reader.is_aligned && !reader.guessed && 2 * layout->size > size_bytes))
            return std::move(layout->fields);
        if (!reader.guessed) break;
    }
    return std::nullopt;
}

std::vector<Field> opaque_fields(std::size_t size_bytes) {
    const bool in_words = size_bytes % 4 == 0;
    std::vector<Field> fields;
    for (std::size_t offset = 0; offset < size_bytes; offset += in_words ? 4 : 1)
        fields.push_back({fmt::format("byte_{}", offset), offset, in_words ? Scalar::word : Scalar::uint8});
    return fields;
}

}  // namespace heddle::source
