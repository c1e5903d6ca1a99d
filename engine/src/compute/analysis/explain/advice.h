// The words of a hot spot: its cause in figures, and the usual cure.
#pragma once

#include <heddle/explanation.h>

#include "compute/analysis/explain/tally.h"

namespace heddle::compute {

/// `site` sums the instructions of one line that have the fault. The result's `waste` is left at zero.
HotSpot advise(HotSpot::Kind kind, const Site& site);

}  // namespace heddle::compute
