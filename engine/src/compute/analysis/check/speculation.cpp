#include "compute/analysis/check/speculation.h"

#include <algorithm>
#include <cstddef>

namespace heddle::compute::check {

using simulator::Category, simulator::EachLane, simulator::warp_size;

bool Speculation::was_used(std::uint64_t block, std::uint32_t thread, const simulator::Instruction& load) {
    const Mark bit = code_[load].speculation_bit;
    if (!blocks_.is_running(block)) return used_by_ended_.contains(block) && (used_by_ended_[block] & bit) != 0;
    const std::vector<Marks>& used = blocks_[block].used;
    return thread / warp_size < used.size() && (used[thread / warp_size][thread % warp_size] & bit) != 0;
}

void Speculation::on_block_end(std::uint64_t block) {
    Mark any = 0;
    for (const Marks& warp : blocks_[block].used) {
        for (const Mark mark : warp) any |= mark;
    }
    if (any != 0) used_by_ended_[block] = any;
    blocks_.end(block);
}

void Speculation::on_instruction(const simulator::Event& event) {
    const Facts& facts = code_[*event.instruction];
    auto& [taint, all_used] = blocks_[event.block];
    if ((taint.is_clean(event.warp) && facts.speculation_bit == 0) || facts.role == Facts::Role::choice) return;
    all_used.resize(std::max<std::size_t>(all_used.size(), event.warp + 1));
    Marks& used = all_used[event.warp];
    const auto use = [&](const Marks* marks, simulator::LaneMask lanes) {
        if (marks == nullptr) return;
        for (const unsigned lane : EachLane{lanes}) used[lane] |= (*marks)[lane];
    };
    use(taint.find(event.warp, facts.guard), event.active);
    use(taint.find(event.warp, facts.address), event.lanes);

    // Only arithmetic is speculated along with the load, and a running sum of floats is not.
    Marks marks = taint.merge(event.warp, facts);
    const Category category = event.instruction->category;
    if (facts.role == Facts::Role::store || (facts.reassigns && category == Category::floating) ||
        category == Category::memory || category == Category::control || category == Category::synchronisation)
        use(&marks, event.lanes);
    for (unsigned lane = 0; lane < warp_size; ++lane) marks[lane] = (marks[lane] | facts.speculation_bit) & ~used[lane];
    for (const Register target : facts.targets) taint.set(event.warp, target, event.lanes, marks);
}

}  // namespace heddle::compute::check
