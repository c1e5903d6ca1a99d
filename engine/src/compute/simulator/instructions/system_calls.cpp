// The functions that the driver gives a kernel: `vprintf`, `malloc`, `free` and `__assertfail`.
#include <fmt/printf.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "compute/simulator/instructions/families.h"
#include "compute/simulator/warp.h"

namespace heddle::simulator {
namespace {

constexpr std::size_t max_text_bytes = 1U << 16U;
constexpr s32 max_field_width = 1024;

/// One thread's view of a call.
class Call {
public:
    Call(Warp& caller, unsigned own_lane)
        : warp(caller), lane(own_lane), signature_(warp.core.grid.code.steps[warp.event().instruction->index].call) {}

    [[nodiscard]] u64 argument(std::size_t index) const {
        const Passed& passed = signature_.arguments[index];
        u64 value = 0;
        std::memcpy(&value, passed.slot ? static_cast<const void*>(&warp.read(*passed.slot)[lane]) : on_stack(passed),
                    std::min(passed.size_bytes, 8U));
        return value;
    }

    void set_result(u64 value) const {
        for (const Passed& passed : signature_.results) {
            std::memcpy(passed.slot ? static_cast<void*>(&warp.target(*passed.slot)[lane]) : on_stack(passed), &value,
                        std::min(passed.size_bytes, 8U));
        }
    }

    /// From a generic address. A bad one is reported, and gives zero.
    [[nodiscard]] u64 load(u64 generic, unsigned size_bytes) const {
        const Space space = space_of(generic);
        const u64 address = generic - window_of(space);
        u64 value = 0;
        if (const Region region = warp.find(space, address, lane); region.holds(address, size_bytes)) {
            std::memcpy(&value, region.at(address), size_bytes);
        } else {
            Fault fault = warp.fault(Fault::Kind::out_of_range, lane, address);
            fault.space = space;
            fault.size_bytes = size_bytes;
            warp.core.report(fault);
        }
        return value;
    }

    [[nodiscard]] std::string load_text(u64 generic, std::size_t max_bytes = max_text_bytes) const {
        if (generic == 0) return "(null)";
        std::string text;
        for (u64 c = 0; text.size() < max_bytes && (c = load(generic + text.size(), 1)) != 0;)
            text += static_cast<char>(c);
        return text;
    }

    Warp& warp;
    const unsigned lane;

private:
    [[nodiscard]] void* on_stack(const Passed& passed) const {
        return warp.stack(lane).at(warp.read(frame_slot)[lane] + passed.offset_bytes);
    }

    const Signature& signature_;
};

/// `printf`'s values are in a buffer, each aligned to its size.
class Printer {
public:
    explicit Printer(const Call& call)
        : call_(call), format_(call.load_text(call.argument(0))), next_(call.argument(1)) {}

    void print() {
        std::string text;
        while (at_ < format_.size() && text.size() < max_text_bytes)
            text += format_[at_++] == '%' ? convert() : format_.substr(at_ - 1, 1);
        call_.warp.core.print(call_.warp.event().block, text);
        call_.set_result(count_);
    }

private:
    u64 take_value(unsigned size_bytes) {
        ++count_;
        next_ = align_up(next_, size_bytes) + size_bytes;
        return call_.load(next_ - size_bytes, size_bytes);
    }

    std::string take_while(const char* characters) {
        const std::size_t start =
            std::exchange(at_, std::min(format_.find_first_not_of(characters, at_), format_.size()));
        return format_.substr(start, at_ - start);
    }

    /// A width or a precision.
    s32 take_number() {
        if (!take_while("*").empty())
            return std::clamp(from_bits<s32>(take_value(4)), -max_field_width, max_field_width);
        s32 number = 0;
        for (const char digit : take_while("0123456789"))
            number = std::min(number * 10 + (digit - '0'), max_field_width);
        return number;
    }

    std::string convert() {
        const std::size_t start = at_ - 1;
        std::string spec = '%' + take_while("-+ #0");
        if (const s32 width = take_number(); width != 0) spec += std::to_string(width);
        const s32 precision = take_while(".").empty() ? -1 : take_number();
        if (precision >= 0) spec += '.' + std::to_string(precision);
        const std::string size = take_while("hlzjtL");
        const char letter = at_ < format_.size() ? format_[at_++] : '\0';
        const auto is = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };

        if (is("%")) return "%";
        if (is("fFeEgGaA")) return fmt::sprintf(spec + letter, from_bits<double>(take_value(8)));
        if (is("s"))
            return fmt::sprintf(
                spec + letter,
                call_.load_text(take_value(8), precision < 0 ? max_text_bytes : static_cast<std::size_t>(precision)));
        if (is("c")) return fmt::sprintf(spec + 's', std::string(1, static_cast<char>(take_value(4))));
        if (is("p")) return fmt::sprintf(spec + 's', fmt::format("{:#x}", take_value(8)));
        if (!is("diouxX")) return format_.substr(start, at_ - start);
        const unsigned unused_bits = size.empty() ? 32 : size == "h" ? 48 : size == "hh" ? 56 : 0;
        const u64 raised = take_value(unused_bits == 0 ? 8 : 4) << unused_bits;
        if (is("di")) return fmt::sprintf(spec + "lld", static_cast<long long>(raised) >> unused_bits);
        return fmt::sprintf(spec + "ll" + letter, static_cast<unsigned long long>(raised >> unused_bits));
    }

    const Call& call_;
    std::string format_;
    std::size_t at_ = 0;
    u64 next_, count_ = 0;
};

void print(const Call& call) {
    Printer(call).print();
}

void allocate(const Call& call) {
    call.set_result(call.warp.core.grid.module.heap().allocate(call.argument(0)));
}

void release(const Call& call) {
    const u64 address = call.argument(0);
    if (address != 0 && !call.warp.core.grid.module.heap().release(address))
        call.warp.core.report(call.warp.fault(Fault::Kind::bad_free, call.lane, address));
}

void fail_assertion(const Call& call) {
    const std::string place = call.load_text(call.argument(1)) + ":" + std::to_string(from_bits<u32>(call.argument(2)));
    call.warp.halt(Fault::Kind::assertion, lane_bit(call.lane), place + ": " + call.load_text(call.argument(0)));
}

}  // namespace

bool decode_system_call(Decoder& d, std::string_view name) {
    const auto emit = [&](void (*function)(const Call&), std::size_t argument_count) {
        if (d.step().call.arguments.size() != argument_count) d.fail("the function has other parameters");
        d.emit([function](Warp& warp) {
            for (const unsigned lane : EachLane{warp.lanes()}) function(Call(warp, lane));
        });
        return true;
    };
    if (name == "vprintf") return emit(print, 2);
    if (name == "malloc") return emit(allocate, 1);
    if (name == "free") return emit(release, 1);
    return name == "__assertfail" && emit(fail_assertion, 5);
}

}  // namespace heddle::simulator
