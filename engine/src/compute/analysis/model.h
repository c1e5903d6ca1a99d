// The roofline model. It predicts a kernel's time from its bytes and operations and the device's measured
// ceilings, and compares that with the measured time to say what limits the kernel.
#pragma once

#include <heddle/detail/annotations.h>
#include <heddle/kernel_profile.h>

namespace heddle::compute {

/// `cost` has the totals of `launches` launches. `resident_threads` is what the GPU holds of this kernel, or 0 on the
/// CPU, and `threads` is how many each launch had work for.
struct Observed {
    detail::Cost cost;
    unsigned launches;
    double measured_ms;
    double threads, resident_threads;
};
Prediction predict(const Observed& observed, const Ceilings& ceilings);

/// Theoretical occupancy by an H100's limits. `shape.shared_bytes` includes the static variables.
Occupancy occupancy_on_h100(const LaunchShape& shape, unsigned registers);

/// Fills in `verdict` and `advice` from the rest.
void judge(KernelProfile& kernel);

}  // namespace heddle::compute
