#pragma once

#include "systems/objects.h"

namespace heddle::systems {

/// Follows the last frame's draw commands through the buffers that GL read, in order of object and part.
Mesh read_drawn_triangles(const Objects& objects);

}  // namespace heddle::systems
