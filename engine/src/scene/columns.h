// Describes a program's own arrays to kernels.
#pragma once

#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/numbers.h>

#include "compute/device.h"
#include "core/fields.h"
#include "kernels/common/column.h"

namespace heddle::scene {

/// `none` for a scalar that is not a plain number.
inline kernels::Column::Type column_type(Scalar scalar) {
    using Type = kernels::Column::Type;
    static_assert(static_cast<int>(Type::float32) == static_cast<int>(Scalar::float32) + 1 &&
                  static_cast<int>(Type::uint64) == static_cast<int>(Scalar::uint64) + 1);
    return scalar <= Scalar::uint64 ? static_cast<Type>(static_cast<int>(scalar) + 1) : Type::none;
}

/// The first lane of `count` elements. Throws unless the device can read them all. `name` is for that error.
inline kernels::Column column_of(const Numbers& numbers, std::size_t count, const compute::Device& device,
                                 const std::string& attempt, const char* name) {
    const std::size_t lane_bytes = core::size_of(numbers.scalar);
    if (numbers.scalar > Scalar::uint64 || numbers.lanes < 1 || numbers.lanes > 3 || numbers.stride_bytes > 1U << 30U)
        throw Error(Blame::input, attempt, fmt::format("`{}` must be numbers or vectors", name));
    if ((reinterpret_cast<std::uintptr_t>(numbers.first) | numbers.stride_bytes) % lane_bytes != 0)
        throw Error(Blame::input, attempt, fmt::format("`{}` is not aligned to {} bytes", name, lane_bytes),
                    "Do not pack its struct.");
    if (!device.reaches(numbers.first, (count - 1) * numbers.stride_bytes + numbers.lanes * lane_bytes)) {
        throw Error(
            Blame::input, attempt,
            fmt::format("`{}` is not {} element{} in memory that {} can read", name, count, count == 1 ? "" : "s",
                        device.name()),
            "Give a pointer from cudaMalloc, or on the CPU backend an ordinary one. If there are fewer, say how many.");
    }
    return {static_cast<const char*>(numbers.first), static_cast<unsigned>(numbers.stride_bytes),
            column_type(numbers.scalar)};
}

}  // namespace heddle::scene
