#include "compute/cpu/guards/library_calls.h"

#include <string>

#include "core/text.h"

namespace heddle::compute::cpu_guards {
namespace {

using Kind = Probe::Kind;

/// `list` has a space before and after each word.
bool is_in(std::string_view list, std::string_view word) {
    return core::contains(list, ' ' + std::string(word) + ' ');
}

constexpr std::string_view math =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor"
    " fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround nan"
    " nearbyint nextafter nexttoward pow remainder rint round roundeven scalbln scalbn sin sinh sqrt tan tanh tgamma"
    " trunc y0 y1 yn cabs carg cexp clog cpow csqrt csin ccos sincos modf frexp remquo ";

std::optional<Kind> replacement_of(std::string_view symbol) {
    if (symbol.starts_with("__asan_stack_malloc")) return Kind::frame;
    if (symbol.starts_with("__ubsan_handle_type_mismatch")) return Kind::misalignment;
    if (symbol == "heddle_assertion") return Kind::assertion;
    if (symbol == "__assert_fail" || core::contains(symbol, "__glibcxx_assert_fail")) return Kind::fatal_assertion;
    if (is_in(" abort exit _exit _Exit __cxa_allocate_exception __cxa_throw __cxa_rethrow __cxa_bad_cast"
              " __cxa_throw_bad_array_new_length _ZSt9terminatev _Unwind_Resume __cxa_begin_catch ",
              symbol) ||
        (symbol.starts_with("_ZSt") && core::contains(symbol, "__throw_")))
        return Kind::trap;
    if (symbol == "malloc" || symbol.starts_with("_Znwm") || symbol.starts_with("_Znam")) return Kind::allocate;
    if (symbol == "calloc") return Kind::allocate_zeroed;
    if (symbol == "free" || symbol.starts_with("_ZdlPv") || symbol.starts_with("_ZdaPv")) return Kind::release;
    if (is_in(" memset __asan_memset ", symbol)) return Kind::fill;
    if (is_in(" memcpy memmove __asan_memcpy __asan_memmove ", symbol)) return Kind::copy;
    if (is_in(" memcmp bcmp ", symbol)) return Kind::compare;
    return std::nullopt;
}

/// The compiler's own arithmetic, such as __udivti3 and __floatuntisf.
bool is_arithmetic(std::string_view symbol) {
    return symbol.starts_with("__") && (symbol.ends_with('2') || symbol.ends_with('3') || symbol.starts_with("__fix") ||
                                        symbol.starts_with("__float"));
}

}  // namespace

LibraryCall classify_call(std::string_view symbol) {
    if (const std::optional<Kind> kind = replacement_of(symbol)) return {kind};
    // A destructor would run when the module is unloaded, where nothing serves its guards.
    if (symbol.starts_with("__asan_") || is_in(" __cxa_atexit __cxa_thread_atexit atexit ", symbol))
        return {.is_dropped = true};

    const bool has_suffix = (symbol.ends_with('f') || symbol.ends_with('l')) && !is_in(math, symbol);
    const std::string_view stem = symbol.substr(0, symbol.size() - (has_suffix ? 1 : 0));
    const unsigned size_bytes = !has_suffix ? 8 : symbol.ends_with('f') ? 4 : 16;
    if (stem == "sincos") return {.outputs = {{"%rdi", size_bytes}, {"%rsi", size_bytes}}};
    if (stem == "modf") return {.outputs = {{"%rdi", size_bytes}}};
    if (stem == "frexp" || stem == "remquo") return {.outputs = {{"%rdi", 4}}};
    return {.is_known = is_in(math, stem) || is_arithmetic(symbol) ||
                        is_in(" abs labs llabs clock fegetround fesetround ", symbol)};
}

}  // namespace heddle::compute::cpu_guards
