// Finds reads of shared memory that nobody has set. Sound code makes those too, of padding or of a value that it then
// discards. So the value is followed, and the read is reported only if it decides a branch or an address, or leaves the
// block.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "compute/analysis/check/code_facts.h"
#include "compute/analysis/check/per_block.h"
#include "compute/analysis/check/report.h"
#include "compute/analysis/check/taint.h"

namespace heddle::compute::check {

class UnsetMemory final : public simulator::Observer {
public:
    UnsetMemory(const CodeFacts& code, Report& report) : code_(code), report_(report) {}

    void on_block_start(std::uint64_t block) override { blocks_.start(block); }
    void on_block_end(std::uint64_t block) override { blocks_.end(block); }
    void on_instruction(const simulator::Event& event) override {
        if (Block& block = blocks_[event.block]; !block.taint.is_clean(event.warp)) propagate(block, event);
    }
    void on_access(const simulator::Event& event, const simulator::Access& access) override;
    void on_choice(const simulator::Event& event, simulator::LaneMask first, simulator::LaneMask second) override {
        blocks_[event.block].taint.choose(event, code_[*event.instruction], first, second);
    }
    void on_shuffle(const simulator::Event& event, const simulator::Lanes& sources) override {
        blocks_[event.block].taint.shuffle(event, code_[*event.instruction], sources);
    }

private:
    struct Block {
        std::vector<std::uint8_t> is_set;  ///< For each byte.
        Taint<> taint;
    };

    void propagate(Block& block, const simulator::Event& event);
    void load(Block& block, const simulator::Event& event, const simulator::Access& access);
    void store(Block& block, const simulator::Event& event, const simulator::Access& access);
    bool may_be_padding(const Block& block, const simulator::Instruction& load, std::uint64_t address);
    void use(const simulator::Event& event, const Marks* marks);
    void report(std::uint64_t block, Mark mark);

    const CodeFacts& code_;
    Report& report_;
    PerBlock<Block> blocks_;
    std::set<Site> reported_;
    std::map<std::uint32_t, bool> is_one_of_many_;
};

}  // namespace heddle::compute::check
