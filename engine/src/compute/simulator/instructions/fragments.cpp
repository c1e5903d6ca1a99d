#include "compute/simulator/instructions/fragments.h"

#include <algorithm>

#include "compute/simulator/small_floats.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

/// An H100 works out the transpose of such a product, so A and B change places.
bool is_wide(MatrixShape shape) {
    return shape.n > shape.m;
}

}  // namespace

Fragment::Fragment(Decoder& d, std::size_t index, const Type& element_type, MatrixShape shape, Role role,
                   bool is_written)
    : type(element_type),
      rows(role == Role::b ? shape.n : shape.m),
      columns(role == Role::accumulator ? shape.n : shape.k),
      per_register_(std::max(4 / type.size_bytes, 1U)),
      run_(role == Role::accumulator ? 2 : per_register_),
      is_transposed_(role == Role::accumulator && is_wide(shape)),
      pieces_down_(role == (is_wide(shape) ? Role::a : Role::b) || std::max(shape.m, shape.n) == 8 ? 1 : 2) {
    const ptx::Operand& operand = d.operand(index);
    for (const ptx::Operand& each : d.elements(operand, std::max<std::size_t>(operand.parts.size(), 1)))
        registers_.push_back(is_written ? d.target(each) : d.source(each));
    if (type.count > 1 || columns < 4 * run_ || per_lane() < per_register_ ||
        registers_.size() * per_register_ < per_lane())
        d.fail();
}

Fragment::Element Fragment::element(unsigned lane, unsigned i) const {
    // One `mma` takes 16 rows of A or C, and 8 of B. Its pieces go down and then across, and the next `mma`'s follow.
    const unsigned down = pieces_down_, across = (is_transposed_ ? rows : columns) / (4 * run_), piece = i / run_;
    const unsigned row = 8 * (piece / (down * across) * down + piece % down) + lane / 4;
    const unsigned column = (piece / down % across * 4 + lane % 4) * run_ + i % run_;
    return is_transposed_ ? Element{column, row} : Element{row, column};
}

u64 Fragment::bits(const Warp& warp, unsigned lane, unsigned i) const {
    return warp.read(registers_[i / per_register_])[lane] >> (i % per_register_ * type.bits()) &
           ~u64{0} >> (64 - type.bits());
}

// `wmma` gives halves more registers than they need, and those repeat the first.
void Fragment::set_bits(Warp& warp, unsigned lane, unsigned i, u64 value) const {
    const unsigned shift = i % per_register_ * type.bits();
    const u64 mask = ~u64{0} >> (64 - type.bits()) << shift;
    for (std::size_t at = i / per_register_; at < registers_.size(); at += per_lane() / per_register_) {
        u64& word = warp.target(registers_[at])[lane];
        word = (word & ~mask) | (value << shift & mask);
    }
}

std::vector<double> Fragment::numbers(const Warp& warp) const {
    std::vector<double> all(std::size_t{rows} * columns);
    const bool is_double = type == "f64", is_signed_byte = type == "s8";
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        for (unsigned i = 0; i < per_lane(); ++i) {
            const u64 raw = bits(warp, lane, i);
            const auto [row, column] = element(lane, i);
            all[row * columns + column] = is_double ? from_bits<double>(raw)
                                          : type.format
                                              ? widen(raw >> (type.bits() - type.format->bits()), *type.format)
                                          : is_signed_byte ? from_bits<s8>(raw)
                                                           : from_bits<s32>(raw);
        }
    }
    return all;
}

bool is_whole_warp(Warp& warp) {
    if (warp.lanes() == all_lanes) return true;
    if (warp.lanes() != 0)
        warp.core.report(warp.fault(Fault::Kind::bad_warp_mask, first_lane(warp.lanes()), warp.lanes()));
    return false;
}

}  // namespace heddle::simulator
