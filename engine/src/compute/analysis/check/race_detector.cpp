// The rules of a race, a cell of shadow memory at a time. Synchronisation is followed in race_synchronisation.cpp.
#include "compute/analysis/check/race_detector.h"

#include <algorithm>
#include <cstring>

namespace heddle::compute::check {

using simulator::Access, simulator::Space, simulator::warp_size;

RaceDetector::RaceDetector(const CodeFacts& code, Report& report, Speculation& speculation)
    : code_(code), report_(report), speculation_(speculation) {}

std::uint64_t RaceDetector::size_bytes() const {
    constexpr std::uint64_t usual_clock_bytes = 1024;
    return global_.size_bytes() + requests_.size() * sizeof(Request) + released_.size() * usual_clock_bytes +
           block_numbers_.size() * sizeof(std::uint64_t);
}

inline ThreadId RaceDetector::thread_of(Stamp stamp) const {
    const Request& request = request_of(stamp);
    return {request.block, request.warp * warp_size + stamp % warp_size};
}

inline bool RaceDetector::is_ordered(const Visit& visit, Stamp earlier) const {
    return earlier < visit.first_unsure ||
           (!request_of(earlier).kind.is_in_flight &&
            visit.block.order.knows(visit.thread, thread_of(earlier), earlier / warp_size));
}

inline bool RaceDetector::conflicts(const Visit& visit, Stamp earlier) const {
    if (earlier < visit.first_unsure) return false;
    const Request& other = request_of(earlier);
    if (visit.kind.is_strong && other.kind.is_strong &&
        (other.block == visit.block.number || !(visit.kind.is_for_block || other.kind.is_for_block)))
        return false;
    return !is_ordered(visit, earlier);
}

/// 0 within a warp, 1 within a block, and 2 between blocks.
inline int RaceDetector::distance(const Visit& visit, Stamp earlier) const {
    const Request& other = request_of(earlier);
    return other.block != visit.block.number ? 2 : other.warp != visit.thread / warp_size ? 1 : 0;
}

inline void RaceDetector::remember(const Visit& visit, Witnesses& witnesses) const {
    const bool is_broadcast = witnesses.latest / warp_size == visit.stamp / warp_size;
    if (is_broadcast ? is_ordered(visit, witnesses.other)
                     : !is_ordered(visit, witnesses.latest) &&
                           (is_ordered(visit, witnesses.other) ||
                            distance(visit, witnesses.latest) >= distance(visit, witnesses.other)))
        witnesses.other = witnesses.latest;
    witnesses.latest = visit.stamp;
}

void RaceDetector::on_access(const simulator::Event& event, const Access& access) {
    if (access.space != Space::global && access.space != Space::shared) return;
    Block& block = blocks_[event.block];
    const Facts& facts = code_[*event.instruction];
    // Whoever ends an mbarrier has counted its users out, but libcu++ does that with no fence.
    if (access.kind == Access::Kind::store && facts.role == Facts::Role::other &&
        event.instruction->statement->has("inval"))
        return;
    const bool is_weak = access.ordering == simulator::Ordering::weak;
    const AccessKind kind{access.kind, !is_weak || facts.bypasses_cache, access.scope == simulator::Scope::block,
                          facts.role == Facts::Role::copy && access.kind == Access::Kind::store,
                          !facts.targets.empty() && facts.unused_elements == 0};
    const Time time = now();
    requests_.push_back({block.number, report_.site_of(event), static_cast<std::uint8_t>(event.warp), kind});

    Visit visit{block, access.space == Space::shared ? block.shared : global_, kind, {access.space}};
    if (access.space == Space::shared && block.copies.empty())
        visit.first_unsure = std::max(block.order.barrier_time() * warp_size, 1U);
    block.has_polled |=
        kind.is_strong && kind.uses_result && (access.space == Space::global || access.kind == Access::Kind::atomic);
    for (const unsigned lane : simulator::EachLane{access.lanes}) {
        const std::uint64_t address = visit.where.address = (*access.addresses)[lane];
        visit.thread = event.thread(lane);
        visit.stamp = time * warp_size + lane;
        if (kind.is_strong && access.kind != Access::Kind::load) release(visit, access);
        if (kind.is_strong && kind.uses_result) acquire(visit);
        if (kind.is_in_flight) block.copies[visit.thread].push_back({address, access.size_bytes, visit.stamp});
        visit_cells(visit, access, lane, facts.unused_elements);
    }
}

inline void RaceDetector::visit_cells(Visit& visit, const Access& access, unsigned lane,
                                      std::uint32_t unused_elements) {
    const std::uint64_t address = visit.where.address;
    visit.page = &visit.shadow.page_for(address, access.size_bytes);
    visit.cell = visit.page->cell_of(address);
    const std::uint32_t cell_bytes = 1U << visit.page->cell_shift;
    const auto element_bytes = [&] { return access.size_bytes / static_cast<std::uint32_t>(access.values.size()); };

    for (std::uint32_t offset = 0; offset < access.size_bytes; offset += cell_bytes, ++visit.cell) {
        visit.where.address = address + offset;
        if (access.kind == Access::Kind::load) {
            // The compiler loads a whole float4 when it needs three of its members.
            if (unused_elements == 0 || element_bytes() < cell_bytes ||
                (unused_elements >> (offset / element_bytes()) & 1U) == 0)
                read(visit);
        } else if (access.kind == Access::Kind::atomic) {
            if (std::memcmp(&(*access.previous)[lane], &(*access.values[0])[lane], access.size_bytes) == 0)
                read(visit);
            else
                write(visit);
        } else if (is_unchanged_by(visit, access, lane, offset)) {
            repeat(visit);
        } else {
            write(visit);
        }
    }
}

// Memory does not yet hold what the request's earlier lanes store.
inline bool RaceDetector::is_unchanged_by(const Visit& visit, const Access& store, unsigned lane,
                                          std::uint32_t offset) {
    const Stamp last = visit.page->last_change(visit.cell);
    const bool is_by_lane = last / warp_size == visit.stamp / warp_size;
    // Shared memory that nobody has set is zero here, but may be anything on a GPU.
    if (last == 0 && visit.where.space == Space::shared) return false;
    for (std::uint32_t i = offset; i < offset + (1U << visit.page->cell_shift); ++i) {
        const std::byte old = is_by_lane ? std::byte{store.byte(last % warp_size, i)} : (*store.memory)[lane][i];
        if (old != std::byte{store.byte(lane, i)}) return false;
    }
    return true;
}

inline void RaceDetector::read(const Visit& visit) {
    ShadowMemory::Page& page = *visit.page;
    const auto check = [&](Stamp write) {
        if (conflicts(visit, write) && !is_settled(visit, write)) report(visit, write);
    };
    if (!page.writes.empty()) check(page.writes[visit.cell].change);
    if (!page.updates.empty()) {
        check(page.updates[visit.cell].latest);
        check(page.updates[visit.cell].other);
    }
    remember(visit, visit.shadow.make(page, page.reads, visit.cell));
}

// The thread need not be ordered after a write, if it is after another of the same value, or after an atomic or
// volatile read that saw the write.
bool RaceDetector::is_settled(const Visit& visit, Stamp write) const {
    const ShadowMemory::Page& page = *visit.page;
    const auto follows = [&](Stamp later) { return later > write && is_ordered(visit, later); };
    if (request_of(write).kind.is_strong && !page.reads.empty()) {
        for (const Stamp read : {page.reads[visit.cell].latest, page.reads[visit.cell].other}) {
            const AccessKind kind = request_of(read).kind;
            if (kind.is_strong && kind.uses_result && !kind.is_for_block && follows(read)) return true;
        }
    }
    if (visit.kind.action != Access::Kind::load || page.writes.empty()) return false;
    const Witnesses& repeats = page.writes[visit.cell].repeats;
    if (follows(repeats.latest) || follows(repeats.other)) return true;
    const auto found = visit.block.repeaters.find(visit.where.address);
    return found != visit.block.repeaters.end() && found->second.first > write &&
           (found->second.threads[visit.thread] || follows(found->second.first));
}

void RaceDetector::write(const Visit& visit) {
    ShadowMemory::Page& page = *visit.page;
    const Writes writes = page.writes.empty() ? Writes() : page.writes[visit.cell];
    const Witnesses updates = page.updates.empty() ? Witnesses() : page.updates[visit.cell];
    if (!page.reads.empty()) {
        for (const Stamp read : {page.reads[visit.cell].latest, page.reads[visit.cell].other}) {
            if (conflicts(visit, read) && !visit.block.order.has_met(visit.thread, thread_of(read), read / warp_size))
                report(visit, read);
        }
    }
    for (const Stamp other :
         {writes.change, writes.repeats.latest, writes.repeats.other, updates.latest, updates.other}) {
        if (conflicts(visit, other) && !is_settled(visit, other)) report(visit, other);
    }

    if (!visit.kind.is_strong) {
        visit.shadow.make(page, page.writes, visit.cell) = {visit.stamp, {}};
        if (updates.latest != 0) page.updates[visit.cell] = {};
    } else if (visit.kind.uses_result) {
        // It has seen all earlier atomics, so whoever takes the last ticket may reset the counter.
        visit.shadow.make(page, page.updates, visit.cell) = {visit.stamp, 0};
    } else {
        remember(visit, visit.shadow.make(page, page.updates, visit.cell));
    }
}

// A store of the bytes that are there is invisible, unless another thread changes them.
void RaceDetector::repeat(const Visit& visit) {
    const Stamp last_change = visit.page->last_change(visit.cell);
    remember(visit, visit.shadow.make(*visit.page, visit.page->writes, visit.cell).repeats);
    if (is_ordered(visit, last_change)) return;
    Repeaters& repeaters = visit.block.repeaters[visit.where.address];
    if (repeaters.first < last_change) repeaters = {visit.stamp, {}};
    repeaters.threads.set(visit.thread);
}

void RaceDetector::report(const Visit& visit, Stamp earlier) {
    const Request &first = request_of(earlier), &second = request_of(visit.stamp);
    const RaceKey key{first.site, second.site, distance(visit, earlier)};
    if (reported_.contains(key)) return;
    const Race race{{first.site, first.kind, block_numbers_[first.block], thread_of(earlier).thread},
                    {second.site, second.kind, block_numbers_[second.block], visit.thread},
                    visit.where,
                    visit.block.has_polled};
    if (report_.is_misled(race.first.block, race.first.thread) || report_.is_misled(race.second.block, visit.thread))
        return;
    if (code_[report_.instruction_at(race.reader().site)].speculation_bit != 0)
        visit.block.unconfirmed.try_emplace({key, race.reader().thread}, race);
    else
        confirm(key, race);
}

void RaceDetector::on_block_end(std::uint64_t block) {
    for (const auto& [key, race] : blocks_[block].unconfirmed) {
        const Racer& reader = race.reader();
        if (speculation_.was_used(reader.block, reader.thread, report_.instruction_at(reader.site)))
            confirm(key.first, race);
    }
    blocks_.end(block);
}

void RaceDetector::confirm(const RaceKey& key, const Race& race) {
    const auto instruction_of = [&](const Racer& racer) { return &report_.instruction_at(racer.site); };
    const auto is_peek = [&](const Racer& load, const Racer& atomic) {
        return !load.kind.is_strong && atomic.kind.action == Access::Kind::atomic &&
               code_.is_peek(*instruction_of(load), *instruction_of(atomic));
    };
    if (!reported_.insert(key).second || is_peek(race.first, race.second) || is_peek(race.second, race.first)) return;
    // What one thread frees, `malloc` may give to another.
    if (race.where.space == Space::global && code_.calls_free() &&
        report_.simulated.array_at(Space::global, race.where.address).name.empty())
        return;
    report_.add({describe(race, code_, report_),
                 race.where,
                 std::get<int>(key),
                 {instruction_of(race.first), instruction_of(race.second)}});
}

}  // namespace heddle::compute::check
