#include "compute/printed_line.h"

#include <fmt/printf.h>

#include <algorithm>
#include <bit>

#include "core/text.h"

namespace heddle::compute {
namespace {

using detail::PrintedKind, detail::PrintedLine;

std::string_view text_at(const PrintedLine& line, unsigned long long offset) {
    const std::string_view all(line.text, PrintedLine::text_bytes),
        rest = all.substr(std::min<std::size_t>(offset, all.size()));
    return rest.substr(0, rest.find('\0'));
}

/// `spec` is the flags, width and precision.
std::string convert(const PrintedLine& line, unsigned index, const std::string& spec, bool is_long, char letter) {
    if (index >= std::min(line.value_count, PrintedLine::max_values)) return "<no value>";
    const unsigned long long bits = line.values[index];
    const PrintedKind wanted = core::contains("fFeEgGaA", {&letter, 1}) ? PrintedKind::floating
                               : letter == 's'                          ? PrintedKind::text
                                                                        : PrintedKind::integer;
    if (line.kinds[index] != wanted) return fmt::format("<%{} does not match its value>", letter);

    const std::string format = '%' + spec + letter;
    if (wanted == PrintedKind::floating) return fmt::sprintf(format, std::bit_cast<double>(bits));
    if (wanted == PrintedKind::text) return fmt::sprintf(format, text_at(line, bits));
    if (letter == 'p') return fmt::format("{:#x}", bits);
    if (letter == 'c') return {static_cast<char>(bits)};
    const std::string wide = '%' + spec + "ll" + letter;
    if (letter == 'd' || letter == 'i')
        return fmt::sprintf(wide, is_long ? static_cast<long long>(bits) : static_cast<int>(bits));
    return fmt::sprintf(wide, is_long ? bits : static_cast<unsigned>(bits));
}

}  // namespace

std::string format_printed(const PrintedLine& line) {
    const std::string_view format = text_at(line, 0);
    std::string text;
    unsigned next = 0;
    for (std::size_t at = 0; at < format.size(); ++at) {
        const std::size_t size = std::min(format.find_first_not_of("-+ #0123456789.", at + 1), format.size());
        const std::size_t end = format.find_first_not_of("hlzjt", size);
        // A long run of digits would be a width of megabytes.
        if (format[at] != '%' || end == std::string_view::npos || size - at > 7 ||
            !core::contains("%diuoxXcpsfFeEgGaA", format.substr(end, 1))) {
            text += format[at];
            continue;
        }
        const bool is_long = end > size && format[size] != 'h';
        try {
            text += format[end] == '%'
                        ? "%"
                        : convert(line, next++, std::string(format.substr(at + 1, size - at - 1)), is_long, format[end])
                              .substr(0, 400);
        } catch (const fmt::format_error&) {
            text += format.substr(at, end - at + 1);
        }
        at = end;
    }
    while (text.ends_with('\n')) text.pop_back();
    return text;
}

}  // namespace heddle::compute
