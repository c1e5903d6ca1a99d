// NVRTC, CUDA's run-time compiler, opened at run time: CUDA C++ in, PTX or a cubin out. It needs no GPU and no driver.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compute/compiler.h"
#include "core/os/library.h"

namespace heddle::compute {

/// What NVRTC's output is for. Versions are numbers as CUDA writes them, such as 12040 for 12.4.
struct NvrtcTarget {
    int compute_capability = 75;
    std::optional<int> driver_version = {};  ///< None if no driver will load it.
};

class Nvrtc {
public:
    /// Opens the first NVRTC 12 or 13 that suits `target`, or the one that HEDDLE_NVRTC names. Throws, with the remedy,
    /// if there is none.
    explicit Nvrtc(const NvrtcTarget& target);

    [[nodiscard]] int version() const { return version_; }
    /// The target's compute capability, or the nearest below it that this NVRTC knows.
    [[nodiscard]] int architecture() const { return architecture_; }
    /// Whether it knows the target. Any other gets PTX.
    [[nodiscard]] bool makes_cubin() const { return makes_cubin_; }
    /// Where the library is. Empty if the loader found it.
    [[nodiscard]] const os::Path& folder() const { return folder_; }
    /// The include folders of the toolkit's headers. None if NVRTC was installed alone.
    [[nodiscard]] const std::vector<os::Path>& headers() const { return headers_; }

    /// Compiles the first file, which may include the others. The binary is a cubin, or else the PTX. The symbols are
    /// those of `addresses`.
    [[nodiscard]] Compiled compile(const std::vector<source::GeneratedFile>& files, std::vector<std::string> options,
                                   bool wants_cubin, const std::vector<std::string>& addresses = {}) const;

private:
    /// The part of nvrtc.h that Heddle uses, which is the same in 12 and 13. Zero is success.
    struct Functions {
        using Program = struct OpaqueProgram*;
        struct Output {
            int (*size)(Program, std::size_t* size_bytes);
            int (*get)(Program, char* bytes);
        };
        int (*version)(int* major, int* minor);
        const char* (*describe)(int result);
        int (*count_architectures)(int* count);
        int (*get_architectures)(int* architectures);
        int (*create)(Program*, const char* text, const char* name, int header_count, const char* const* header_texts,
                      const char* const* header_names);
        int (*destroy)(Program*);
        int (*add_name)(Program, const char* expression);
        int (*get_symbol)(Program, const char* expression, const char** symbol);
        int (*compile)(Program, int option_count, const char* const* options);
        Output log, ptx, cubin;

        bool find_in(const os::Library& library);
    };

    /// Returns why `file` will not do, if it will not.
    std::optional<std::string> open(const os::Path& file, const NvrtcTarget& target);
    void get_past_signal_handlers() const;

    os::Path folder_;
    os::Library library_, builtins_;
    Functions api_{};
    int version_ = 0, architecture_ = 0;
    bool makes_cubin_ = false;
    std::vector<os::Path> headers_;
};

/// A cubin loads on any driver of its major version or a later one. PTX needs a driver that is as new as it is.
constexpr bool driver_can_load(int driver_version, int nvrtc_version, bool is_cubin) {
    return is_cubin ? nvrtc_version / 1000 <= driver_version / 1000 : nvrtc_version <= driver_version;
}

/// For a real GPU, whose driver limits the choice of NVRTC.
std::unique_ptr<Compiler> make_nvrtc_compiler_for(const NvrtcTarget& target);

}  // namespace heddle::compute
