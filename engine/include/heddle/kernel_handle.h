// Use a Kernel on its engine's thread. It may outlive the engine, but launching it then throws.
#pragma once

#include <heddle/detail/element_type.h>
#include <heddle/export.h>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace heddle {

namespace detail {

struct KernelState;

struct Argument {
    const void* data;
    ArgumentType type;
};

}  // namespace detail

struct Dim3 {
    unsigned x = 1, y = 1, z = 1;
};

/// An explicit launch configuration, as in `kernel<<<grid, block, shared_bytes>>>`.
struct LaunchShape {
    Dim3 grid;
    Dim3 block;
    unsigned shared_bytes = 0;
};

/// A kernel's signature, as its compiler laid it out. It is for bindings to other languages.
struct KernelInfo {
    struct Parameter {
        std::string name;  ///< It may be empty.
        detail::TypeKind kind;
        bool is_read_only;  ///< For a pointer or a Span: it is to const.
        // For a pointer or a Span, these describe what it refers to. The size is 0 if that is unknown, as for void.
        std::string type, scalars;
        std::size_t size_bytes, alignment;
        bool is_number;

        [[nodiscard]] bool refers() const {
            return kind == detail::TypeKind::pointer || kind == detail::TypeKind::span;
        }
        [[nodiscard]] detail::ElementType element() const { return {type, size_bytes, scalars, is_number}; }
    };

    std::string name;  ///< That of its Timing.
    std::vector<Parameter> parameters;
};

/// One `__global__` function, from `Engine::load_kernel`. Launching it on another engine throws.
class Kernel {
public:
    Kernel() = default;
    explicit Kernel(std::weak_ptr<detail::KernelState> state) : state_(std::move(state)) {}

    [[nodiscard]] const std::weak_ptr<detail::KernelState>& state() const { return state_; }

private:
    std::weak_ptr<detail::KernelState> state_;
};

}  // namespace heddle
