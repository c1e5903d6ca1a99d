// Loads and stores. Memory is sequentially consistent within a core, so an ordering matters only to an Observer, and
// between cores.
#include "compute/simulator/instructions/accesses.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <span>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

template <class Visit>
void for_lanes(LaneMask lanes, const Visit& visit) {
    if (lanes == all_lanes) {
        for (unsigned lane = 0; lane < warp_size; ++lane) visit(lane);
    } else {
        for (const unsigned lane : EachLane{lanes}) visit(lane);
    }
}

// Another core may use the same bytes. A relaxed atomic makes that defined, and costs nothing.
template <class T>
void gather(const Request& request, std::size_t element, Lanes& values) {
    for_lanes(request.lanes, [&](unsigned lane) {
        values[lane] = to_bits(__atomic_load_n(reinterpret_cast<T*>(request.memory[lane]) + element, __ATOMIC_RELAXED));
    });
}

template <class T>
void scatter(const Request& request, std::size_t element, const Lanes& values) {
    for_lanes(request.lanes, [&](unsigned lane) {
        __atomic_store_n(reinterpret_cast<T*>(request.memory[lane]) + element, from_bits<T>(values[lane]),
                         __ATOMIC_RELAXED);
    });
}

/// 0 for bytes, up to 3 for 64 bits.
std::size_t size_class(const Transfer& transfer) {
    return static_cast<std::size_t>(std::countr_zero(transfer.memory.size_bytes) -
                                    std::countr_zero(transfer.registers.size()));
}

void announce(const Warp& warp, const Request& request, std::span<const Slot> registers) {
    if (warp.observer == nullptr) return;
    std::array<const Lanes*, 8> values{};
    for (std::size_t i = 0; i < registers.size(); ++i) values[i] = &warp.read(registers[i]);
    request.announce(std::span(values).first(registers.size()));
}

/// Every lane reads the same bytes of a kernel's parameter, and their place is checked now.
bool decode_parameter_read(Decoder& d, const Transfer& transfer) {
    const MemoryOperand& memory = transfer.memory;
    if (memory.space != Space::param || memory.base >= 0 ||
        !Region{0, d.linker.code.argument_bytes}.holds(memory.offset, memory.size_bytes))
        return false;
    const std::size_t size_bytes = memory.size_bytes / transfer.registers.size();
    const u64 sign = transfer.is_signed ? u64{1} << (8 * size_bytes - 1) : 0;
    for (std::size_t i = 0; i < transfer.registers.size(); ++i) {
        d.emit([=, to = transfer.registers[i], offset = memory.offset + i * size_bytes](Warp& warp) {
            u64 bits = 0;
            std::memcpy(&bits, &warp.core.grid.launch.arguments[offset], size_bytes);
            Lanes& values = warp.target(to);
            for_lanes(warp.lanes(), [&, value = (bits ^ sign) - sign](unsigned lane) { values[lane] = value; });
        });
    }
    return true;
}

}  // namespace

void Transfer::load(Warp& warp, LaneMask which) const {
    static constexpr std::array gathers{gather<u8>, gather<u16>, gather<u32>, gather<u64>,
                                        gather<s8>, gather<s16>, gather<s32>, gather<u64>};
    const auto gather_one = gathers[size_class(*this) + (is_signed ? 4 : 0)];
    Request request(warp, memory, which);
    while (request.next_space()) {
        for (std::size_t i = 0; i < registers.size(); ++i) gather_one(request, i, warp.target(registers[i]));
        announce(warp, request, registers);
    }
    for (const unsigned lane : EachLane{request.failed}) {
        for (const Slot each : registers) warp.target(each)[lane] = 0;
    }
    if (memory.ordering >= Ordering::acquire) warp.core.fence(memory.scope);
    if (memory.ordering != Ordering::weak) warp.note_poll();
}

void Transfer::store(Warp& warp, LaneMask which) const {
    static constexpr std::array scatters{scatter<u8>, scatter<u16>, scatter<u32>, scatter<u64>};
    const auto scatter_one = scatters[size_class(*this)];
    if (memory.ordering >= Ordering::release) warp.core.fence(memory.scope);
    for (Request request(warp, memory, which); request.next_space();) {
        announce(warp, request, registers);
        for (std::size_t i = 0; i < registers.size(); ++i) scatter_one(request, i, warp.read(registers[i]));
        if (request.space != Space::local) warp.note_progress();
    }
}

void take_ordering(Decoder& d, Ordering& ordering, Scope& scope) {
    if (const auto index = d.take_index({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"}))
        ordering = static_cast<Ordering>(*index);
    if (const std::string_view name = d.take_any({"cta", "cluster", "gpu", "gl", "sys"}); !name.empty())
        scope = name[0] == 'c' ? Scope::block : name[0] == 'g' ? Scope::device : Scope::system;
    if (ordering == Ordering::is_volatile) scope = Scope::system;
}

void take_cache_hints(Decoder& d) {
    while (d.take_index({"ca",
                         "cg",
                         "cs",
                         "lu",
                         "cv",
                         "wb",
                         "wt",
                         "nc",
                         "mmio",
                         "L1::evict_normal",
                         "L1::evict_unchanged",
                         "L1::evict_first",
                         "L1::evict_last",
                         "L1::no_allocate",
                         "L2::evict_normal",
                         "L2::evict_first",
                         "L2::evict_last",
                         "L2::64B",
                         "L2::128B",
                         "L2::256B"}))
        continue;
    if (d.take("L2::cache_hint")) d.operand(d.operand_count() - 1);
}

bool decode_load_or_store(Decoder& d) {
    // There is no cache. Discarded bytes may hold anything, and here they keep their values.
    if (d.is_any({"prefetch", "prefetchu", "discard"})) {
        d.take_space();
        d.take_any({"L1", "L2", "L2::evict_last", "L2::evict_normal"});
        d.operand(d.is("discard") ? 1 : 0);
        return true;
    }
    if (!d.is_any({"ld", "ldu", "st"})) return false;
    const bool is_store = d.is("st");
    const Type type = d.take_type();
    const std::optional<unsigned> vector = d.take_index({"v2", "v4", "v8"});
    const unsigned count = vector ? 2U << *vector : 1;

    Transfer transfer{d.memory(d.operand(is_store ? 0 : 1), d.take_space(), count * type.size_bytes,
                               is_store ? Access::Kind::store : Access::Kind::load),
                      {},
                      type.is_signed()};
    for (const ptx::Operand& each : d.elements(d.operand(is_store ? 1 : 0), count))
        transfer.registers.push_back(is_store ? d.source(each) : d.target(each));
    take_ordering(d, transfer.memory.ordering, transfer.memory.scope);
    take_cache_hints(d);
    if (transfer.memory.is_parameter) d.instruction().category = Category::move;

    if (is_store)
        d.emit([transfer](Warp& warp) { transfer.store(warp); });
    else if (!decode_parameter_read(d, transfer))
        d.emit([transfer](Warp& warp) { transfer.load(warp); });
    return true;
}

}  // namespace heddle::simulator
