// Shows what the warp simulator counted, in the profiler, the editor and the side-by-side page.
#pragma once

#include "../widgets.h"

namespace heddle::overlay {

/// The kernels that have run in this scene, with the program's own first.
std::vector<KernelProfile> list_kernels(Engine& engine);

/// Asks for an explanation of a wanted kernel that has none, or a stale one. It asks for one at a time, so that frames
/// go on undisturbed. `kernels` must be fresh.
void keep_explained(Engine& engine, const std::vector<KernelProfile>& kernels,
                    const std::function<bool(const KernelProfile&)>& is_wanted);

/// Draws one warp's 32 lanes, each joined to the sector or the bank that it touches.
void draw_request(const WarpRequest& request);
/// How much room that takes.
float request_height();

}  // namespace heddle::overlay
