#pragma once

#include <heddle/detail/cpu_abi.h>
#include <heddle/kernel_profile.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compute/guard_context.h"
#include "compute/source/manifest.h"
#include "core/handle.h"
#include "core/type.h"

namespace heddle::compute {

inline std::uint64_t volume(Dim3 d) {
    return std::uint64_t{d.x} * d.y * d.z;
}

/// One compiled kernel of a loaded module, like CUDA's CUfunction.
class Function : core::NonCopyable {
public:
    /// `entry` is in its module's manifest.
    Function(const source::KernelEntry& entry, std::vector<core::TypePtr> parameters)
        : entry_(entry), parameters_(std::move(parameters)) {}
    virtual ~Function() = default;

    [[nodiscard]] const std::string& name() const { return entry_.name; }
    [[nodiscard]] const source::KernelEntry& entry() const { return entry_; }
    [[nodiscard]] const source::CodeFacts& facts() const { return entry_.facts; }
    /// Empty for a companion kernel, which evaluates a COST or a COMPARE.
    [[nodiscard]] const std::vector<core::TypePtr>& parameters() const { return parameters_; }

    /// Picks a grid and block for `count` items, which is not zero. A `block` of zero means the default size.
    [[nodiscard]] virtual LaunchShape shape_for(unsigned count, unsigned block) const = 0;
    /// None on the CPU.
    [[nodiscard]] virtual std::optional<Occupancy> occupancy(const LaunchShape& /*shape*/) const {
        return std::nullopt;
    }
    [[nodiscard]] virtual unsigned max_block_threads() const = 0;
    /// The shape and arguments have been validated.
    virtual void launch(const LaunchShape& shape, void** arguments) = 0;
    /// Once its guards have stopped a launch, later ones end at once, until this is called.
    virtual void resume() {}
    /// Describes a non-fatal error in the last launch, such as a divergent barrier. It is usually empty.
    virtual std::string take_problem() { return {}; }
    /// The most dynamic shared memory that a block can have.
    [[nodiscard]] virtual unsigned max_shared_bytes() const { return detail::max_shared_bytes; }

private:
    const source::KernelEntry& entry_;
    std::vector<core::TypePtr> parameters_;
};

/// A tunable's value as its kernel stores it.
struct alignas(16) TunableBytes {
    std::array<unsigned char, 16> bytes{};
    std::size_t size = 0;
};

/// The count and the element's size of each of a scene's buffers, by name.
using BufferSizes = std::map<std::string, std::pair<long long, std::size_t>>;

/// One build of one kernel file, loaded on one device, like CUDA's CUmodule.
class Module : core::NonCopyable {
public:
    struct Variable {
        std::string name;
        std::string help;
        detail::TunableInfo info;
    };

    /// One of a scene's declarations.
    struct Item : detail::SceneItem, source::ItemEntry {
        [[nodiscard]] long long count() const;

        core::TypePtr element;                                         ///< For a buffer.
        std::string name = {}, second = {}, colors = {}, values = {};  ///< Its `texts`.
        std::size_t number = 0;                                        ///< Its place among the declarations.
        std::string bytes = {};  ///< As compiled, to tell whether an edit has changed it.
    };

    explicit Module(source::Manifest built) : manifest(std::move(built)) {}
    virtual ~Module() = default;

    /// Takes effect for later launches.
    virtual void set_tunable(std::size_t index, const TunableBytes& value) = 0;
    /// Sets the log that its kernels write printf output and findings to.
    virtual void set_log(detail::KernelLog* address) = 0;

    /// Its writable `__device__`, `__constant__` and static variables, without the tunables and Heddle's own. The key
    /// is the mangled name, which is the same in every build of one text. An embedded CPU build lists none.
    [[nodiscard]] virtual std::map<std::string, MemoryRange> variables() const { return {}; }

    /// The place in its code that a guard's finding names. It is empty if there is no such site.
    [[nodiscard]] virtual source::GuardSite site(unsigned number) const {
        return number < manifest.sites.size() ? manifest.sites[number] : source::GuardSite{};
    }

    [[nodiscard]] BufferSizes buffer_sizes() const;
    /// As `Manifest::find`.
    [[nodiscard]] Function* find(std::string_view name) const;

    const source::Manifest manifest;
    core::TypeTable types;
    std::vector<std::unique_ptr<Function>> functions;  ///< In the manifest's order, like the next two.
    std::vector<Variable> tunables;
    std::vector<Item> scene_items;

protected:
    using FunctionMaker = std::function<std::unique_ptr<Function>(std::size_t index, std::vector<core::TypePtr>)>;

    /// Fills in those members from the tables that were compiled into the build. The tables are in host memory.
    void read_tables(const unsigned long long* type_words, const detail::TunableInfo* tunable_infos,
                     const detail::SceneItem* items, const FunctionMaker& make_function);
};

/// One variable in two builds of one text.
struct VariablePair {
    MemoryRange from, to;
};
/// Pairs them by symbol, or else by name and size if that is unambiguous, since compilers mangle statics differently.
std::vector<VariablePair> pair_variables(const std::map<std::string, MemoryRange>& from,
                                         const std::map<std::string, MemoryRange>& to);

}  // namespace heddle::compute
