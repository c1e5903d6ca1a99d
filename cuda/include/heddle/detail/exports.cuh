// For the code that the engine writes after a kernel file, which fills the module's tables. Each table has one blank
// entry more than the manifest counts, since an array cannot be empty. All are in the manifest's order: the kernels'
// parameters come before the buffers' elements, and the kernels' addresses before the tunables'.
#pragma once

#include <heddle/detail/type_writer.cuh>

#undef HEDDLE_DECLARE
#define HEDDLE_DECLARE(...) __VA_ARGS__.item

namespace heddle::detail {

/// Picks the kernel from among any functions of the same name.
template <class... Parameters>
HEDDLE_FN constexpr auto kernel_named(void (*kernel)(Parameters...)) {
    return kernel;
}

template <class... Parameters>
HEDDLE_FN constexpr unsigned parameter_count(void (* /*kernel*/)(Parameters...)) {
    return sizeof...(Parameters);
}

// Named, since NVRTC 12.0 to 12.2 misread a requires-expression within a fold.
template <class T>
concept has_pointer = requires {
    static_cast<T*>(nullptr);
};

template <class... Parameters>
HEDDLE_FN constexpr bool takes_references(void (* /*kernel*/)(Parameters...)) {
    return (!has_pointer<Parameters> || ...);
}

/// The type of a kernel's parameter, for a constant that is converted to it.
template <unsigned index, class Kernel>
struct ParameterOf;
template <class First, class... Rest>
struct ParameterOf<0, void (*)(First, Rest...)> : Tag<First> {};
template <unsigned index, class First, class... Rest>
struct ParameterOf<index, void (*)(First, Rest...)> : ParameterOf<index - 1, void (*)(Rest...)> {};

template <unsigned size>
struct TypeTable {
    unsigned long long words[size + 1];
};

}  // namespace heddle::detail

