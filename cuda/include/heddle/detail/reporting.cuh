// The kernel's side of KernelLog. The engine turns a file's `printf` and `assert` into the two at the end.
#pragma once

#include <heddle/detail/kernel_log.h>

#ifdef HEDDLE_GPU_BUILD
extern "C" {
__constant__ heddle::detail::KernelLog* heddle_log;
}
#else
inline thread_local heddle::detail::KernelLog* heddle_log;
#endif

namespace heddle::detail {

class LineWriter {
public:
    __device__ LineWriter(PrintedLine& line, const char* format) : line_(line) {
        line.launch = heddle_log->launch;
        line.value_count = 0;
        copy(format);
    }

    __device__ void add(const char* text) { put(PrintedKind::text, copy(text != nullptr ? text : "(null)")); }
    __device__ void add(char* text) { add(static_cast<const char*>(text)); }
    __device__ void add(float value) { add(static_cast<double>(value)); }
    __device__ void add(double value) {
        put(PrintedKind::floating, static_cast<unsigned long long>(__double_as_longlong(value)));
    }
    template <class T>
    __device__ void add(T* pointer) {
        put(PrintedKind::integer, reinterpret_cast<unsigned long long>(pointer));
    }
    template <class T>
    __device__ void add(T value) {
        static_assert(!__is_class(T), "printf takes numbers, strings and pointers: pass a vector's members one by one");
        put(PrintedKind::integer, static_cast<unsigned long long>(value));
    }

private:
    __device__ void put(PrintedKind kind, unsigned long long value) {
        if (line_.value_count == PrintedLine::max_values) return;
        line_.kinds[line_.value_count] = kind;
        line_.values[line_.value_count++] = value;
    }

    __device__ unsigned copy(const char* text) {
        const unsigned start = used_;
        while (*text != '\0' && used_ + 1 < PrintedLine::text_bytes) line_.text[used_++] = *text++;
        line_.text[used_] = '\0';
        if (used_ + 1 < PrintedLine::text_bytes) ++used_;
        return start;
    }

    PrintedLine& line_;
    unsigned used_ = 0;
};

}  // namespace heddle::detail

template <class... Values>
__device__ HEDDLE_COLD int heddle_printf(const char* format, Values... values) {
    const unsigned slot = atomicAdd(&heddle_log->line_count, 1U);
    if (slot >= heddle::detail::KernelLog::max_lines) return 0;
    [[maybe_unused]] heddle::detail::LineWriter writer(heddle_log->lines[slot], format);
    (writer.add(values), ...);
    return sizeof...(values);
}

namespace std {
using ::heddle_printf;
}

// The guards turn this mark into a finding.
#if defined(HEDDLE_CHECKED) && defined(HEDDLE_GPU_BUILD)
__device__ __forceinline__ void heddle_mark_assertion() {
    asm volatile("// heddle assertion");
}
#define HEDDLE_MARK_ASSERTION heddle_mark_assertion()
#elif defined(HEDDLE_CPU_GUARDS)
extern "C" void heddle_assertion() noexcept;
#define HEDDLE_MARK_ASSERTION heddle_assertion()
#else
#define HEDDLE_MARK_ASSERTION void()
#endif

// CUDA's own assert would end the context, and with it the scene.
#define HEDDLE_ASSERT(...) \
    ((__VA_ARGS__) ? 0     \
                   : (HEDDLE_MARK_ASSERTION, heddle_printf("line %d: assertion failed: %s", __LINE__, #__VA_ARGS__)))
