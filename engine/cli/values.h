// Reads the values of flags, whatever the locale. Each throws an input error that names the flag and the form.
#pragma once

#include <heddle/error.h>
#include <heddle/options.h>
#include <heddle/vector_types.h>

#include <array>
#include <cstdint>
#include <iterator>
#include <utility>

namespace cli {

struct FlagValue {
    std::string flag;
    std::string text;

    [[noreturn]] void refuse(const std::string& expected) const {
        throw heddle::Error(heddle::Blame::input, "use " + flag + " '" + text + "'", "it takes " + expected);
    }
};

/// Reads a whole number, which may end in an exponent or in k, M or G: 250k, 1.5M, 1e6.
std::uint64_t read_count(const FlagValue& given, std::uint64_t min_count, std::uint64_t max_count);
float read_seconds(const FlagValue& given, bool may_be_zero);
heddle::Size read_size(const FlagValue& given);
std::array<double, 6> read_camera(const FlagValue& given);
/// Reads a name or #RRGGBB. `none` is transparent.
heddle::uchar4 read_background(const FlagValue& given);

template <class T>
T read_choice(const FlagValue& given, std::initializer_list<std::pair<const char*, T>> choices) {
    std::string names;
    for (const auto& [name, value] : choices) {
        if (given.text == name) return value;
        names += (names.empty() ? "" : &name == &std::prev(choices.end())->first ? " or " : ", ") + std::string(name);
    }
    given.refuse(names);
}

}  // namespace cli