#define HEDDLE_CONFIRM_KERNEL(kernel, ...)                                                         \
    static_assert(::heddle::detail::parameter_count(kernel()) <= ::heddle::detail::max_parameters, \
                  "a kernel takes at most 32 parameters, or 31 with a COST: pass a struct");       \
    static_assert(!::heddle::detail::takes_references(kernel()),                                   \
                  "a kernel takes values or pointers, and not references");                        \
    HEDDLE_ON_CPU([[maybe_unused]] constexpr unsigned kernel##_threads = __VA_ARGS__;)

#define HEDDLE_BEGIN_MEMBERS                             \
    struct heddle::detail::Members {                     \
        template <class HeddleType, bool heddle_follows> \
        HEDDLE_FN static constexpr void write([[maybe_unused]] TypeWriter<Members>& heddle_out) {
#define HEDDLE_MEMBER(name, spelling)                                                                          \
    if constexpr (requires { ::heddle::detail::data_member(&HeddleType::name); })                              \
        heddle_out.write_member<decltype(HeddleType::name), heddle_follows>(spelling, HEDDLE_OFFSET_OF(name)); \
    else if constexpr (                                                                                        \
        requires(HeddleType & heddle_value) { heddle_value.name = +heddle_value.name; } &&                     \
        !requires { &HeddleType::name; })                                                                      \
        heddle_out.note_bit_field();
#define HEDDLE_BASE_MEMBER(name, spelling)                                        \
    if constexpr (requires { ::heddle::detail::data_member(&HeddleType::name); }) \
        heddle_out.write_member<decltype(HeddleType::name), heddle_follows>(spelling, HEDDLE_BASE_OFFSET_OF(name));
#define HEDDLE_END_MEMBERS \
    }                      \
    }                      \
    ;

#define HEDDLE_EXPORT_TYPES(...)                                                                                      \
    template <unsigned heddle_size>                                                                                   \
    HEDDLE_FN static constexpr auto heddle_write_types() {                                                            \
        ::heddle::detail::TypeTable<heddle_size> heddle_table{};                                                      \
        ::heddle::detail::TypeWriter<::heddle::detail::Members> heddle_out(heddle_table.words + 1, heddle_size == 0); \
        __VA_ARGS__                                                                                                   \
        heddle_table.words[0] = heddle_out.size();                                                                    \
        return heddle_table;                                                                                          \
    }                                                                                                                 \
    HEDDLE_EXPORT(auto heddle_types = heddle_write_types<heddle_write_types<0>().words[0]>())

#define HEDDLE_EXPORT_TABLE(type, name, ...) HEDDLE_EXPORT(type name[] = {__VA_ARGS__{}})

#ifdef HEDDLE_GPU_BUILD

// The engine reads the tables from the device, by name.
#define HEDDLE_ON_CPU(...)
#define HEDDLE_OFFSET_OF(name) __INTADDR__(&static_cast<HeddleType*>(nullptr)->name)
// In the second element of an array at zero, since a null pointer stays null when it is converted to a base.
#define HEDDLE_BASE_OFFSET_OF(name) \
    (__INTADDR__(&(static_cast<HeddleType*>(nullptr)[1].*&HeddleType::name)) - sizeof(HeddleType))
#define HEDDLE_EXPORT(...)  \
    extern "C" {            \
    __device__ __VA_ARGS__; \
    }
// The assembler makes slower code of a kernel whose address is taken. So NVRTC is asked for the symbols instead, and
// heddle-embed takes these lines out of nvcc's PTX once it has read them.
#ifdef __CUDACC_RTC__
#define HEDDLE_KERNEL_ENTRY(number, kernel)
#define HEDDLE_TUNABLE_ENTRY(number, name)
#else
#define HEDDLE_KERNEL_ENTRY(number, kernel) HEDDLE_EXPORT(auto heddle_address_##number = kernel())
#define HEDDLE_TUNABLE_ENTRY(number, name) HEDDLE_EXPORT(auto heddle_address_##number = &name)
#endif
#define HEDDLE_EXPORT_CODE(...) __VA_ARGS__

#else

#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#define HEDDLE_ON_CPU(...) __VA_ARGS__
#define HEDDLE_OFFSET_OF(name) __builtin_offsetof(HeddleType, name)
#define HEDDLE_BASE_OFFSET_OF(name)                 \
    ::heddle::detail::offset_by_search<HeddleType>( \
        [](auto& heddle_value) { return &(heddle_value.*&HeddleType::name); })
#define HEDDLE_EXPORT(...) [[maybe_unused]] static constexpr __VA_ARGS__;

#ifdef HEDDLE_ANALYSIS
// This build is never run. It has each kernel as a function of its own, for the engine to read.
#define HEDDLE_KERNEL_ENTRY(number, kernel)             \
    constexpr auto heddle_function_##number = kernel(); \
    void (*heddle_address_##number)() = reinterpret_cast<void (*)()>(heddle_function_##number);
#define HEDDLE_TUNABLE_ENTRY(number, name)
#define HEDDLE_EXPORT_CODE(...) __VA_ARGS__
#elif !defined(HEDDLE_CPU_GUARDS)  // Otherwise cpu_guarded.cuh has them.
#define HEDDLE_KERNEL_ENTRY(number, kernel) ::heddle::detail::Runner<kernel()>::code(kernel##_threads),
#define HEDDLE_TUNABLE_ENTRY(number, name) \
    {{}, 0, [](const void* heddle_value) { name = *static_cast<const decltype(name)*>(heddle_value); }},
#define HEDDLE_EXPORT_CODE(...)                                                                                \
    HEDDLE_EXPORT_TABLE(::heddle::detail::CpuCode, heddle_code, __VA_ARGS__)                                   \
    HEDDLE_EXPORT_MODULE ::heddle::detail::CpuModule heddle_module{heddle_code, heddle_tunables, heddle_items, \
                                                                   heddle_types.words};
#endif

#if !defined(HEDDLE_LIVE_BUILD)
#define HEDDLE_EXPORT_MODULE static constexpr
#elif defined(__clang__)
#define HEDDLE_EXPORT_MODULE [[gnu::visibility("default")]]
#else
#define HEDDLE_EXPORT_MODULE [[gnu::visibility("default"), gnu::externally_visible]]
#endif

#endif
