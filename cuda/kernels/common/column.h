#pragma once

#include <heddle/span.h>

namespace heddle::kernels {

/// A strided view of one number in each element of an array.
struct Column {
    enum class Type : unsigned { none, float32, float64, int8, uint8, int16, uint16, int32, uint32, int64, uint64 };

    const char* first;
    unsigned stride_bytes;
    Type type;

    [[nodiscard]] HEDDLE_FN bool is_real() const { return type == Type::float32 || type == Type::float64; }
};

/// Calls `visit` with a zero of that C++ type. All threads take the same branch, so the switch does not diverge.
template <class Visit>
HEDDLE_FN auto with_type(Column::Type type, Visit visit) {
    using Type = Column::Type;
    // clang-format off
    switch (type) {
        case Type::float64: return visit(0.0);
        case Type::int8: return visit(static_cast<signed char>(0));
        case Type::uint8: return visit(static_cast<unsigned char>(0));
        case Type::int16: return visit(static_cast<short>(0));
        case Type::uint16: return visit(static_cast<unsigned short>(0));
        case Type::int32: return visit(0);
        case Type::uint32: return visit(0U);
        case Type::int64: return visit(0LL);
        case Type::uint64: return visit(0ULL);
        default: return visit(0.0F);
    }
    // clang-format on
}

/// Reads element `i` of a column, or the number that is `lane` places after that. With no column it is zero.
template <class Result = double>
HEDDLE_FN Result read_number(const Column& column, unsigned i, unsigned lane = 0) {
    if (column.type == Column::Type::none) return 0;
    const char* at = column.first + static_cast<unsigned long long>(i) * column.stride_bytes;
    return with_type(column.type,
                     [&](auto zero) { return static_cast<Result>(reinterpret_cast<const decltype(zero)*>(at)[lane]); });
}

}  // namespace heddle::kernels
