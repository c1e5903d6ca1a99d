#pragma once

#include "command_line.h"

namespace launcher {

/// `run`, `view` and `play`.
void show_scene(const Request& request);
void print_info(const Request& request);

}  // namespace launcher
