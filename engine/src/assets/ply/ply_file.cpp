#include "assets/ply/ply_file.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <tuple>

#include "core/fields.h"
#include "core/text.h"

namespace heddle::assets::ply {
namespace {

Scalar read_type(std::string_view text) {
    using enum Scalar;
    constexpr std::tuple<std::string_view, std::string_view, Scalar> types[] = {
        {"char", "int8", int8},        {"uchar", "uint8", uint8},   {"short", "int16", int16},
        {"ushort", "uint16", uint16},  {"int", "int32", int32},     {"uint", "uint32", uint32},
        {"long", "int64", int64},      {"ulong", "uint64", uint64}, {"float", "float32", float32},
        {"double", "float64", float64}};
    for (const auto& [name, sized_name, type] : types) {
        if (text == name || text == sized_name) return type;
    }
    throw Invalid(fmt::format("its header has the unknown type '{}'", text.substr(0, 40)));
}

}  // namespace

std::optional<std::size_t> Element::find(std::initializer_list<std::string_view> names) const {
    for (std::size_t i = 0; i < properties.size(); ++i) {
        if (std::ranges::count(names, properties[i].name) > 0) return i;
    }
    return std::nullopt;
}

File::File(std::string_view bytes) {
    // The first byte of binary data may be a line end too, so exactly one is taken off each line.
    const std::size_t first_end = bytes.find_first_of("\r\n");
    const bool ends_with_cr =
        first_end < bytes.size() && bytes[first_end] == '\r' && bytes.substr(first_end + 1, 1) != "\n";
    for (bool is_over = false; !is_over;) {
        const std::size_t end = bytes.find(ends_with_cr ? '\r' : '\n');
        if (end == std::string_view::npos && Words(bytes).next() != "end_header")
            throw Invalid("its header has no end_header");
        const Words words(bytes.substr(0, end));
        is_over = words.peek() == "end_header";
        read_header_line(words);
        bytes.remove_prefix(std::min(end, bytes.size() - 1) + 1);
    }
    if (!has_format_) throw Invalid("its header has no format line");
    data_ = bytes;
    words_ = Words(bytes);
    check_counts();
}

void File::read_header_line(Words words) {
    const std::string_view key = words.next(), first = words.next();
    if (key == "format") {
        if (first != "ascii" && first != "binary_little_endian" && first != "binary_big_endian")
            throw Invalid(fmt::format("its format, '{}', is unknown", first.substr(0, 40)));
        has_format_ = true;
        is_text_ = first == "ascii";
        is_swapped_ = (first == "binary_big_endian") != (std::endian::native == std::endian::big);
    } else if (key == "element") {
        const std::optional<std::size_t> count = to_number<std::size_t>(words.next());
        if (!count) throw Invalid(fmt::format("its element '{}' has no count", first.substr(0, 40)));
        elements.push_back({core::to_lower(first.substr(0, 40)), *count, {}});
    } else if (key == "property") {
        if (elements.empty()) throw Invalid("its header has a property before any element");
        const std::optional<Scalar> count_type =
            first == "list" ? std::optional(read_type(words.next())) : std::nullopt;
        const Scalar type = read_type(count_type ? words.next() : first);
        elements.back().properties.push_back({core::to_lower(words.next()), type, count_type});
    } else if (key == "comment" && core::to_lower(first) == "texturefile") {
        textures.emplace_back(words.rest());
    }
}

void File::check_counts() const {
    double needed = 0;
    for (const Element& element : elements) {
        for (const Property& property : element.properties)
            needed += static_cast<double>(element.count) *
                      static_cast<double>(is_text_ ? 2 : core::size_of(property.count_type.value_or(property.type)));
        if (needed > static_cast<double>(data_.size() + (is_text_ ? 1 : 0)))
            throw Invalid(fmt::format(
                "it is cut short: its header's count of {} for '{}' needs at least {:.0f} bytes, and it has {}",
                element.count, element.name, needed, data_.size()));
    }
}

double File::read_number(Scalar type, const Element& element) {
    const auto cut_short = [&] {
        return Invalid(fmt::format("it is cut short, within the {} of '{}'", element.count, element.name));
    };
    if (is_text_) {
        const std::string_view word = words_.next();
        if (const std::optional<double> number = to_number<double>(word)) return *number;
        throw word.empty()
            ? cut_short()
            : Invalid(fmt::format("its '{}' data has '{}', which is not a number", element.name, word.substr(0, 40)));
    }
    return core::with_type(type, [&](auto zero) {
        if (data_.size() < sizeof(zero)) throw cut_short();
        auto bytes = core::load<std::array<char, sizeof(zero)>>(data_.data());
        data_.remove_prefix(sizeof(zero));
        if (is_swapped_) std::ranges::reverse(bytes);
        return static_cast<double>(std::bit_cast<decltype(zero)>(bytes));
    });
}

const File::Row& File::read_row(const Element& element) {
    row_.numbers.resize(element.properties.size());
    row_.lists.resize(element.properties.size());
    for (std::size_t i = 0; i < element.properties.size(); ++i) {
        const Property& property = element.properties[i];
        const double number = row_.numbers[i] = read_number(property.count_type.value_or(property.type), element);
        row_.lists[i].clear();
        if (!property.count_type) continue;
        if (!(number >= 0 && number <= static_cast<double>(bytes_left()) && number == std::floor(number)))
            throw Invalid(
                fmt::format("it is cut short or damaged: a list in '{}' has a count of {}", element.name, number));
        for (auto left = static_cast<std::size_t>(number); left > 0; --left)
            row_.lists[i].push_back(read_number(property.type, element));
    }
    return row_;
}

std::vector<File> File::split(const Element& element, std::size_t rows_each) {
    if (is_text_ || element.count == 0 || element.properties.empty()) return {};
    File sample(data_, is_swapped_);
    const Row& first = sample.read_row(element);
    const std::size_t row_bytes = data_.size() - sample.data_.size();
    if (element.count > data_.size() / row_bytes) return {};
    for (std::size_t p = 0, offset = 0; p < element.properties.size(); ++p) {
        const Property& property = element.properties[p];
        const std::size_t head_bytes = core::size_of(property.count_type.value_or(property.type));
        for (std::size_t byte = offset; property.count_type && byte < offset + head_bytes; ++byte) {
            for (std::size_t row = 1; row < element.count; ++row) {
                if (data_[row * row_bytes + byte] != data_[byte]) return {};
            }
        }
        offset += head_bytes + first.lists[p].size() * core::size_of(property.type);
    }
    std::vector<File> pieces;
    for (std::size_t row = 0; row < element.count; row += rows_each)
        pieces.push_back({data_.substr(row * row_bytes, rows_each * row_bytes), is_swapped_});
    data_.remove_prefix(element.count * row_bytes);
    return pieces;
}

void File::finish() {
    if (is_text_ && to_number<double>(words_.next())) throw Invalid("it has more numbers than its header declares");
    // Some writers add a line end, or pad to a word.
    if (!is_text_ && data_.size() >= 4 &&
        data_.find_first_not_of(std::string_view("\0\r\n ", 4)) != std::string_view::npos)
        throw Invalid(fmt::format("it has {} more bytes than its header declares", data_.size()));
}

}  // namespace heddle::assets::ply
