// The Dear ImGui overlay. Link heddle::overlay for it: the library itself has no ImGui.
#pragma once

#include <heddle/engine.h>

namespace heddle {

/// Shows timings, tunables, the mode and an editor over the scene, in a window or headless. F1 hides it.
void add_overlay(Engine& engine);

}  // namespace heddle
