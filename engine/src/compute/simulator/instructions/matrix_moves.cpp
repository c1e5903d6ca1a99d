// `ldmatrix`, `stmatrix` and `movmatrix`, which move 8 by 8 matrices of 16-bit elements for `mma`. In registers, lane
// 4r+c holds the cth pair of row r. In shared memory a row is 16 bytes, and lane 8m+r gives the address of row r of
// matrix m, so an Observer sees that lane access the row.
#include <optional>
#include <vector>

#include "compute/simulator/instructions/accesses.h"
#include "compute/simulator/instructions/families.h"
#include "compute/simulator/instructions/fragments.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

constexpr unsigned matrix_rows = 8, pairs_in_row = 4;

Lanes transposed(const Lanes& matrix) {
    Lanes result{};
    for (unsigned row = 0; row < matrix_rows; ++row) {
        for (unsigned column = 0; column < matrix_rows; ++column) {
            const u64 element = matrix[column * pairs_in_row + row / 2] >> (row % 2 * 16) & 0xffffU;
            result[row * pairs_in_row + column / 2] |= element << (column % 2 * 16);
        }
    }
    return result;
}

void decode_row_transfer(Decoder& d, bool is_store, bool transposes) {
    const std::optional<unsigned> doublings = d.take_index({"x1", "x2", "x4"});
    if (!doublings) d.fail();
    const unsigned count = 1U << *doublings;
    const LaneMask addressing = all_lanes >> (warp_size - count * matrix_rows);
    std::vector<Slot> matrices;
    for (const ptx::Operand& each : d.elements(d.operand(is_store ? 1 : 0), count))
        matrices.push_back(is_store ? d.source(each) : d.target(each));
    const Transfer rows{d.memory(d.operand(is_store ? 0 : 1), d.take_space(), 4 * pairs_in_row,
                                 is_store ? Access::Kind::store : Access::Kind::load),
                        {d.temporary(), d.temporary(), d.temporary(), d.temporary()}};
    const auto pair_in_row = [rows](Warp& warp, unsigned matrix, unsigned lane) -> u64& {
        return warp.target(rows.registers[lane % pairs_in_row])[matrix * matrix_rows + lane / pairs_in_row];
    };
    if (is_store) {
        d.emit([=](Warp& warp) {
            if (!is_whole_warp(warp)) return;
            for (unsigned m = 0; m < count; ++m) {
                const Lanes pairs = transposes ? transposed(warp.read(matrices[m])) : warp.read(matrices[m]);
                for (unsigned lane = 0; lane < warp_size; ++lane) pair_in_row(warp, m, lane) = pairs[lane];
            }
            rows.store(warp, addressing);
        });
        return;
    }
    d.emit([=](Warp& warp) {
        if (!is_whole_warp(warp)) return;
        rows.load(warp, addressing);
        for (unsigned m = 0; m < count; ++m) {
            Lanes pairs{};
            for (unsigned lane = 0; lane < warp_size; ++lane) pairs[lane] = pair_in_row(warp, m, lane);
            warp.write(matrices[m], transposes ? transposed(pairs) : pairs);
        }
    });
}

}  // namespace

bool decode_matrix_move(Decoder& d) {
    if (!d.is_any({"ldmatrix", "stmatrix", "movmatrix"})) return false;
    if (!d.take("sync") || !d.take("aligned") || !d.take("m8n8") || !d.take("b16")) d.fail();
    const bool transposes = d.take("trans");
    if (!d.is("movmatrix")) {
        decode_row_transfer(d, d.is("stmatrix"), transposes);
        return true;
    }
    if (!transposes) d.fail();
    d.instruction().category = Category::synchronisation;
    d.emit([to = d.target(0), from = d.source(1)](Warp& warp) {
        if (is_whole_warp(warp)) warp.write(to, transposed(warp.read(from)));
    });
    return true;
}

}  // namespace heddle::simulator
