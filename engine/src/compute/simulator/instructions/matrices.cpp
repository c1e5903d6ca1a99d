// The tensor cores' `mma` and `wmma`: a warp multiplies small matrices that are in its registers, and `wmma` also loads
// and stores them. Sums are made in doubles and rounded once, which a GPU need not match in the last bits.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "compute/simulator/instructions/accesses.h"
#include "compute/simulator/instructions/families.h"
#include "compute/simulator/instructions/floats.h"
#include "compute/simulator/instructions/fragments.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

using Role = Fragment::Role;

void decode_transfer(Decoder& d, MatrixShape shape, bool is_store) {
    const std::string_view matrix = d.take_any({"a", "b", "c", "d"}), layout = d.take_any({"row", "col"});
    if (matrix.empty() || layout.empty()) d.fail();
    const Role role = matrix == "a" ? Role::a : matrix == "b" ? Role::b : Role::accumulator;
    const Fragment tile(d, is_store ? 1 : 0, d.take_type(), shape, role, !is_store);
    const bool is_by_rows = (layout == "row") != (role == Role::b);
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
                const auto [row, column] = tile.element(lane, i);
                const u64 step = from_bits<u32>(strides[lane]);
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
    if (type.format) return narrow(sum, *type.format, Rounding::nearest_even, saturates);
    return to_bits(static_cast<s64>(saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum));
}

/// Only matrices have single elements of FP8.
Type take_factor_type(Decoder& d) {
    const std::string_view name = d.take_any({"e4m3", "e5m2"});
    return name.empty() ? d.take_type() : Type{name, 1, 1, name == "e4m3" ? e4m3_format : e5m2_format};
}

/// Those of D, A, B and C. For halves, `wmma` names only the first and the last.
std::array<Type, 4> take_types(Decoder& d) {
    const Type result = d.take_type(), second = take_factor_type(d), half{"f16", 2, 1, f16_format};
    if (d.is("wmma") && !d.next_type()) return {result, half, half, second};
    return {result, second, take_factor_type(d), d.take_type()};
}

void decode_product(Decoder& d, MatrixShape shape) {
    d.take("rn");
    const bool saturates = d.take("satfinite");
    const std::array<Type, 4> types = take_types(d);
    if (std::ranges::any_of(types, [&](const Type& each) { return each.is_float() != types[0].is_float(); })) d.fail();
    if (!types[0].is_float() && (types[1].size_bytes > 1 || types[2].size_bytes > 1)) d.fail();
    const Fragment result(d, 0, types[0], shape, Role::accumulator, true), a(d, 1, types[1], shape, Role::a, false),
        b(d, 2, types[2], shape, Role::b, false), c(d, 3, types[3], shape, Role::accumulator, false);
    if (types[1].is_float()) count_flops(d, types[1], 2 * shape.m * shape.n * shape.k / warp_size);
    d.emit([=](Warp& warp) {
        if (!is_whole_warp(warp)) return;
        const std::vector<double> left = a.numbers(warp), right = b.numbers(warp), addends = c.numbers(warp);
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            for (unsigned i = 0; i < result.per_lane(); ++i) {
                const auto [row, column] = result.element(lane, i);
                double sum = addends[row * shape.n + column];
                for (unsigned k = 0; k < shape.k; ++k)
                    sum = std::fma(left[row * shape.k + k], right[column * shape.k + k], sum);
                result.set_bits(warp, lane, i, encode(sum, result.type, saturates));
            }
        }
    });
}

MatrixShape take_shape(Decoder& d) {
    constexpr std::array<MatrixShape, 10> shapes{{{16, 16, 16},
                                                  {32, 8, 16},
                                                  {8, 32, 16},
                                                  {16, 16, 8},
                                                  {8, 8, 4},
                                                  {8, 8, 16},
                                                  {16, 8, 4},
                                                  {16, 8, 8},
                                                  {16, 8, 16},
                                                  {16, 8, 32}}};
    const std::optional<unsigned> index = d.take_index({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4",
                                                        "m8n8k16", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"});
    if (!index) d.fail();
    return shapes[*index];
}

}  // namespace

bool decode_matrix(Decoder& d) {
    if (!d.is("wmma", "sync") && !d.is("mma", "sync")) return false;
    d.take("aligned");
    const MatrixShape shape = take_shape(d);
    if (d.is("mma") || d.take("mma")) {
        // `wmma`'s loads have dealt with the layouts, and `mma` has just one.
        const std::string_view of_a = d.take_any({"row", "col"}), of_b = d.take_any({"row", "col"});
        if (d.is("mma") && (of_a != "row" || of_b != "col")) d.fail();
        decode_product(d, shape);
    } else if (const std::string_view action = d.take_any({"load", "store"}); !action.empty()) {
        decode_transfer(d, shape, action == "store");
    } else {
        d.fail();
    }
    return true;
}

}  // namespace heddle::simulator
