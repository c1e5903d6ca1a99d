#include "assets/arrays/npy_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "assets/model_data.h"
#include "core/fields.h"
#include "core/text.h"

namespace heddle::assets {
namespace {

constexpr std::size_t max_element_bytes = 1U << 20U;
constexpr int max_depth = 32;

Invalid damaged() {
    return Invalid("its header is damaged");
}

/// A Python literal: a string, a number or a name, or else a tuple, a list or a dict, whose keys and values alternate.
struct Literal {
    std::string_view text;
    std::vector<Literal> parts = {};

    [[nodiscard]] bool is_list() const { return text == "["; }
    [[nodiscard]] const Literal& at(std::size_t index) const {
        return index < parts.size() ? parts[index] : throw damaged();
    }
    [[nodiscard]] const Literal& get(std::string_view key) const {
        return at(static_cast<std::size_t>(std::ranges::find(parts, key, &Literal::text) - parts.begin()) + 1);
    }
    [[nodiscard]] std::size_t number() const {
        // Python 2 wrote 3L.
        const auto value = core::to_number<std::size_t>(text.substr(0, text.find('L')));
        return value ? *value : throw damaged();
    }
};

Literal read_literal(std::string_view& text, int depth = 0) {
    const auto skip = [&] { text.remove_prefix(std::min(text.find_first_not_of(" ,:\n"), text.size())); };
    const auto take = [&](std::size_t size) {
        if (size == 0 || size > text.size() || depth > max_depth) throw damaged();
        const std::string_view taken = text.substr(0, size);
        text.remove_prefix(size);
        return taken;
    };
    skip();
    if (text.starts_with('\'') || text.starts_with('"')) {
        const std::string_view quoted = take(text.find(text[0], 1) + 1);
        return {quoted.substr(1, quoted.size() - 2)};
    }
    if (text.find_first_of("([{") != 0) return {take(text.find_first_of(" ,:)]}"))};
    Literal group{take(1)};
    for (skip(); text.find_first_of(")]}") != 0; skip()) group.parts.push_back(read_literal(text, depth + 1));
    take(1);
    return group;
}

/// Adds a dtype such as "<f4" to each element.
void add_number(NpyFile& file, std::string_view code, const std::string& name) {
    const char kind = code.size() > 1 ? code[1] : '?';
    const std::size_t size = code.size() > 2 ? core::to_number<std::size_t>(code.substr(2)).value_or(0) : 0;
    const std::size_t parts = kind == 'c' ? 2 : 1, each = size / parts;
    const bool is_float = (kind == 'f' || kind == 'c') && (each == 2 || each == 4 || each == 8);
    const bool is_integer = core::contains("iub", {&kind, 1}) && (size == 1 || size == 2 || size == 4 || size == 8);
    if (!is_float && !is_integer && (kind != 'V' || size == 0 || size > max_element_bytes))
        throw Invalid(fmt::format("its dtype '{}' is not an integer, a bool, or a float of up to 64 bits", code));
    for (std::size_t i = 0; kind != 'V' && i < parts; ++i)
        file.numbers.push_back({parts == 1 ? name : name + (i == 0 ? ".x" : ".y"), file.element_bytes + i * each, each,
                                is_float ? 'f' : kind, code[0] == '>'});
    file.element_bytes += size;
    if (file.element_bytes > max_element_bytes) throw Invalid("its elements are over 1 MiB each");
    if (file.is_structured) return;
    file.is_complex = kind == 'c';
    const char* word = kind == 'c'   ? "complex"
                       : kind == 'f' ? "float"
                       : kind == 'i' ? "int"
                       : kind == 'u' ? "uint"
                                     : "void";
    file.type = kind == 'b' ? "bool" : fmt::format("{}{}", word, 8 * size);
}

/// `sizes` are those of a member that is an array.
void add_type(NpyFile& file, const Literal& type, const std::string& name, std::span<const Literal> sizes = {}) {
    if (sizes.size() > max_depth) throw damaged();
    if (!sizes.empty()) {
        const std::size_t before = file.element_bytes;
        for (std::size_t i = 0; i < sizes[0].number() && (i == 0 || file.element_bytes > before); ++i)
            add_type(file, type, fmt::format("{}[{}]", name, i), sizes.subspan(1));
    } else if (type.is_list()) {
        for (const Literal& member : type.parts)
            add_type(file, member.at(1), name + (name.empty() ? "" : ".") + std::string(member.at(0).text),
                     member.parts.size() > 2 ? member.parts[2].parts : std::span<const Literal>());
    } else {
        add_number(file, type.text, name);
    }
}

long double from_half(unsigned bits) {
    const unsigned exponent = bits >> 10U & 31U, fraction = bits & 1023U;
    using Limits = std::numeric_limits<double>;
    const double size = exponent == 0   ? std::ldexp(fraction, -24)
                        : exponent < 31 ? std::ldexp(1024 + fraction, static_cast<int>(exponent) - 25)
                        : fraction == 0 ? Limits::infinity()
                                        : Limits::quiet_NaN();
    return bits >> 15U != 0 ? -size : size;
}

}  // namespace

long double NpyNumber::value_in(const char* element) const {
    std::array<char, 8> bytes{};
    std::memcpy(bytes.data(), element + offset_bytes, size_bytes);
    if (is_big_endian) std::reverse(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(size_bytes));
    const auto bits = core::load<std::uint64_t>(bytes.data());
    if (kind == 'f')
        return size_bytes == 8   ? core::load<double>(bytes.data())
               : size_bytes == 4 ? core::load<float>(bytes.data())
                                 : from_half(static_cast<unsigned>(bits));
    if (kind != 'i') return static_cast<long double>(bits);
    const std::size_t unused = 64 - 8 * size_bytes;
    return static_cast<long double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

NpyFile::NpyFile(std::string_view bytes) {
    if (bytes.size() < 12 || bytes[6] < 1 || bytes[6] > 3) throw damaged();
    const std::size_t start = bytes[6] == 1 ? 10 : 12;
    const std::size_t length =
        start == 10 ? core::load<std::uint16_t>(&bytes[8]) : core::load<std::uint32_t>(&bytes[8]);
    if (length > std::min(bytes.size() - start, max_element_bytes)) throw damaged();
    std::string_view text = bytes.substr(start, length);
    const Literal header = read_literal(text);
    is_fortran = header.get("fortran_order").text == "True";
    is_structured = header.get("descr").is_list();
    type = "structured elements";
    add_type(*this, header.get("descr"), "");

    data = bytes.substr(start + length);
    auto needed_bytes = static_cast<double>(element_bytes);
    for (const Literal& size : header.get("shape").parts) {
        count *= dimensions.emplace_back(size.number());
        needed_bytes *= static_cast<double>(dimensions.back());
    }
    if (element_bytes == 0) throw damaged();
    if (needed_bytes != static_cast<double>(data.size()))
        throw Invalid(fmt::format("its shape {} takes {:.0f} bytes, and it has {}", core::npy_shape(dimensions),
                                  needed_bytes, data.size()));
}

const char* NpyFile::element(std::size_t index) const {
    if (!is_fortran) return data.data() + index * element_bytes;
    // The last dimension is the fastest in C order, and the slowest here.
    std::size_t place = 0;
    for (std::size_t axis = dimensions.size(); axis-- > 0;) {
        place = place * dimensions[axis] + index % dimensions[axis];
        index /= dimensions[axis];
    }
    return data.data() + place * element_bytes;
}

}  // namespace heddle::assets
