#include "compute/simulator/grid.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <future>
#include <list>
#include <thread>

#include "compute/simulator/block.h"

namespace heddle::simulator {
namespace {

constexpr std::size_t max_printed_bytes = 1U << 20U;

/// A host program may have chosen another rounding mode, or to flush subnormal numbers.
class DefaultArithmetic {
public:
    DefaultArithmetic() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultArithmetic() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
};

}  // namespace

Grid::Grid(Module& owner, const Code& decoded, const Launch& what, Observer* watcher)
    : module(owner),
      code(decoded),
      launch(what),
      observer(watcher),
      watches_floats(watcher != nullptr && watcher->wants_non_finite()),
      arguments_(what.arguments) {
    std::vector<Region> globals{{window_of(Space::param), arguments_.size(), arguments_.data(), false}}, constants;
    for (const std::span<std::byte> range : launch.memory)
        globals.push_back({address_of(range.data()), range.size(), range.data()});
    for (const std::span<const std::byte> range : launch.read_only_memory)
        globals.push_back({address_of(range.data()), range.size(), const_cast<std::byte*>(range.data()), false});
    for (const Symbol& each : module.variables()) {
        const bool is_constant = each.space == Space::constant;
        globals.push_back({window_of(each.space) + each.address, each.size_bytes, each.bytes, !is_constant});
        if (is_constant) constants.push_back({each.address, each.size_bytes, each.bytes, false});
    }
    if (launch.is_cooperative)
        globals.push_back({workspace_address(), sizeof workspace_, reinterpret_cast<std::byte*>(&workspace_)});
    globals_ = AddressSpace(std::move(globals));
    constants_ = AddressSpace(std::move(constants));
}

Region Grid::find(Space space, std::uint64_t address) const {
    if (space == Space::constant) return constants_.find(address);
    if (space == Space::param) return {0, arguments_.size(), globals_.find(window_of(space)).bytes, false};
    const Region region = globals_.find(address);
    return region.holds(address, 1) ? region : module.heap().find(address);
}

std::uint64_t Grid::block_count() const {
    return launch.blocks.empty() ? launch.grid.count() : launch.blocks.size();
}

// Blocks start in order, so one that waits for an earlier one, as in a single-pass scan, is not stuck.
std::optional<std::uint64_t> Grid::take_block() {
    const std::uint64_t turn = blocks_taken_++;
    if (turn >= block_count() || has_ended_) return std::nullopt;
    const std::uint64_t planned = launch.blocks.empty() ? turn : launch.blocks[turn];
    return observer != nullptr ? observer->choose_block(planned) : planned;
}

Outcome Grid::run() {
    const unsigned wanted = launch.max_cores > 0 ? launch.max_cores : std::thread::hardware_concurrency();
    const std::uint64_t count = std::min<std::uint64_t>(wanted, block_count());
    std::vector<Core> cores;
    if (count <= 1 || observer != nullptr || launch.is_cooperative) {
        cores.emplace_back(*this, true).run_blocks();
        return Core::merge(cores);
    }

    while (cores.size() < count) cores.emplace_back(*this, false);
    std::vector<std::future<void>> workers;
    workers.reserve(cores.size());
    try {
        for (Core& core : cores) workers.push_back(std::async(std::launch::async, &Core::run_blocks, &core));
        for (std::future<void>& worker : workers) {
            while (worker.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
                if (!is_stop_wanted_ && launch.should_stop && launch.should_stop()) is_stop_wanted_ = true;
            }
            worker.get();
        }
    } catch (...) {
        has_ended_ = true;
        throw;
    }
    return Core::merge(cores);
}

void Core::run_blocks() {
    const DefaultArithmetic arithmetic;
    if (grid.launch.is_cooperative) return run_together();
    Block block(*this);
    while (const std::optional<std::uint64_t> number = grid.take_block()) {
        block.start(*number);
        while (block.take_turn()) continue;
    }
}

void Core::run_together() {
    std::list<Block> blocks;
    while (const std::optional<std::uint64_t> number = grid.take_block()) blocks.emplace_back(*this).start(*number);
    while (!blocks.empty()) blocks.remove_if([](Block& block) { return !block.take_turn(); });
}

bool Core::poll() {
    const Launch& launch = grid.launch;
    const bool is_spent = (grid.instructions_run_ += ticks_between_polls) > launch.max_warp_instructions;
    if (is_spent || (is_on_calling_thread_ && launch.should_stop && launch.should_stop())) grid.is_stop_wanted_ = true;
    return !grid.is_stop_wanted_;
}

std::uint64_t Core::time_ns() const {
    return grid.launch.start_time_ns + clock_ * grid.launch.instruction_time_ns + slept_ns_;
}

void Core::report(const Fault& fault) {
    if (grid.observer != nullptr) grid.observer->on_fault(fault);
    const auto [kept, is_new] = faults_.try_emplace({fault.instruction->index, fault.kind}, fault);
    if (!is_new) ++kept->second.count;
}

void Core::print(std::uint64_t block, std::string_view text) {
    if (printed_bytes_ >= max_printed_bytes) return;
    printed_bytes_ += text.size();
    printed_[block] += text;
}

Outcome Core::merge(const std::vector<Core>& cores) {
    Outcome outcome;
    outcome.is_complete = !cores[0].has_launch_ended();
    decltype(faults_) faults;
    decltype(printed_) printed;
    for (const Core& core : cores) {
        outcome.warp_instructions += core.clock_;
        outcome.thread_instructions += core.thread_instructions_;
        printed.insert(core.printed_.begin(), core.printed_.end());
        for (const auto& [key, fault] : core.faults_) {
            const auto [kept, is_new] = faults.try_emplace(key, fault);
            const std::uint64_t count = fault.count + (is_new ? 0 : kept->second.count);
            if (fault.block < kept->second.block) kept->second = fault;
            kept->second.count = count;
        }
    }
    for (const auto& each : faults) outcome.faults.push_back(each.second);
    std::ranges::stable_sort(outcome.faults, {}, &Fault::block);
    for (const auto& each : printed) {
        if (outcome.printed.size() < max_printed_bytes) outcome.printed += each.second;
    }
    return outcome;
}

}  // namespace heddle::simulator
