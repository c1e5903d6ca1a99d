#pragma once

#include "compute/source/type_fields.h"

namespace heddle::compute {

/// `source::fields_of`, with the prelude's types known too.
std::optional<std::vector<Field>> find_fields(const std::string& type, std::size_t size_bytes,
                                              const source::SourceSet& sources);

}  // namespace heddle::compute
