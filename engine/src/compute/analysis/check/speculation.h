// Tells a speculated load from a real one. A load from a fixed address cannot fault, so the compiler may hoist it out
// of `if (threadIdx.x == 0)`, and have the other threads discard the value. That is no race in the source. So such
// values are followed, to learn which threads use them.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include "compute/analysis/check/code_facts.h"
#include "compute/analysis/check/per_block.h"
#include "compute/analysis/check/taint.h"

namespace heddle::compute::check {

class Speculation final : public simulator::Observer {
public:
    explicit Speculation(const CodeFacts& code) : code_(code) {}

    /// Whether the thread has used what a load with a `speculation_bit` gave it. Once its block has ended, it is
    /// whether any of the block's threads did.
    [[nodiscard]] bool was_used(std::uint64_t block, std::uint32_t thread, const simulator::Instruction& load);

    void on_block_start(std::uint64_t block) override { blocks_.start(block); }
    void on_block_end(std::uint64_t block) override;
    void on_instruction(const simulator::Event& event) override;
    void on_choice(const simulator::Event& event, simulator::LaneMask first, simulator::LaneMask second) override {
        blocks_[event.block].taint.choose(event, code_[*event.instruction], first, second);
    }

private:
    /// A Mark is a set of loads.
    struct Block {
        Taint<std::bit_or<>> taint;
        std::vector<Marks> used;  ///< For each warp.
    };

    const CodeFacts& code_;
    PerBlock<Block> blocks_;
    std::unordered_map<std::uint64_t, Mark> used_by_ended_;
};

}  // namespace heddle::compute::check
