#pragma once

#include <heddle/live.h>
#include <heddle/options.h>

#include <atomic>
#include <memory>

#include "compute/source/unit.h"
#include "core/handle.h"

namespace heddle::compute {

/// The input of one build.
struct BuildJob {
    enum class Product {
        machine_code,
        machine_code_or_ptx,  ///< On the CPU, PTX for the simulator if only NVRTC accepts the file.
        ptx,                  ///< For the simulator.
        assembled_ptx,        ///< The same, once the assembler has accepted it too and counted its registers.
    };
    [[nodiscard]] bool wants_ptx() const { return product == Product::ptx || product == Product::assembled_ptx; }

    source::Request request;
    /// What the editor or the disk had when the job was made; none for a file that was missing. Any other file is read
    /// from the disk when the build comes to it.
    std::map<os::Path, std::optional<std::string>> texts = {};
    BuildMode mode = BuildMode::checked;
    bool is_quick = false;  ///< For a checked build that is wanted soon, however slowly it runs.
    Product product = Product::machine_code;
};

struct Compiled {
    std::string binary;  ///< A cubin or a shared object. Empty if the build failed.
    std::string log;
    std::string assembly = {};              ///< The input of `source::complete_manifest`.
    std::vector<std::string> symbols = {};  ///< The mangled names, if the compiler reports them.
    std::vector<os::Path> headers = {};     ///< The headers that the compiler read, other than the prelude.
    bool is_guarded = false;
    std::vector<source::GuardSite> sites = {};
    std::map<std::string, std::string> unguarded = {};  ///< By each kernel's symbol.
    std::map<std::string, source::GuardNeeds> guard_needs = {};
    std::map<std::string, unsigned> registers = {};  ///< For `Product::assembled_ptx`.
};

/// A run-time compiler for one device: NVRTC or the host's C++ compiler. It lives on the builder's thread.
class Compiler : core::NonCopyable {
public:
    virtual ~Compiler() = default;

    [[nodiscard]] virtual source::Backend backend() const = 0;
    /// Part of the build cache's key. It changes whenever the same job could give different code.
    [[nodiscard]] virtual std::string identity() const = 0;
    /// `prelude` is a folder that holds heddle/kernel.cuh.
    virtual Compiled compile(const BuildJob& job, const source::Unit& unit, const os::Path& prelude,
                             const std::atomic<bool>& cancelled) = 0;
};

/// The compute capability that the simulator plays where there is no GPU: an H100's.
inline constexpr int simulated_architecture = 90;

/// These throw, with the remedy, if there is no such compiler. NVRTC needs no GPU, and no toolkit at
/// build time. A compute capability that it does not know gives PTX for the nearest one below.
std::unique_ptr<Compiler> make_host_compiler();
std::unique_ptr<Compiler> make_nvrtc_compiler(int compute_capability);

/// Adds advice to a compiler's errors, for the mistakes that people bring from ordinary CUDA programs.
void add_hints(std::vector<Diagnostic>& diagnostics, const source::Unit& unit);
/// Warnings about a file that builds, but is unlikely to do what its author meant.
std::vector<Diagnostic> find_oversights(const source::Unit& unit);

}  // namespace heddle::compute
