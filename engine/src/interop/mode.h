#pragma once

#include "compute/device.h"
#include "gl/objects.h"

namespace heddle::interop {

/// Why CUDA cannot share with the GL that `info` describes, and what to do. `obstacle` is the driver's own word.
Advice advise_on_sharing(const SystemInfo& info, const std::string& obstacle, bool wsl);

/// Sets the mode and its reason, adding advice if sharing is impossible. Throws then if it was demanded.
void choose_mode(compute::Device& device, gl::Api* gl, Interop wanted, SystemInfo& info);

}  // namespace heddle::interop
