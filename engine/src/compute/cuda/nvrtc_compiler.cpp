#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/span.h>
#include <nvrtc.h>

#include <algorithm>
#include <optional>

#include "compute/cuda/cuda_device.h"
#include "compute/ptx/guard.h"
#include "compute/ptx/guard_registers.h"
#include "compute/ptx/reader.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

// clang-format off
#define HEDDLE_NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcAddNameExpression) X(nvrtcGetLoweredName) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

struct Nvrtc {
    Nvrtc() {
        const std::string name = fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000);
        const os::Path folder = open_toolkit_library(name, library);
        bool complete = true;
        HEDDLE_NVRTC_FUNCTIONS(HEDDLE_FIND)
        if (!complete) {
            throw Error(Blame::system, "build kernels for the GPU", "NVRTC (" + name + ") was not found",
                        "Install the CUDA toolkit, or set CUDA_HOME to it.");
        }
        // NVRTC opens this by name, which fails outside the loader's path unless it is already in the process.
        nvrtcVersion(&major, &minor);
        builtins =
            os::Library(folder / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor), os::Library::Unload::never);
    }

    os::Library library, builtins;
    int major = 0, minor = 0;
    HEDDLE_NVRTC_FUNCTIONS(HEDDLE_DECLARE)
};

/// The folder of the toolkit's headers, or an empty path.
os::Path toolkit_headers() {
    std::vector<os::Path> folders{HEDDLE_CUDA_INCLUDE};
    for (const os::Path& root : toolkit_roots()) folders.push_back(root / "include");
    const auto found = std::find_if(folders.begin(), folders.end(),
                                    [](const os::Path& folder) { return std::filesystem::exists(folder / "cuda.h"); });
    return found != folders.end() ? *found : os::Path();
}

/// NVRTC does not list the headers that it read, so this follows every `#include` that it might have. The first folder
/// is the prelude.
std::vector<os::Path> find_headers(const source::Unit& unit, const std::vector<os::Path>& folders) {
    const auto includes_in = [](std::string_view text) {
        std::string lines;
        for (const std::string_view line : core::split(text, '\n')) {
            if (core::contains(line, "include") && core::trim(line).starts_with('#')) lines.append(line) += '\n';
        }
        return lines;
    };
    std::string parts;
    for (const source::GeneratedFile& file : unit.files) parts += includes_in(file.text);
    const os::Path start = folders[0] / unit.files[0].name;
    const source::FileTable table(start, folders, [&](const os::Path& path) -> std::optional<std::string> {
        const std::optional<std::string> text = path == start ? parts : os::try_read_file(path);
        return text ? std::optional(includes_in(*text)) : std::nullopt;
    });
    std::vector<os::Path> headers = table.sources().paths();
    std::erase_if(headers, [&](const os::Path& path) { return path.string().starts_with(folders[0].string()); });
    return headers;
}

/// Compiles a kernel file for the GPU at run time, to a cubin or to PTX.
class NvrtcCompiler final : public Compiler {
public:
    explicit NvrtcCompiler(int compute_capability) {
        int count = 0;
        api_.nvrtcGetNumSupportedArchs(&count);
        std::vector<int> known(static_cast<std::size_t>(count));
        api_.nvrtcGetSupportedArchs(known.data());
        // A GPU newer than this NVRTC gets PTX, which its driver compiles.
        for (const int each : known) number_ = each <= compute_capability ? std::max(number_, each) : number_;
        makes_cubin_ = number_ == compute_capability;
        architecture_ = fmt::format("-arch={}_{}", makes_cubin_ ? "sm" : "compute", number_);
    }

    [[nodiscard]] source::Backend backend() const override { return {source::Target::nvrtc, number_}; }
    [[nodiscard]] std::string identity() const override {
        return fmt::format("nvrtc {}.{} {} {}", api_.major, api_.minor, architecture_, toolkit_headers().string());
    }

