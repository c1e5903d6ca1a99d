// A happens-before race detector. It watches accesses and synchronisation, and reports two accesses to the same bytes
// that nothing orders, if their order could matter. docs/check.md has the rules.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "compute/analysis/check/code_facts.h"
#include "compute/analysis/check/happens_before.h"
#include "compute/analysis/check/per_block.h"
#include "compute/analysis/check/race_text.h"
#include "compute/analysis/check/report.h"
#include "compute/analysis/check/shadow_memory.h"
#include "compute/analysis/check/speculation.h"

namespace heddle::compute::check {

class RaceDetector final : public simulator::Observer {
public:
    RaceDetector(const CodeFacts& code, Report& report, Speculation& speculation);

    /// Keep it under 1.5 GiB, beyond which Stamps would run out.
    [[nodiscard]] std::uint64_t size_bytes() const;

    void on_block_start(std::uint64_t block) override;
    void on_block_end(std::uint64_t block) override;
    void on_instruction(const simulator::Event& event) override {
        if (code_[*event.instruction].role >= Facts::Role::commit_copies) follow_copies(event);
    }
    void on_access(const simulator::Event& event, const simulator::Access& access) override;
    void on_fence(const simulator::Event& event, simulator::Ordering ordering, simulator::Scope scope) override;
    void on_arrival(const simulator::Event& event, const simulator::Arrival& arrival) override;
    void on_barrier(std::uint64_t block, std::uint32_t barrier, std::span<const simulator::LaneMask> arrived) override;
    void on_warp_sync(const simulator::Event& event, simulator::LaneMask met, bool orders_memory) override;

private:
    /// What the lanes of one request have in common.
    struct Request {
        std::uint32_t block = 0;
        Site site = 0;
        std::uint8_t warp = 0;
        AccessKind kind = {};
    };
    /// A `cp.async` that its thread has not yet waited for.
    struct Copy {
        std::uint64_t address;
        std::uint32_t size_bytes;
        Stamp stamp;
        std::int64_t age = 0;  ///< How many groups have been committed since.
    };
    /// Threads that stored a cell's value again, and so cannot read an older one.
    struct Repeaters {
        Stamp first = 0;
        std::bitset<1024> threads;
    };
    /// Shared and global addresses do not overlap, so one table serves both.
    template <class Value>
    using ByAddress = std::unordered_map<std::uint64_t, Value>;

    /// The two sites of a race, and their distance.
    using RaceKey = std::tuple<Site, Site, int>;

    struct Block {
        Block(std::uint32_t started, std::uint32_t warps) : number(started), order(started, warps) {}

        std::uint32_t number;
        HappensBefore order;
        ShadowMemory shared;
        ByAddress<Released> released;
        ByAddress<Repeaters> repeaters;
        std::unordered_map<std::uint32_t, std::vector<Copy>> copies;  ///< By thread.
        std::map<std::pair<RaceKey, std::uint32_t>, Race>
            unconfirmed;          ///< For each thread whose load may be speculated.
        bool has_polled = false;  ///< It has read a flag, a lock or a ticket.
    };
    /// One thread's access to one cell.
    struct Visit {
        Block& block;
        ShadowMemory& shadow;
        AccessKind kind;
        Address where;

        Stamp first_unsure = 1;  ///< Any before it is known to be ordered.
        ShadowMemory::Page* page = nullptr;
        std::size_t cell = 0;
        std::uint32_t thread = 0;
        Stamp stamp = 0;
    };

    [[nodiscard]] Time now() const { return static_cast<Time>(requests_.size()); }
    [[nodiscard]] const Request& request_of(Stamp stamp) const { return requests_[stamp / simulator::warp_size]; }
    [[nodiscard]] ThreadId thread_of(Stamp stamp) const;
    [[nodiscard]] bool is_ordered(const Visit& visit, Stamp earlier) const;
    [[nodiscard]] bool conflicts(const Visit& visit, Stamp earlier) const;
    [[nodiscard]] int distance(const Visit& visit, Stamp earlier) const;
    [[nodiscard]] bool is_settled(const Visit& visit, Stamp write) const;

    [[nodiscard]] static bool is_unchanged_by(const Visit& visit, const simulator::Access& store, unsigned lane,
                                              std::uint32_t offset);

    void visit_cells(Visit& visit, const simulator::Access& access, unsigned lane, std::uint32_t unused_elements);
    void remember(const Visit& visit, Witnesses& witnesses) const;
    void read(const Visit& visit);
    void write(const Visit& visit);
    void repeat(const Visit& visit);
    void acquire(const Visit& visit);
    void release(const Visit& visit, const simulator::Access& access);
    void follow_copies(const simulator::Event& event);
    void finish_copy(Block& block, const Copy& copy, Time& finished);
    void report(const Visit& visit, Stamp earlier);
    void confirm(const RaceKey& key, const Race& race);

    const CodeFacts& code_;
    Report& report_;
    Speculation& speculation_;
    std::vector<Request> requests_{1};          ///< By Time.
    std::vector<std::uint64_t> block_numbers_;  ///< In the grid, in the order that they started.
    PerBlock<Block> blocks_;
    ShadowMemory global_;
    ByAddress<Released> released_;
    std::set<RaceKey> reported_;
};

}  // namespace heddle::compute::check
