#include "compute/nvrtc/nvrtc.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "compute/cuda_advice.h"
#include "compute/nvrtc/toolkit.h"
#include "core/handle.h"
#include "core/os/kept_signal.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

constexpr const char* ways_to_get_it =
    "NVRTC is CUDA's run-time compiler, and needs no GPU. Get it with `pip install nvidia-cuda-nvrtc` in an active "
    "virtual environment, `conda install -c conda-forge cuda-nvrtc`, or `sudo apt install libnvrtc12` (Debian 13 "
    "non-free, Ubuntu multiverse), or set CUDA_HOME to a toolkit.";

[[noreturn]] void give_up(const std::string& cause, const std::string& remedy) {
    throw Error(Blame::system, "compile CUDA", cause, remedy);
}

}  // namespace

bool Nvrtc::Functions::find_in(const os::Library& library) {
    const auto find_output = [&](const std::string& name, Output& output) {
        return library.find((name + "Size").c_str(), output.size) && library.find(name.c_str(), output.get);
    };
    return library.find("nvrtcVersion", version) && library.find("nvrtcGetErrorString", describe) &&
           library.find("nvrtcGetNumSupportedArchs", count_architectures) &&
           library.find("nvrtcGetSupportedArchs", get_architectures) && library.find("nvrtcCreateProgram", create) &&
           library.find("nvrtcDestroyProgram", destroy) && library.find("nvrtcAddNameExpression", add_name) &&
           library.find("nvrtcGetLoweredName", get_symbol) && library.find("nvrtcCompileProgram", compile) &&
           find_output("nvrtcGetProgramLog", log) && find_output("nvrtcGetPTX", ptx) &&
           find_output("nvrtcGetCUBIN", cubin);
}

Nvrtc::Nvrtc(const NvrtcTarget& target) {
    const os::Path named = os::environment("HEDDLE_NVRTC");
    if (named == "none") give_up("NVRTC was not found, since HEDDLE_NVRTC is none", ways_to_get_it);

    std::vector<os::Path> roots = toolkit_roots();
    if (!named.empty()) {
        if (const std::optional<std::string> problem = open(named, target))
            give_up("HEDDLE_NVRTC will not do: " + *problem, "Set it to a libnvrtc.so.12 or .13, or unset it.");
        std::error_code ignored;
        if (const os::Path file = std::filesystem::canonical(named, ignored); !file.empty())
            roots.insert(roots.begin(), file.parent_path().parent_path());
        headers_ = toolkit_headers(roots, version_);
        return;
    }

    std::string problems;
    for (const os::Path& file : toolkit_libraries(roots, {"libnvrtc.so.13", "libnvrtc.so.12"})) {
        const std::optional<std::string> problem = open(file, target);
        if (!problem) {
            headers_ = toolkit_headers(roots, version_);
            return;
        }
        if (problems.empty() && (library_ || file.has_parent_path())) problems = ", but for one where " + *problem;
    }
    give_up("NVRTC was not found" + problems, ways_to_get_it);
}

std::optional<std::string> Nvrtc::open(const os::Path& file, const NvrtcTarget& target) {
    library_ = os::Library(file, os::Library::Unload::never);
    if (!library_) return library_.error();
    int major = 0, minor = 0, count = 0;
    if (!api_.find_in(library_) || api_.version(&major, &minor) != 0 || major < 12)
        return file.string() + " is not NVRTC 12 or later";
    version_ = 1000 * major + 10 * minor;

    api_.count_architectures(&count);
    std::vector<int> known(static_cast<std::size_t>(count));
    api_.get_architectures(known.data());
    architecture_ = NvrtcTarget().compute_capability;
    for (const int each : known) {
        if (each <= target.compute_capability) architecture_ = std::max(architecture_, each);
    }
    makes_cubin_ = architecture_ == target.compute_capability;
    if (target.driver_version && !driver_can_load(*target.driver_version, version_, makes_cubin_)) {
        return fmt::format("{} is version {}, and the driver needs {} or older", file.string(),
                           cuda_version_text(version_), cuda_version_text(*target.driver_version));
    }

    folder_ = file.parent_path();
    // NVRTC opens this by name, which fails outside the loader's path unless it is already in the process.
    builtins_ =
        os::Library(folder_ / ("libnvrtc-builtins.so." + cuda_version_text(version_)), os::Library::Unload::never);
    get_past_signal_handlers();
    return std::nullopt;
}

// Throughout a process's first compilation, NVRTC takes over SIGINT and SIGTERM, and answers them with exit(4). That
// would lose a run's outputs to Ctrl+C. So the first is one that a bad option ends within about two milliseconds.
void Nvrtc::get_past_signal_handlers() const {
    const os::KeptSignal interrupt(SIGINT), terminate(SIGTERM);
    std::ignore = compile({{"empty.cu", ""}}, {"-D="}, false, {});
}

Compiled Nvrtc::compile(const std::vector<source::GeneratedFile>& files, std::vector<std::string> options,
                        bool wants_cubin, const std::vector<std::string>& addresses) const {
    options.push_back(fmt::format("-arch={}_{}", wants_cubin ? "sm" : "compute", architecture_));
    if (version_ >= 12090) options.emplace_back("--no-cache");  // Heddle has its own.
    std::vector<const char*> names, texts, words(options.size());
    std::ranges::transform(options, words.begin(), [](const std::string& option) { return option.c_str(); });
    for (const source::GeneratedFile& file : files) {
        names.push_back(file.name.c_str());
        texts.push_back(file.text.c_str());
    }
    Functions::Program program = nullptr;
    int result = api_.create(&program, texts[0], names[0], static_cast<int>(files.size()) - 1, texts.data() + 1,
                             names.data() + 1);
    const core::Handle<const Functions, Functions::Program> owner(
        api_, program, [](const Functions& api, Functions::Program each) { api.destroy(&each); });
    for (const std::string& address : addresses) api_.add_name(program, address.c_str());
    if (result == 0) result = api_.compile(program, static_cast<int>(words.size()), words.data());

    const auto fetch = [&](const Functions::Output& output) {
        std::size_t size_bytes = 0;
        output.size(program, &size_bytes);
        std::string bytes(size_bytes, '\0');
        if (size_bytes > 0) output.get(program, bytes.data());
        return bytes;
    };
    Compiled compiled;
    compiled.log = fetch(api_.log);
    std::erase(compiled.log, '\0');
    if (result != 0) {
        compiled.log.append("\n").append(api_.describe(result));
        return compiled;
    }
    for (const std::string& address : addresses) {
        const char* symbol = "";
        api_.get_symbol(program, address.c_str(), &symbol);
        compiled.symbols.emplace_back(symbol);
    }
    compiled.assembly = fetch(api_.ptx);
    std::erase(compiled.assembly, '\0');
    compiled.binary = wants_cubin ? fetch(api_.cubin) : compiled.assembly;
    return compiled;
}

}  // namespace heddle::compute
