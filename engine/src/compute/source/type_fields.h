// Lays a type out from its declaration, by C++'s rules, to learn which of its bytes are which numbers.
#pragma once

#include <heddle/inspector.h>

#include "compute/source/source_set.h"

namespace heddle::source {

/// Looks for declarations in `outlines`, first to last. Gives nothing if one is missing, or if the result would not
/// take `size_bytes`, as with bit fields, unions and base classes.
std::optional<std::vector<Field>> fields_of(const std::string& type, std::size_t size_bytes,
                                            const std::vector<const Outline*>& outlines);

/// For a type that `fields_of` cannot read: words if its size allows, and otherwise bytes.
std::vector<Field> opaque_fields(std::size_t size_bytes);

}  // namespace heddle::source
