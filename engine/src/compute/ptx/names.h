// Name lookup in one PTX function: a name and the scope that uses it in, its declaration out. Inline PTX reuses the
// names of registers and labels, each time in braces of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "compute/ptx/program.h"

namespace heddle::ptx {

class Names {
public:
    /// `function` must outlive this.
    explicit Names(const Function& function);

    struct Found {
        const Variable* variable = nullptr;  ///< Null if the function declares no such name. The module may.
        std::uint32_t number = 0;            ///< 3 for %r3 of `%r<9>`.
    };

    /// A register, a variable, a parameter or a result.
    [[nodiscard]] Found find(std::string_view name, std::uint32_t scope) const;
    /// The label's index in the body.
    [[nodiscard]] std::optional<std::size_t> find_label(std::string_view name, std::uint32_t scope) const;

private:
    using Key = std::pair<std::uint32_t, std::string_view>;  ///< A scope and a name.

    const Function* function_;
    std::map<Key, const Variable*> singles_, ranges_;
    std::map<Key, std::size_t> labels_;
};

}  // namespace heddle::ptx
