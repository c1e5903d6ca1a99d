#include "compute/analysis/check/unset_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>

#include "compute/simulator/memory.h"

namespace heddle::compute::check {
namespace {

using simulator::Access, simulator::EachLane, simulator::Event, simulator::Space;
using Role = Facts::Role;

// A Mark is the read that a value came from, and this bit unless it may be a struct's padding that is being copied.
constexpr Mark not_padding = Mark{1} << 63U;
constexpr unsigned address_bits = 29, thread_bits = 10;

Mark mark_of(Site site, std::uint32_t thread, std::uint64_t address) {
    return (Mark{site} << thread_bits | thread) << address_bits | address;
}

}  // namespace

void UnsetMemory::propagate(Block& block, const Event& event) {
    const Facts& facts = code_[*event.instruction];
    Taint<>& taint = block.taint;
    Event all = event;
    all.lanes = event.active;
    use(all, taint.find(event.warp, facts.guard));
    use(event, taint.find(event.warp, facts.address));

    if (facts.role == Role::shuffle || facts.role == Role::choice) return;

    Marks marks = taint.merge(event.warp, facts);
    if (facts.role == Role::atomic || facts.role == Role::branch || facts.role == Role::barrier ||
        (facts.role == Role::store && !facts.targets.empty())) {
        use(event, &marks);
        marks = {};
    } else if (facts.role != Role::move) {
        const bool packs = facts.role == Role::bits || event.instruction->category == simulator::Category::conversion;
        for (Mark& mark : marks) {
            if (mark != 0 && (mark & not_padding) == 0) mark = packs ? 0 : mark | not_padding;
        }
    }
    for (const Register target : facts.targets) taint.set(event.warp, target, event.lanes, marks);
}

void UnsetMemory::on_access(const Event& event, const Access& access) {
    Block& block = blocks_[event.block];
    if (access.space != Space::shared) {
        if (access.kind == Access::Kind::store && access.space == Space::global && !block.taint.is_clean(event.warp)) {
            const Marks marks = block.taint.merge(event.warp, code_[*event.instruction]);
            use(event, &marks);
        }
        return;
    }
    if (block.is_set.empty()) {
        std::uint64_t end = simulator::reserved_shared_bytes;
        for (const simulator::Symbol& each : report_.simulated.kernel.shared_variables())
            end = std::max(end, each.address + each.size_bytes);
        // Dynamic shared memory comes last, and is there even if no variable names it.
        block.is_set.resize(end + report_.simulated.module.options().red_zone_bytes +
                            report_.simulated.launch.shared_bytes + simulator::reserved_shared_bytes);
        std::fill_n(block.is_set.begin(), simulator::reserved_shared_bytes, 1);
    }
    if (access.kind != Access::Kind::store) load(block, event, access);
    if (access.kind != Access::Kind::load) store(block, event, access);
}

void UnsetMemory::load(Block& block, const Event& event, const Access& access) {
    const Facts& facts = code_[*event.instruction];
    const std::size_t count = access.values.size(), element_bytes = access.size_bytes / count;
    const bool is_needed = (facts.role != Role::load && !event.instruction->statement->has("exch")) &&
                           (access.kind == Access::Kind::atomic || access.ordering != simulator::Ordering::weak);
    for (std::size_t element = 0; element < count; ++element) {
        std::optional<Marks> marks;
        for (const unsigned lane : EachLane{access.lanes}) {
            const std::uint64_t address = (*access.addresses)[lane] + element * element_bytes;
            Mark mark = 0;
            // A struct's first member may be narrower than the word that is loaded with it.
            if (block.is_set[address] == 0 && std::memchr(&block.is_set[address], 1, element_bytes) == nullptr) {
                mark = mark_of(report_.site_of(event), event.thread(lane), address);
                if (is_needed || !may_be_padding(block, *event.instruction, address)) mark |= not_padding;
            } else if (!block.taint.memory.empty()) {
                if (const auto found = block.taint.memory.find(address); found != block.taint.memory.end())
                    mark = found->second;
            }
            if (mark == 0) continue;
            if (is_needed) report(event.block, mark);
            (marks ? *marks : marks.emplace())[lane] = mark;
        }
        if (marks && !is_needed && facts.targets.size() >= count)
            block.taint.set(event.warp, facts.targets[element], access.lanes, *marks);
    }
}

bool UnsetMemory::may_be_padding(const Block& block, const simulator::Instruction& load, std::uint64_t address) {
    constexpr std::size_t max_padding_bytes = 15;
    if (code_[load].role != Role::load ||
        std::memchr(&block.is_set[address - max_padding_bytes], 1, max_padding_bytes) == nullptr)
        return false;
    const auto [known, is_new] = is_one_of_many_.try_emplace(load.index);
    if (is_new) known->second = code_.is_one_of_many(load);
    return known->second;
}

void UnsetMemory::store(Block& block, const Event& event, const Access& access) {
    for (const unsigned lane : EachLane{access.lanes})
        std::fill_n(&block.is_set[(*access.addresses)[lane]], access.size_bytes, 1);
    if (block.taint.is_clean(event.warp) && block.taint.memory.empty()) return;

    const Facts& facts = code_[*event.instruction];
    const std::size_t count = access.values.size();
    for (std::size_t element = 0; element < count; ++element) {
        const Marks* marks = facts.role == Role::store ? block.taint.find(event.warp, facts.sources[element]) : nullptr;
        for (const unsigned lane : EachLane{access.lanes}) {
            const std::uint64_t address = (*access.addresses)[lane] + element * access.size_bytes / count;
            if (marks != nullptr && (*marks)[lane] != 0)
                block.taint.memory[address] = (*marks)[lane];
            else
                block.taint.memory.erase(address);
        }
    }
}

void UnsetMemory::use(const Event& event, const Marks* marks) {
    if (marks == nullptr) return;
    for (const unsigned lane : EachLane{event.lanes}) report(event.block, (*marks)[lane]);
}

void UnsetMemory::report(std::uint64_t block, Mark mark) {
    if ((mark & not_padding) == 0) return;
    const auto site = static_cast<Site>((mark & ~not_padding) >> (address_bits + thread_bits));
    const auto thread = static_cast<std::uint32_t>(mark >> address_bits) % (1U << thread_bits);
    if (report_.is_misled(block, thread) || !reported_.insert(site).second) return;

    const Address where{Space::shared, mark % (Mark{1} << address_bits)};
    const simulator::Instruction& read = report_.instruction_at(site);
    const bool is_atomic = code_[read].role == Role::atomic;
    Defect defect{Defect::Kind::unset_shared_memory, report_.line_of(site)};
    defect.message = fmt::format("{} {} {} before any thread has set it", report_.name_thread(block, thread),
                                 is_atomic ? "atomically updates" : "reads", report_.name_element(where, read));
    defect.advice = is_atomic || code_.is_update(read)
                        ? "Shared memory does not start as zero. Give it a first value, and then call __syncthreads()"
                        : "Shared memory does not start as zero. Set every element that is read, including a halo and "
                          "those of threads past the end of the data, and then call __syncthreads()";
    report_.add({defect, where});
}

}  // namespace heddle::compute::check
