#pragma once

#include "core/type.h"

namespace heddle::core {

/// An array's sizes in NumPy's order, slowest first.
using Dimensions = std::vector<std::size_t>;

/// As in "(3, 4)" or "(5,)".
std::string npy_shape(const Dimensions& dimensions);
/// Whether all of a type's scalars are alike, with no padding. Then they are an array's last dimension.
bool is_plain(const Type& element);

/// The header of a NumPy .npy file that holds an array of those elements.
std::string npy_header(const Type& element, Dimensions dimensions);

}  // namespace heddle::core
