#pragma once

#include <heddle/detail/kernel_log.h>

#include <string>

namespace heddle::compute {

/// Formats a kernel's printf. A conversion that has no value, or a value of another kind, is shown as such, so no
/// format can read or write what it should not.
std::string format_printed(const detail::PrintedLine& line);

}  // namespace heddle::compute
