// What every build of a kernel file says about itself. The driver reports too little about arguments and nothing
// about tunables, so these structs are compiled into each module and read back by the engine.
#pragma once

#include <heddle/span.h>
#include <heddle/vector_types.h>

namespace heddle::detail {

enum class ValueKind : unsigned { structure, integer, floating, pointer, span };

struct ParameterInfo {
    ValueKind kind;
    unsigned size_bytes;
    unsigned element_bytes;  ///< Of what a pointer or Span refers to; 0 otherwise, and for void.
};

template <class T>
inline constexpr unsigned element_size = sizeof(T);
template <>
inline constexpr unsigned element_size<void> = 0;
template <>
inline constexpr unsigned element_size<const void> = 0;

template <class T>
struct Parameter {
    static constexpr ParameterInfo info{__is_class(T) || __is_union(T) ? ValueKind::structure : ValueKind::integer,
                                        sizeof(T), 0};
};
template <>
struct Parameter<float> {
    static constexpr ParameterInfo info{ValueKind::floating, 4, 0};
};
template <>
struct Parameter<double> {
    static constexpr ParameterInfo info{ValueKind::floating, 8, 0};
};
template <class T>
struct Parameter<T*> {
    static constexpr ParameterInfo info{ValueKind::pointer, sizeof(void*), element_size<T>};
};
template <class T>
struct Parameter<Span<T>> {
    static constexpr ParameterInfo info{ValueKind::span, sizeof(Span<T>), sizeof(T)};
};

/// How a kernel finds its work, which decides how it is launched.
enum class KernelStyle : unsigned {
    items,        ///< Only through `items`: any number of threads will do.
    threads,      ///< Through threadIdx and blockIdx: one thread an item.
    cooperative,  ///< As `threads`, and they wait for each other at barriers or warp operations.
};

inline constexpr unsigned max_parameters = 32;

struct KernelInfo {
    KernelStyle style;
    unsigned parameter_count;
    ParameterInfo parameters[max_parameters];
};

template <class Function>
struct Signature;
template <class... Parameters>
struct Signature<void (*)(Parameters...)> {
    static_assert(sizeof...(Parameters) <= max_parameters,
                  "a kernel takes at most 32 parameters, or 31 with a COST: pass a struct");
    HEDDLE_FN static constexpr KernelInfo describe(KernelStyle style) {
        return {style, sizeof...(Parameters), {Parameter<Parameters>::info...}};
    }
};

enum class ScalarKind : unsigned { floating, integer, boolean };

struct TunableInfo {
    ScalarKind scalar;
    unsigned lanes;
    bool is_color;
    double value[4];
    double low, high;  ///< Equal where no range was given.
};

template <class T>
inline constexpr bool always_false = false;

template <class T>
HEDDLE_FN constexpr TunableInfo describe_tunable(const char* type, T v, double low = 0, double high = 0) {
    if constexpr (same_type<T, float>)
        return {ScalarKind::floating, 1, false, {v}, low, high};
    else if constexpr (same_type<T, int>)
        return {ScalarKind::integer, 1, false, {static_cast<double>(v)}, low, high};
    else if constexpr (same_type<T, bool>)
        return {ScalarKind::boolean, 1, false, {v ? 1.0 : 0.0}, 0, 1};
    else if constexpr (same_type<T, float2>)
        return {ScalarKind::floating, 2, false, {v.x, v.y}, low, high};
    else if constexpr (same_type<T, float4>)
        return {ScalarKind::floating, 4, false, {v.x, v.y, v.z, v.w}, low, high};
    else if constexpr (same_type<T, float3>) {
        // Color is an alias of float3, so only its spelling tells them apart.
        while (type[1] != '\0') ++type;
        return {ScalarKind::floating, 3, *type == 'r', {v.x, v.y, v.z}, low, high};
    } else {
        static_assert(always_false<T>, "a TUNABLE is a float, int, bool, float2, float3, float4 or Color");
    }
}

}  // namespace heddle::detail
