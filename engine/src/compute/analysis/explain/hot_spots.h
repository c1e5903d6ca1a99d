// Finds the lines that cost more than they need, and says why, with the usual cure.
#pragma once

#include <heddle/explanation.h>

#include <cstddef>
#include <span>
#include <vector>

#include "compute/analysis/explain/tally.h"

namespace heddle::compute {

/// `sites` are in order of place, and their examples have been given names.
std::vector<HotSpot> find_hot_spots(std::span<const Site> sites);

/// Calls `visit` with each run of sites that have one place.
template <class Visit>
void for_each_line(std::span<const Site> sites, const Visit& visit) {
    while (!sites.empty()) {
        std::size_t count = 1;
        while (count < sites.size() && sites[count].place == sites[0].place) ++count;
        visit(sites.first(count));
        sites = sites.subspan(count);
    }
}

}  // namespace heddle::compute
