#include "core/buffer_contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/fields.h"

namespace heddle::core {
namespace {

/// Calls `visit(summary, value)` for every number in the buffer.
template <class Visit>
void for_each_value(const BufferInfo& buffer, const ElementReader& read, std::vector<FieldSummary>& summaries,
                    const Visit& visit) {
    const std::size_t piece = std::max<std::size_t>((4U << 20U) / buffer.element_bytes, 1);
    for (std::size_t first = 0; first < buffer.count; first += piece) {
        const std::string_view bytes = read(first, std::min(piece, buffer.count - first));
        for (std::size_t f = 0; f < summaries.size(); ++f) {
            with_type(buffer.fields[f].scalar, [&](auto zero) {
                for (std::size_t at = buffer.fields[f].offset_bytes; at < bytes.size(); at += buffer.element_bytes)
                    visit(summaries[f], static_cast<double>(load<decltype(zero)>(&bytes[at])));
            });
        }
    }
}

std::string npy_type(Scalar scalar) {
    return with_type(scalar, [](auto zero) {
        using T = decltype(zero);
        return fmt::format("'{}{}{}'", sizeof(T) == 1 ? '|' : '<',
                           std::is_floating_point_v<T> ? 'f'
                           : std::is_signed_v<T>       ? 'i'
                                                       : 'u',
                           sizeof(T));
    });
}

/// Padding is a member with no name, which NumPy skips.
std::string npy_members(const BufferInfo& buffer) {
    std::string members;
    std::size_t done = 0;
    const auto pad_to = [&](std::size_t offset) {
        if (offset > done) members += fmt::format("('', '|V{}'), ", offset - done);
    };
    for (const Field& field : buffer.fields) {
        pad_to(field.offset_bytes);
        members += fmt::format("('{}', {}), ", field.name, npy_type(field.scalar));
        done = field.offset_bytes + size_of(field.scalar);
    }
    pad_to(buffer.element_bytes);
    return '[' + members + ']';
}

}  // namespace

std::vector<FieldSummary> summarise(const BufferInfo& buffer, const ElementReader& read) {
    std::vector<FieldSummary> summaries;
    for (const Field& field : buffer.fields) summaries.push_back({field.name});
    for_each_value(buffer, read, summaries, [](FieldSummary& summary, double value) {
        if (!std::isfinite(value)) {
            ++(std::isnan(value) ? summary.nans : summary.infinities);
        } else if (summary.finite++ == 0) {
            summary.low = summary.high = value;
        } else {
            summary.low = std::min(summary.low, value);
            summary.high = std::max(summary.high, value);
        }
    });
    for_each_value(buffer, read, summaries, [](FieldSummary& summary, double value) {
        if (!std::isfinite(value)) return;
        summary.mean += value / static_cast<double>(summary.finite);
        // Halved, since the distance between two doubles may not be one.
        const double width = summary.high / 2 - summary.low / 2,
                     along = width > 0 ? (value / 2 - summary.low / 2) / width : 0;
        ++summary.histogram[std::min(static_cast<std::size_t>(along * FieldSummary::bins), FieldSummary::bins - 1)];
    });
    return summaries;
}

std::string npy_header(const BufferInfo& buffer) {
    const std::vector<Field>& fields = buffer.fields;
    const Scalar scalar = fields.at(0).scalar;
    const bool is_plain =
        fields.size() * size_of(scalar) == buffer.element_bytes &&
        std::all_of(fields.begin(), fields.end(), [&](const Field& field) { return field.scalar == scalar; });
    std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},{})}}",
                                   is_plain ? npy_type(scalar) : npy_members(buffer), buffer.count,
                                   is_plain && fields.size() > 1 ? fmt::format(" {}", fields.size()) : "");
    // Version 3 has a 32-bit length and UTF-8 names. Version 1 is what other tools read.
    const bool is_simple =
        text.size() < 65000 && std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
    const std::size_t length_bytes = is_simple ? 2 : 4;
    text.append(63 - (8 + length_bytes + text.size()) % 64, ' ') += '\n';
    std::string header = std::string("\x93NUMPY") + (is_simple ? '\1' : '\3') + '\0';
    for (std::size_t i = 0; i < length_bytes; ++i) header += static_cast<char>(text.size() >> (8 * i));
    return header + text;
}

}  // namespace heddle::core