    Compiled compile(const BuildJob& job, const source::Unit& unit, const os::Path& prelude,
                     const std::atomic<bool>& /*cancelled*/) override {
        std::vector<os::Path> folders{prelude, prelude / "heddle/stand_ins/nvrtc"};
        folders.insert(folders.end(), job.request.include_folders.begin(), job.request.include_folders.end());
        // For cuRAND, CUB and the like.
        if (const os::Path toolkit = toolkit_headers(); !toolkit.empty())
            folders.insert(folders.end(), {toolkit, toolkit / "cccl"});

        if (job.wants_ptx()) return compile_for_simulator(job, unit, folders);
        std::vector<std::string> options{"-std=c++20", "-default-device",
                                         job.mode == BuildMode::debug ? "-G" : "-lineinfo"};
        if (job.is_quick && job.mode == BuildMode::checked && is_recent()) options.emplace_back("-Ofc=mid");
        if (is_full(job)) options.emplace_back("--ptxas-options=-v");
        for (const os::Path& folder : folders) options.push_back("-I" + folder.string());
        Compiled compiled =
            run(unit.files, options, makes_cubin_ && (job.mode == BuildMode::fast || is_full(job)), unit.addresses);
        compiled.headers = find_headers(unit, folders);
        if (job.mode != BuildMode::fast && !compiled.binary.empty())
            guard(compiled, job, unit, prelude,
                  is_full(job) ? count_plain_registers(compiled, unit, options) : ptx::RegisterCounts());
        if (is_full(job)) compiled.log = ptx::without_statistics(compiled.log);
        return compiled;
    }

private:
    [[nodiscard]] bool is_recent() const { return api_.major * 100 + api_.minor >= 1209; }

    static bool is_full(const BuildJob& job) { return job.mode == BuildMode::checked && !job.is_quick; }

    Compiled compile_for_simulator(const BuildJob& job, const source::Unit& unit,
                                   const std::vector<os::Path>& folders) {
        std::vector<std::string> options{"-std=c++20", "-default-device", "-lineinfo", "--ptxas-options=-v"};
        for (const os::Path& folder : folders) options.push_back("-I" + folder.string());
        Compiled compiled =
            run(unit.files, options, makes_cubin_ && job.product == BuildJob::Product::assembled_ptx, unit.addresses);
        compiled.binary = compiled.assembly;
        compiled.headers = find_headers(unit, folders);
        compiled.registers = ptx::count_registers(compiled.log);
        compiled.log = ptx::without_statistics(compiled.log);
        return compiled;
    }

    /// Span's checks take registers too. Where that could cost a kernel a size of block, this compiles it without them.
    ptx::RegisterCounts count_plain_registers(const Compiled& checked, const source::Unit& unit,
                                              const std::vector<std::string>& options) {
        constexpr std::string_view definition = "#define HEDDLE_CHECKED ";
        ptx::RegisterCounts counts = ptx::count_registers(checked.log);
        std::vector<source::GeneratedFile> files = unit.files;
        const std::size_t at = files[0].text.find(definition);
        if (at == std::string::npos || !core::contains(checked.assembly, std::to_string(detail::outside_span)) ||
            std::ranges::all_of(counts, [](const auto& each) { return each.second <= ptx::registers_for_any_block; }))
            return counts;
        files[0].text.insert(at, "// ");
        return ptx::count_registers(run(files, options, true, unit.addresses).log);
    }

