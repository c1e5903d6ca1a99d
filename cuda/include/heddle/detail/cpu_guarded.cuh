// The entry points of a guarded build for the CPU. The engine adds the guards to the assembly, and finds what is
// defined here in the symbol table. Each kernel stays a function of its own, so one build is both analysed and run.
#pragma once

#include <heddle/detail/cpu_guard_abi.h>

#define HEDDLE_UNGUARDED __attribute__((no_sanitize("address", "alignment")))

namespace heddle::detail {

/// The engine knows this name, and leaves these functions as they are.
template <class Kernel>
struct Unguarded;

template <class... Parameters>
struct Unguarded<void (*)(Parameters...)> {
    template <class T>
    HEDDLE_UNGUARDED static T load(const void* bytes) {
        alignas(T) unsigned char copy[sizeof(T)];
        __builtin_memcpy(copy, bytes, sizeof(T));
        return __builtin_bit_cast(T, copy);
    }

    HEDDLE_UNGUARDED static void run_row(void (*kernel)(), unsigned x, unsigned end_x, Parameters... arguments) {
        for (; x < end_x; ++x) {
            threadIdx.x = x;
            reinterpret_cast<void (*)(Parameters...)>(kernel)(arguments...);
        }
    }

    template <unsigned... Is>
    HEDDLE_UNGUARDED static void unpack(const CpuWork& work, void (*kernel)(), unsigned first_x, unsigned end_x,
                                        Indices<Is...> /*unused*/) {
        run_row(kernel, first_x, end_x, load<Parameters>(work.arguments[Is])...);
    }

    HEDDLE_UNGUARDED static void run(const CpuWork& work, void (*kernel)(), unsigned first_x, unsigned end_x) {
        heddle_log = work.log;
        this_scheduler = work.scheduler;
        unpack(work, kernel, first_x, end_x, CountTo<sizeof...(Parameters)>{});
    }

    static constexpr unsigned argument_bytes[] = {sizeof(Parameters)..., 0};
};

}  // namespace heddle::detail

#define HEDDLE_KERNEL_ENTRY(number, kernel)                                                         \
    extern "C" [[gnu::used]] constexpr auto heddle_address_##number = kernel();                     \
    extern "C" [[gnu::used]] constexpr ::heddle::detail::CpuGuardedKernel heddle_function_##number{ \
        ::heddle::detail::Unguarded<decltype(kernel())>::run,                                       \
        ::heddle::detail::Unguarded<decltype(kernel())>::argument_bytes, kernel##_threads};
#define HEDDLE_TUNABLE_ENTRY(number, name)                                                              \
    extern "C" [[gnu::used]] HEDDLE_UNGUARDED void heddle_function_##number(const void* heddle_value) { \
        __builtin_memcpy(&name, heddle_value, sizeof(name));                                            \
    }
#define HEDDLE_EXPORT_CODE(...)                                                                            \
    __VA_ARGS__                                                                                            \
    HEDDLE_EXPORT_MODULE ::heddle::detail::CpuModule heddle_module{nullptr, heddle_tunables, heddle_items, \
                                                                   heddle_types.words};
