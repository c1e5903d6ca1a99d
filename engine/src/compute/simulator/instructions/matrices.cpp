// The tensor cores' `wmma`: a warp loads tiles of matrices into its registers, multiplies them, and stores the result.
// CUDA leaves open which lane holds which element. Here element e of a tile, counted by rows, is the (e / 32)th of lane
// e % 32. Sums are made in doubles and rounded once, which a GPU need not match in the last bits.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "compute/simulator/instructions/accesses.h"
#include "compute/simulator/instructions/families.h"
#include "compute/simulator/instructions/floats.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

struct Shape {
    unsigned m, n, k;
};

/// A tile of a matrix, spread over a warp's registers. Narrow elements are packed in 32 bits.
struct Fragment {
    Fragment(Decoder& d, std::size_t index, const Type& element_type, unsigned row_count, unsigned column_count,
             bool is_written)
        : type(element_type), rows(row_count), columns(column_count), per_register(std::max(4 / type.size_bytes, 1U)) {
        const ptx::Operand& operand = d.operand(index);
        for (const ptx::Operand& each : d.elements(operand, std::max<std::size_t>(operand.parts.size(), 1)))
            registers.push_back(is_written ? d.target(each) : d.source(each));
        if (type.count > 1 || registers.size() * per_register < per_lane()) d.fail();
    }

    [[nodiscard]] unsigned per_lane() const { return rows * columns / warp_size; }

    [[nodiscard]] u64 bits(const Warp& warp, unsigned lane, unsigned i) const {
        return warp.read(registers[i / per_register])[lane] >> (i % per_register * type.bits()) &
               ~u64{0} >> (64 - type.bits());
    }

    /// A lane's elements must be set in order.
    void set_bits(Warp& warp, unsigned lane, unsigned i, u64 value) const {
        u64& word = warp.target(registers[i / per_register])[lane];
        word = (i % per_register == 0 ? 0 : word) | (value & ~u64{0} >> (64 - type.bits()))
                                                        << (i % per_register * type.bits());
    }

    [[nodiscard]] std::vector<double> numbers(const Warp& warp) const {
        std::vector<double> all(std::size_t{rows} * columns);
        for (unsigned e = 0; e < all.size(); ++e) {
            const u64 raw = bits(warp, e % warp_size, e / warp_size);
            all[e] = type == "f64"     ? from_bits<double>(raw)
                     : type.is_float() ? widen(raw >> (type.bits() - type.format->bits()), *type.format)
                     : type == "s8"    ? from_bits<s8>(raw)
                                       : from_bits<s32>(raw);
        }
        return all;
    }

    Type type;
    unsigned rows, columns, per_register;
    std::vector<Slot> registers;
};

/// Every lane must be there. A GPU's result would be undefined.
bool is_whole_warp(Warp& warp) {
    if (warp.lanes() == all_lanes) return true;
    warp.core.report(warp.fault(Fault::Kind::bad_warp_mask, first_lane(warp.lanes()), warp.lanes()));
    return false;
}

void decode_transfer(Decoder& d, Shape shape, bool is_store) {
    const std::string_view matrix = d.take_any({"a", "b", "c", "d"}), layout = d.take_any({"row", "col"});
    if (matrix.empty() || layout.empty()) d.fail();
    const Fragment tile(d, is_store ? 1 : 0, d.take_type(), matrix == "b" ? shape.k : shape.m,
                        matrix == "a" ? shape.k : shape.n, !is_store);
    const bool is_by_rows = layout == "row";
    const Slot stride = d.operand_count() > 2 ? d.source(2) : d.constant(is_by_rows ? tile.columns : tile.rows);
    Transfer transfer{d.memory(d.operand(is_store ? 0 : 1), d.take_space(), tile.type.size_bytes,
                               is_store ? Access::Kind::store : Access::Kind::load),
                      {d.temporary()}};
    const Slot base = std::exchange(transfer.memory.base, d.temporary());
    d.instruction().category = Category::memory;
    d.emit([=](Warp& warp) {
        if (!is_whole_warp(warp)) return;
        Lanes &addresses = warp.target(transfer.memory.base), &values = warp.target(transfer.registers[0]);
        const Lanes bases = warp.read(base), strides = warp.read(stride);
        for (unsigned i = 0; i < tile.per_lane(); ++i) {
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                const u64 e = i * warp_size + lane, row = e / tile.columns, column = e % tile.columns,
                          step = from_bits<u32>(strides[lane]);
                addresses[lane] =
                    bases[lane] + (is_by_rows ? row * step + column : column * step + row) * tile.type.size_bytes;
                if (is_store) values[lane] = tile.bits(warp, lane, i);
            }
            if (is_store) {
                transfer.store(warp);
                continue;
            }
            transfer.load(warp);
            for (unsigned lane = 0; lane < warp_size; ++lane) tile.set_bits(warp, lane, i, values[lane]);
        }
    });
}

u64 encode(double sum, const Type& type, bool saturates) {
    if (type == "f64") return to_bits(sum);
    if (type.is_float()) return narrow(sum, *type.format, Rounding::nearest_even, saturates);
    return to_bits(static_cast<s64>(saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum));
}

/// The types are those of d, a, b and c, or for halves only of d and c.
void decode_product(Decoder& d, Shape shape) {
    for (int i = 0; i < 2; ++i) d.take_any({"row", "col"});  // The loads have dealt with those.
    d.take("rn");
    const bool saturates = d.take("satfinite");
    const Type half{"f16", 2, 1, f16_format};
    std::array types{d.take_type(), half, half, d.take_type()};
    if (d.next_type()) types = {types[0], types[3], d.take_type(), d.take_type()};
    if (std::ranges::any_of(types, [&](const Type& each) { return each.is_float() != types[0].is_float(); })) d.fail();
    const Fragment result(d, 0, types[0], shape.m, shape.n, true), a(d, 1, types[1], shape.m, shape.k, false),
        b(d, 2, types[2], shape.k, shape.n, false), c(d, 3, types[3], shape.m, shape.n, false);
    if (types[1].is_float()) count_flops(d, types[1], 2 * shape.m * shape.n * shape.k / warp_size);
    d.emit([=](Warp& warp) {
        if (!is_whole_warp(warp)) return;
        const std::vector<double> left = a.numbers(warp), right = b.numbers(warp), addends = c.numbers(warp);
        for (unsigned e = 0; e < addends.size(); ++e) {
            double sum = addends[e];
            for (unsigned k = 0; k < shape.k; ++k)
                sum += left[e / shape.n * shape.k + k] * right[k * shape.n + e % shape.n];
            result.set_bits(warp, e % warp_size, e / warp_size, encode(sum, result.type, saturates));
        }
    });
}

}  // namespace

bool decode_matrix(Decoder& d) {
    if (!d.is("wmma", "sync")) return false;
    d.take("aligned");
    constexpr std::array<Shape, 5> shapes{{{16, 16, 16}, {32, 8, 16}, {8, 32, 16}, {16, 16, 8}, {8, 8, 4}}};
    const std::optional<unsigned> shape = d.take_index({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4"});
    const std::string_view action = d.take_any({"load", "store", "mma"});
    if (!shape || action.empty()) d.fail();
    if (action == "mma")
        decode_product(d, shapes[*shape]);
    else
        decode_transfer(d, shapes[*shape], action == "store");
    return true;
}

}  // namespace heddle::simulator
