#include "values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <system_error>
#include <vector>

namespace cli {
namespace {

std::optional<double> to_number(std::string_view text) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || !(std::abs(value) < 1e30)) return std::nullopt;
    return value;
}

/// Empty unless every part is a number.
std::vector<double> to_numbers(std::string_view text, std::string_view separators) {
    std::vector<double> numbers;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        const std::optional<double> number = to_number(text.substr(start, end - start));
        if (!number) return {};
        numbers.push_back(*number);
        start = end + 1;
    }
    return numbers;
}

}  // namespace

std::uint64_t read_count(const FlagValue& given, std::uint64_t min_count, std::uint64_t max_count) {
    std::string text = given.text;
    for (const auto& [suffix, exponent] : {std::pair{'k', "e3"}, {'K', "e3"}, {'M', "e6"}, {'G', "e9"}}) {
        if (text.ends_with(suffix)) text.replace(text.size() - 1, 1, exponent);
    }
    const std::optional<double> number = to_number(text);
    // "1.000" is a thousand in much of the world, so a point is taken only before an exponent.
    const bool ambiguous = text.find('.') != std::string::npos && text.find_first_of("eE") == std::string::npos;
    if (!number || ambiguous || *number != std::floor(*number) || *number < static_cast<double>(min_count) ||
        *number > static_cast<double>(max_count)) {
        given.refuse(fmt::format("a whole number from {} to {}, with no separators", min_count, max_count));
    }
    return static_cast<std::uint64_t>(*number);
}

float read_seconds(const FlagValue& given, bool may_be_zero) {
    const std::optional<double> number = to_number(given.text);
    if (!number || *number < (may_be_zero ? 0 : 1e-3))
        given.refuse(fmt::format("seconds, {}, as in 1.5", may_be_zero ? "zero or more" : "above zero"));
    return static_cast<float>(*number);
}

heddle::Size read_size(const FlagValue& given) {
    const std::vector<double> sides = to_numbers(given.text, "xX");
    const auto fits = [](double side) { return side >= 1 && side <= 16384 && side == std::floor(side); };
    if (sides.size() != 2 || !fits(sides[0]) || !fits(sides[1]))
        given.refuse("a width and height from 1 to 16384, as in 1920x1080");
    return {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
}

heddle::uchar4 read_background(const FlagValue& given) {
    if (given.text == "none") return {0, 0, 0, 0};
    std::string_view digits = given.text;
    constexpr std::pair<std::string_view, std::string_view> names[] = {
        {"white", "ffffff"}, {"black", "000000"}, {"grey", "808080"}, {"gray", "808080"},
        {"red", "ff0000"},   {"green", "008000"}, {"blue", "0000ff"}};
    for (const auto& [name, value] : names) digits = given.text == name ? value : digits;
    if (digits.starts_with('#')) digits.remove_prefix(1);
    unsigned rgb = 0;
    if (digits.size() != 6 || std::from_chars(digits.begin(), digits.end(), rgb, 16).ptr != digits.end())
        given.refuse("none, white, black, grey, red, green, blue, or sRGB in hexadecimal, as in '#20242c'");
    const auto byte = [&](unsigned shift) { return static_cast<unsigned char>(rgb >> shift); };
    return {byte(16), byte(8), byte(0), 255};
}

std::array<double, 6> read_camera(const FlagValue& given) {
    const std::vector<double> numbers = to_numbers(given.text, ",");
    if (numbers.size() != 6 || std::equal(numbers.begin(), numbers.begin() + 3, numbers.begin() + 3)) {
        given.refuse("an eye and a different target, as in 0,2,10,0,1,0");
    }
    return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]};
}

}  // namespace cli
