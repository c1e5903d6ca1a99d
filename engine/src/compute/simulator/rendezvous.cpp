#include "compute/simulator/rendezvous.h"

#include "compute/simulator/warp.h"

namespace heddle::simulator {

void Rendezvous::arrive(Warp& warp, const WarpOperation& operation, const Lanes& masks, const Lanes& values,
                        const Lanes& selectors) {
    for (const unsigned lane : EachLane{warp.lanes()}) {
        auto mask = static_cast<LaneMask>(masks[lane]);
        if ((mask & lane_bit(lane)) == 0) {
            warp.core.report(warp.fault(Fault::Kind::bad_warp_mask, lane, mask));
            mask = lane_bit(lane);
        }
        operations_[lane] = &operation;
        masks_[lane] = mask;
        values_[lane] = values[lane];
        selectors_[lane] = selectors[lane];
    }
    arrived_ |= warp.lanes();
    release_complete(warp);
}

void Rendezvous::release_complete(Warp& warp) {
    for (LaneMask unseen = arrived_; unseen != 0;) {
        const unsigned first = first_lane(unseen);
        const LaneMask needed = masks_[first] & warp.live();
        LaneMask group = 0;
        for (const unsigned lane : EachLane{needed & arrived_}) {
            if (operations_[lane] == operations_[first] && (masks_[lane] & warp.live()) == needed)
                group |= lane_bit(lane);
        }
        unseen &= ~group;
        if (group != needed) continue;

        Lanes results{};
        operations_[first]->combine(group, values_, selectors_, results);
        if (warp.observer != nullptr)
            warp.observer->on_warp_sync(warp.event(), group, operations_[first]->orders_memory);
        arrived_ &= ~group;
        warp.wake(group, results);
    }
}

}  // namespace heddle::simulator