    /// The binary is a cubin, or else the PTX. The first file is the one to compile.
    Compiled run(const std::vector<source::GeneratedFile>& files, std::vector<std::string> words, bool wants_cubin,
                 const std::vector<std::string>& addresses = {}) {
        words.push_back(fmt::format("-arch={}_{}", wants_cubin ? "sm" : "compute", number_));
        if (is_recent()) words.emplace_back("--no-cache");  // Heddle has its own.
        std::vector<const char*> names, texts, options(words.size());
        std::ranges::transform(words, options.begin(), [](const std::string& word) { return word.c_str(); });
        for (const source::GeneratedFile& file : files) {
            names.push_back(file.name.c_str());
            texts.push_back(file.text.c_str());
        }
        nvrtcProgram made = nullptr;
        nvrtcResult result = api_.nvrtcCreateProgram(&made, texts[0], names[0], static_cast<int>(files.size()) - 1,
                                                     texts.data() + 1, names.data() + 1);
        const core::Handle<Nvrtc, nvrtcProgram> program(
            api_, made, [](Nvrtc& api, nvrtcProgram p) { api.nvrtcDestroyProgram(&p); });
        for (const std::string& address : addresses) api_.nvrtcAddNameExpression(made, address.c_str());
        if (result == NVRTC_SUCCESS)
            result = api_.nvrtcCompileProgram(made, static_cast<int>(options.size()), options.data());

        Compiled compiled;
        compiled.log = fetch(made, api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
        std::erase(compiled.log, '\0');
        if (result != NVRTC_SUCCESS) {
            compiled.log.append("\n").append(api_.nvrtcGetErrorString(result));
            return compiled;
        }
        for (const std::string& address : addresses) {
            const char* symbol = "";
            api_.nvrtcGetLoweredName(made, address.c_str(), &symbol);
            compiled.symbols.emplace_back(symbol);
        }
        compiled.assembly = fetch(made, api_.nvrtcGetPTXSize, api_.nvrtcGetPTX);
        std::erase(compiled.assembly, '\0');
        compiled.binary = wants_cubin ? fetch(made, api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN) : compiled.assembly;
        return compiled;
    }

    /// NVRTC has the assembler in it, but takes only C++. So the PTX goes in as inline assembly that closes one empty
    /// kernel and opens another. That needs no second library and no GPU, and is the same assembler as for `fast`.
    Compiled assemble(std::string_view text, const BuildJob& job) {
        if (!makes_cubin_) return {std::string(text), {}};
        std::vector<std::string> options;
        if (job.mode == BuildMode::debug)
            options.emplace_back("--ptxas-options=-g");
        else
            options.emplace_back(!job.is_quick ? "--ptxas-options=-lineinfo"
                                 : is_recent() ? "--ptxas-options=-Ofc=max"
                                               : "--ptxas-options=-O0");
        if (is_recent()) options.insert(options.end(), {"--minimal", "--ptxas-options=--split-compile=8"});
        constexpr std::string_view header_end = ".address_size 64";
        const std::string code =
            fmt::format("ret; }}\n{}\n.entry heddle_last() {{", text.substr(text.find(header_end) + header_end.size()));
        return run({{"guarded.cu",
                     "extern \"C\" __global__ void heddle_first() { asm volatile(" + core::quote(code) + "); }"}},
                   options, true);
    }

    const ptx::Program& runtime(const os::Path& prelude) {
        if (!runtime_) {
            const Compiled built =
                run({{"runtime.cu", "#include <heddle/detail/guard_runtime.cuh>"}},
                    {"-std=c++20", "-default-device", "-rdc=true", "-DHEDDLE_KERNEL_BUILD", "-I" + prelude.string()},
                    false);
            if (built.binary.empty()) throw Error(Blame::system, "compile the guards", built.log);
            runtime_text_ = built.assembly;
            runtime_ = ptx::read(runtime_text_);
        }
        return *runtime_;
    }

    /// `registers` has what each kernel takes without guards, if that is known.
    void guard(Compiled& compiled, const BuildJob& job, const source::Unit& unit, const os::Path& prelude,
               const ptx::RegisterCounts& registers) {
        Compiled built;
        try {
            ptx::Guarded guarded = ptx::add_guards(ptx::read(compiled.assembly), runtime(prelude),
                                                   {unit.manifest.files, is_full(job), registers});
            built = assemble(guarded.text, job);
            if (built.binary.empty()) throw Error(Blame::system, "assemble the guards", built.log);
            built.log.clear();  // It can only warn of a stack of unknown size, which the guards test.
            compiled.is_guarded = true;
            compiled.sites = std::move(guarded.sites);
            compiled.guard_needs = std::move(guarded.needs);
            compiled.unguarded = std::move(guarded.unguarded);
        } catch (const std::exception& error) {
            // The usual cause is a mistake in inline PTX, and then this fails too, with the assembler's own words.
            built = assemble(compiled.assembly, job);
            for (const std::string& symbol : compiled.symbols)
                compiled.unguarded[symbol] = fmt::format("all of it ({})", core::split(error.what(), '\n').at(0));
        }
        compiled.binary = std::move(built.binary);
        if (registers.empty() || compiled.binary.empty()) compiled.log += built.log;
    }

    static std::string fetch(nvrtcProgram program, nvrtcResult (*measure)(nvrtcProgram, std::size_t*),
                             nvrtcResult (*get)(nvrtcProgram, char*)) {
        std::size_t size = 0;
        measure(program, &size);
        std::string bytes(size, '\0');
        if (size > 0) get(program, bytes.data());
        return bytes;
    }

    Nvrtc api_;
    std::string architecture_;
    int number_ = 75;
    bool makes_cubin_ = true;
    std::string runtime_text_;
    std::optional<ptx::Program> runtime_;
};

}  // namespace

std::unique_ptr<Compiler> make_nvrtc_compiler(int compute_capability) {
    return std::make_unique<NvrtcCompiler>(compute_capability);
}

}  // namespace heddle::compute
