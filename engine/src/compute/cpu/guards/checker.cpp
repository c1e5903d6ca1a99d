#include "compute/cpu/guards/checker.h"

#include <algorithm>
#include <cstring>

#include "compute/cpu/guards/sites.h"

namespace heddle::compute::cpu_guards {

using detail::FindingKind;
using Kind = Probe::Kind;

unsigned Checker::site_of(const Probe& probe, std::string_view object) const {
    return choose_site(launch_.kernel.sites, probe.site, state_.own.last_call, object);
}

source::Place Checker::place_of(const Probe& probe) const {
    const std::vector<source::GuardSite>& sites = launch_.kernel.sites;
    return sites[sites[probe.site].place.line != 0 ? probe.site : state_.own.last_call].place;
}

void Checker::report(FindingKind kind, const Probe& probe, std::uintptr_t address, const Object& object) {
    const bool is_placed = launch_.kernel.sites[probe.site].place.line != 0;
    if (is_quiet || !reported_.insert({&probe, is_placed ? 0 : state_.own.last_call, kind}).second) return;
    launch_.report({kind, 0, site_of(probe, object.description), address, object.range.start, object.range.size_bytes,
                    state_.thread, state_.block});
}

void Checker::clear_ranges() {
    for (CachedRange* range : cached_) *range = {};
    cached_.clear();
}

bool Checker::has_misalignments() {
    const std::array position{state_.thread, state_.block};
    if (std::memcmp(&position, &misaligned_in_, sizeof(position)) != 0) misaligned_.clear();
    misaligned_in_ = position;
    return !misaligned_.empty();
}

bool Checker::admit(const Probe& probe, std::uintptr_t address, std::size_t size_bytes, const Object& object,
                    bool writes) {
    for (const Misalignment& pointer : misaligned_) {
        // The compiler may split one access into several that are aligned, and does not tell the type's size.
        const std::uintptr_t offset = address - pointer.address;
        if ((offset < pointer.alignment && place_of(probe) == pointer.place) ||
            (offset < 256 && address % std::min(size_bytes, pointer.alignment) != 0)) {
            report(FindingKind::misaligned, probe, pointer.address, object);
            return false;
        }
    }
    if (address % probe.alignment != 0) {
        note_misalignment(probe, address, probe.alignment);
        report(FindingKind::misaligned, probe, address, object);
        return false;
    }
    if (writes && object.kind == Object::Kind::constant) {
        report(FindingKind::out_of_range, probe, address, object);
        return false;
    }
    if (writes && object.kind != Object::Kind::own) state_.strayed = 1;
    if (object.kind == Object::Kind::unknown) report(FindingKind::unknown_memory, probe, address);
    return true;
}

std::uintptr_t Checker::access(const Probe& probe, std::uintptr_t address) {
    const Object object = map.find(address, probe.value, probe);
    if (!object.holds(address, probe.value)) {
        if (object.kind != Object::Kind::ignored) report(FindingKind::out_of_range, probe, address, object);
        return map.scratch();
    }
    if (!admit(probe, address, probe.value, object, probe.kind == Kind::write)) return map.scratch();
    if (misaligned_.empty()) {
        CachedRange& range =
            pointer_to<CachedRange>(state_.self + sizeof(State))[&probe - launch_.kernel.image.probes.data()];
        if (range.end == 0) cached_.push_back(&range);
        range = {object.range.start, object.range.start + object.range.size_bytes - probe.value + 1};
    }
    return address;
}

// As on a GPU, where these functions are loops, the bytes that are in range are still done.
Checker::Part Checker::check_range(const Probe& probe, std::uintptr_t address, std::size_t size_bytes, bool writes) {
    if (size_bytes == 0) return {};
    size_bytes = std::min<std::size_t>(size_bytes, end_of_addresses);
    const Object object = map.find(address, 1, probe);
    const auto clamped = [&](std::uintptr_t bound) { return std::min(std::max(bound, address) - address, size_bytes); };
    Part part{clamped(object.range.start), clamped(object.range.start + object.range.size_bytes)};
    if (object.kind == Object::Kind::ignored) return {};
    // Nothing tells where these end.
    if (object.kind == Object::Kind::lent || object.kind == Object::Kind::unknown) part.end = size_bytes;
    if (object.range == MemoryRange{address, 1} && object.kind == Object::Kind::constant && object.description.empty())
        part.end = clamped(launch_.kernel.image.constants.start + launch_.kernel.image.constants.size_bytes);

    if (part.first != 0 || part.end != size_bytes)
        report(FindingKind::out_of_range, probe, address + (part.first == 0 ? part.end : 0), object);
    if (part.first == part.end || !admit(probe, address, size_bytes, object, writes)) return {};
    state_.fuel -= static_cast<std::int64_t>((part.end - part.first) / 64);
    return part;
}

void Checker::fill(const Probe& probe, Registers& registers) {
    const std::uintptr_t target = registers.rdi;
    const std::size_t size_bytes = probe.value != 0 ? registers.rcx * probe.value : registers.rdx;
    const Part part = check_range(probe, target, size_bytes, true);
    if (probe.value == 0) {
        if (part.first < part.end)
            std::memset(pointer_to<void>(target + part.first), static_cast<int>(registers.rsi), part.end - part.first);
        registers.rax = target;
        return;
    }
    for (std::size_t i = part.first; i < part.end; ++i)
        *pointer_to<char>(target + i) = static_cast<char>(registers.rax >> (i & (probe.value - 1)) * 8);
    registers.rdi += size_bytes;
    registers.rcx = 0;
}

void Checker::copy(const Probe& probe, Registers& registers) {
    const std::uintptr_t target = registers.rdi, source = registers.rsi;
    const std::size_t size_bytes = probe.value != 0 ? registers.rcx * probe.value : registers.rdx;
    const Part from = check_range(probe, source, size_bytes, false),
               to = check_range((&probe)[1], target, size_bytes, true);
    const std::size_t first = std::clamp(from.first, to.first, to.end), end = std::clamp(from.end, first, to.end);
    if (first < end) std::memmove(pointer_to<void>(target + first), pointer_to<void>(source + first), end - first);
    for (const Part unread : {Part{to.first, first}, Part{end, to.end}}) {
        if (unread.first < unread.end)
            std::memset(pointer_to<void>(target + unread.first), 0, unread.end - unread.first);
    }
    if (probe.value == 0) {
        registers.rax = target;
        return;
    }
    registers.rdi += size_bytes;
    registers.rsi += size_bytes;
    registers.rcx = 0;
}

void Checker::compare(const Probe& probe, Registers& registers) {
    const Part a = check_range(probe, registers.rdi, registers.rdx, false),
               b = check_range((&probe)[1], registers.rsi, registers.rdx, false);
    const auto byte = [](std::uintptr_t start, Part part, std::size_t i) {
        return i >= part.first && i < part.end ? *pointer_to<unsigned char>(start + i) : 0;
    };
    int difference = 0;
    for (std::size_t i = 0; i < std::max(a.end, b.end) && difference == 0; ++i)
        difference = byte(registers.rdi, a, i) - byte(registers.rsi, b, i);
    registers.rax = static_cast<std::uintptr_t>(difference);
}

void Checker::use_heap(const Probe& probe, Registers& registers) {
    state_.strayed = 1;
    Heap& heap = launch_.memory.heap;
    if (probe.kind == Kind::release) {
        if (registers.rdi != 0 && !heap.release(registers.rdi)) report(FindingKind::out_of_range, probe, registers.rdi);
        return clear_ranges();
    }
    std::size_t size_bytes = registers.rdi;
    const bool is_zeroed = probe.kind == Kind::allocate_zeroed;
    if (is_zeroed && __builtin_mul_overflow(registers.rdi, registers.rsi, &size_bytes)) size_bytes = ~std::size_t{0};
    registers.rax = heap.allocate(size_bytes, probe.value != 0 ? registers.rsi : 16);
    if (!is_zeroed || registers.rax == 0) return;
    std::memset(pointer_to<void>(registers.rax), 0, size_bytes);
    state_.fuel -= static_cast<std::int64_t>(size_bytes / 64);
}

void Checker::note_misalignment(const Probe& probe, std::uintptr_t address, std::uintptr_t alignment) {
    clear_ranges();
    if (has_misalignments() && misaligned_.size() == 8) misaligned_.erase(misaligned_.begin());
    misaligned_.push_back({address, alignment, place_of(probe)});
    state_.fuel = 0;
}

bool Checker::serve(const Probe& probe, Registers& registers) {
    state_.fuel -= 8;
    switch (probe.kind) {
        case Kind::read:
        case Kind::write:
            registers.r11 = access(probe, registers.r11);
            break;
        case Kind::frame:
            registers.rax =
                map.push_frame(address_of(&registers), registers.rdi, launch_.kernel.image.frames + probe.value);
            return registers.rax != 0;
        case Kind::assertion:
            report(FindingKind::assertion, probe);
            break;
        case Kind::misalignment:
            // The sanitizer's record has a source location and a type, and then the logarithm of its alignment.
            note_misalignment(probe, registers.rsi,
                              std::uintptr_t{1} << *pointer_to<unsigned char>(registers.rdi + 24));
            break;
        case Kind::fill:
            fill(probe, registers);
            break;
        case Kind::copy:
            copy(probe, registers);
            break;
        case Kind::compare:
            compare(probe, registers);
            break;
        default:
            use_heap(probe, registers);
    }
    return true;
}

}  // namespace heddle::compute::cpu_guards
