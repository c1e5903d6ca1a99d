#pragma once

#include <heddle/kernel_handle.h>

#include <array>
#include <string>
#include <vector>

#include "core/handle.h"

namespace heddle::compute {

/// One kernel of a loaded module.
class Function : core::Pinned {
public:
    Function(std::string name, const detail::KernelInfo& info) : name_(std::move(name)), info_(info) {}
    virtual ~Function() = default;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const detail::KernelInfo& info() const { return info_; }

    /// The shape that suits this device for `count` items, which is not zero.
    [[nodiscard]] virtual LaunchShape shape_for(unsigned count) const = 0;
    [[nodiscard]] virtual unsigned max_block_threads() const = 0;
    /// The shape and arguments have been validated.
    virtual void launch(const LaunchShape& shape, void** arguments) = 0;

private:
    std::string name_;
    detail::KernelInfo info_;
};

/// A tunable's value as its kernel stores it.
struct alignas(16) TunableBytes {
    std::array<unsigned char, 16> bytes{};
    std::size_t size = 0;
};

/// One build of one kernel file, loaded on one device.
class Module : core::Pinned {
public:
    struct Variable {
        std::string name;
        std::string help;
        detail::TunableInfo info;
    };

    virtual ~Module() = default;

    /// Takes effect for later launches.
    virtual void set_tunable(std::size_t index, const TunableBytes& value) = 0;

    [[nodiscard]] Function* find(std::string_view name) const {
        for (const auto& function : functions) {
            if (function->name() == name) return function.get();
        }
        return nullptr;
    }

    std::vector<std::unique_ptr<Function>> functions;
    std::vector<Variable> tunables;  ///< In source order.
};

}  // namespace heddle::compute
