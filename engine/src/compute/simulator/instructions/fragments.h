// A fragment: the part of a small matrix that each lane of a warp holds for the tensor cores. The layouts are those of
// "Matrix multiply-accumulate operation using mma instruction" in NVIDIA's "Parallel Thread Execution ISA". That leaves
// `wmma`'s open, and an H100 makes them of `mma`'s.
//
// A matrix is cut into pieces of 8 rows. In each, lanes 4r to 4r+3 share row r, and take a run of neighbouring elements
// each: as many as fill a register, or 2 of an accumulator. B is held as its transpose, so its rows are its columns.
#pragma once

#include <cstddef>
#include <vector>

#include "compute/simulator/decoder.h"

namespace heddle::simulator {

/// D = A B + C, where A is m by k, and B is k by n.
struct MatrixShape {
    unsigned m, n, k;
};

class Fragment {
public:
    enum class Role { a, b, accumulator };
    struct Element {
        unsigned row, column;
    };

    /// From the vector of registers that is operand `index`.
    Fragment(Decoder& d, std::size_t index, const Type& element_type, MatrixShape shape, Role role, bool is_written);

    /// How many elements a lane holds.
    [[nodiscard]] unsigned per_lane() const { return rows * columns / warp_size; }
    /// Which element a lane's `i`th is.
    [[nodiscard]] Element element(unsigned lane, unsigned i) const;

    [[nodiscard]] u64 bits(const Warp& warp, unsigned lane, unsigned i) const;
    void set_bits(Warp& warp, unsigned lane, unsigned i, u64 value) const;
    /// The whole matrix, by rows.
    [[nodiscard]] std::vector<double> numbers(const Warp& warp) const;

    Type type;
    unsigned rows, columns;

private:
    unsigned per_register_, run_;
    bool is_transposed_;    ///< Its pieces are of columns.
    unsigned pieces_down_;  ///< In one `mma`.
    std::vector<Slot> registers_;
};

/// Reports a Fault unless every lane is there. A GPU's result would be undefined.
bool is_whole_warp(Warp& warp);

}  // namespace heddle::simulator
