// Reflection data for one build of a kernel file, besides the tables that are compiled into it. The names were read
// from the text and confirmed by the compiler. The facts were read from the compiler's output.
#pragma once

#include <map>
#include <optional>

#include "compute/source/tokens.h"

namespace heddle::source {

/// What a kernel's compiled code does, including every function that it can call.
struct CodeFacts {
    bool calls_items = false;
    bool reads_position = false;  ///< threadIdx, blockIdx or the launch's shape, other than through `items`.
    bool may_read_y = false;
    bool reads_block_size = false;  ///< Known on the GPU only, like the next.
    bool uses_shared_memory = false;
    bool waits = false;  ///< At a barrier; on the CPU, at a warp operation too.
    bool prints = false;
    bool uses_heap = false;
    bool syncs_grid = false;  ///< It may call `grid.sync()`, and so needs a cooperative launch. Not known in C++.
    std::vector<std::string> variables = {};  ///< The `__device__` and static ones that it might change.

    /// It finds its work through `items` alone, so any number of threads will do.
    [[nodiscard]] bool suits_any_shape() const {
        return calls_items && !reads_position && !waits && !uses_shared_memory;
    }
};

struct Parameter {
    std::string type;  ///< As spelled, for messages.
    std::string name;
};

/// What each launch of a kernel with guards on the GPU has to give them. See compute/ptx/guard_launch.h.
struct GuardNeeds {
    /// A word of an argument that may be a pointer. The kernel asks at how many places `span_bytes` fit in its buffer.
    struct Bound {
        unsigned parameter = 0, offset_bytes = 0, span_bytes = 0;
        /// If not zero, only places this far apart count, from the pointer on, and none unless it has that alignment.
        unsigned stride_bytes = 0, alignment_bytes = 1;
        bool operator==(const Bound&) const = default;
    };

    unsigned number = 0;  ///< Of the kernel's GuardState.
    std::vector<unsigned> parameter_bytes = {};
    std::vector<Bound> bounds = {};
    bool looks_up = false;  ///< It needs the table of known memory.
    bool uses_heap = false;
    unsigned spare_stack_bytes = 0;  ///< What it may use between two tests of its stack. Zero if it needs no tests.
};

struct KernelEntry {
    enum class Kind {
        definition,
        reference,  ///< An expression that the compiler looked up, such as a template's instance.
        companion,  ///< A kernel of one thread, which evaluates a COST, a COMPARE or a constant.
        steps,      ///< A companion too, which runs on the host: an AT_START or an EVERY_FRAME.
    };

    std::string name;  ///< Qualified only if another kernel has the same.
    std::string qualified_name = {};
    Place place = {};
    std::vector<Parameter> parameters = {};
    std::string cost = {}, compare = {};  ///< The names of its companions, if it has them.
    Kind kind = Kind::definition;
    std::string symbol = {};
    CodeFacts facts = {};
    std::string unguarded = {};  ///< In a guarded build: what in this kernel cannot be guarded, if anything.
    GuardNeeds guard_needs = {};
    unsigned registers = 0;  ///< For each thread, if it is for the simulator and the assembler has counted them.

    [[nodiscard]] bool is_companion() const { return kind == Kind::companion || kind == Kind::steps; }
};

struct VariantEntry {
    std::string kernel, plain;
    unsigned threads_per_item = 1;
    bool suits_cpu = false;
};

struct TunableEntry {
    std::string name, help;
    std::string symbol = {};  ///< On the GPU.
};

/// One of a scene's declarations.
struct ItemEntry {
    Place place;
    std::string kernel = {};   ///< For a launch or steps.
    std::string mistake = {};  ///< The error, if `kernel` could not be resolved.
    /// By the name of a parameter of that kernel: the companion that evaluates the constant of that name.
    std::map<std::string, std::string> constants = {};
    std::string tunable = {};  ///< That gives an isosurface its level.
};

/// A place in the code at which a guard can make a finding: an access, a loop, a call or a trap.
struct GuardSite {
    enum class Action { none, read, write, atomic };

    Place place;  ///< In the user's files. For a library's code, it is where that was inlined. Line 0 is unknown.
    Action action = Action::none;
    unsigned size_bytes = 0;
    std::string object = {};  ///< If the compiled code tells, as in "the __shared__ array tile" or "a local array".
    bool operator==(const GuardSite&) const = default;
};

/// Kernels, tunables and items are in the order of the module's tables.
struct Manifest {
    std::vector<std::string> files;  ///< What a Place refers to.
    std::vector<KernelEntry> kernels;
    std::vector<VariantEntry> variants;
    std::vector<TunableEntry> tunables;
    std::vector<ItemEntry> items;
    std::vector<std::string> instances;  ///< Of templates, as the file and the host name them.
    bool is_guarded = false;
    bool is_simulated = false;  ///< The code is PTX for the warp simulator, which guards it too.
    std::vector<GuardSite> sites = {};
    std::vector<std::string> gpu_variables = {};  ///< The symbols of `Module::variables`.
    std::string steps_ptx = {};                   ///< If it is for a GPU and has steps, which the simulator runs.

    /// By its name or its qualified name. Null if there is none.
    [[nodiscard]] const KernelEntry* find(std::string_view name) const;
    /// The plain kernel that `variant` is a variant of. Empty if it is not one.
    [[nodiscard]] std::string plain_form_of(std::string_view variant) const;
    [[nodiscard]] bool prints() const;
    [[nodiscard]] bool uses_heap() const;

    /// Serialises it. The format is private to one version of Heddle.
    [[nodiscard]] std::string encode() const;
    static Manifest decode(std::string_view bytes);
};

/// Returns the canonical spelling of a kernel's name: "(sum< float, 4 >)" gives "sum<float,4>".
std::string kernel_spelling(std::string_view name);

/// `sum<float>` gives `sum`, and any other name itself.
inline std::string template_of(std::string_view kernel) {
    return std::string(kernel.substr(0, kernel.find('<')));
}

}  // namespace heddle::source
