// The instruction set, by family. Each function emits the Actions of the Decoder's statement and returns true, or
// returns false if the statement is not of its family. Reference: NVIDIA's "Parallel Thread Execution ISA".
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "compute/simulator/decoder.h"

namespace heddle::simulator {

bool decode_move(Decoder& d);
bool decode_load_or_store(Decoder& d);
bool decode_comparison(Decoder& d);
bool decode_floating(Decoder& d);
bool decode_integer(Decoder& d);
bool decode_bits(Decoder& d);
bool decode_conversion(Decoder& d);
bool decode_control(Decoder& d);
bool decode_barrier(Decoder& d);
bool decode_warp_operation(Decoder& d);
bool decode_atomic(Decoder& d);
bool decode_asynchronous(Decoder& d);
bool decode_packed_integer(Decoder& d);
bool decode_texture(Decoder& d);
bool decode_matrix(Decoder& d);
bool decode_matrix_move(Decoder& d);

struct Family {
    bool (*decode)(Decoder& d);
    Category category;
};

/// They are tried in this order, so `add.f32` and `add.s16x2` never reach the integers.
inline constexpr std::array families{
    Family{decode_move, Category::move},
    Family{decode_load_or_store, Category::memory},
    Family{decode_comparison, Category::integer},
    Family{decode_floating, Category::floating},
    Family{decode_packed_integer, Category::integer},
    Family{decode_integer, Category::integer},
    Family{decode_bits, Category::integer},
    Family{decode_conversion, Category::conversion},
    Family{decode_control, Category::control},
    Family{decode_barrier, Category::synchronisation},
    Family{decode_warp_operation, Category::synchronisation},
    Family{decode_atomic, Category::memory},
    Family{decode_asynchronous, Category::memory},
    Family{decode_texture, Category::memory},
    Family{decode_matrix, Category::floating},
    Family{decode_matrix_move, Category::memory},
};

/// Emits the call of Observer::on_choice.
void announce_choice(Decoder& d);
/// Emits the reading of `%tid.x` or the like. None if there is no such register.
std::optional<Slot> read_special_register(Decoder& d, std::string_view name);
/// Emits a call of `vprintf`, `malloc` or the like, whose signature is the step's. False for any other name.
bool decode_system_call(Decoder& d, std::string_view name);

}  // namespace heddle::simulator
