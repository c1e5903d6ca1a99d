// Compiles a kernel file with NVRTC: a unit in, a cubin or PTX out. A checked build gets its guards on the way, as PTX.
#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/span.h>

#include <algorithm>
#include <future>
#include <optional>

#include "compute/nvrtc/jit_link.h"
#include "compute/nvrtc/nvrtc.h"
#include "compute/ptx/guard.h"
#include "compute/ptx/guard_registers.h"
#include "compute/ptx/reader.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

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

/// NVRTC may have been installed without some of the toolkit's headers. This adds the remedy to the error for one.
void explain_missing_header(std::string& log) {
    for (const char* start : {"cuda", "cooperative_groups", "curand", "cub/", "cuComplex", "mma.h", "nv/", "crt/"}) {
        const std::size_t at = log.find(std::string("open source file \"") + start);
        if (at == std::string::npos) continue;
        log.insert(std::min(log.find('\n', at), log.size()),
                   " (this needs the CUDA toolkit's headers, of NVRTC's major version: \"Getting NVRTC\" in "
                   "docs/troubleshooting.md names the packages)");
        return;
    }
}

/// Without `.loc` directives, the assembler writes no line tables.
std::string without_lines(std::string_view ptx) {
    std::string text;
    for (const std::string_view line : core::split(ptx, '\n')) {
        if (!line.starts_with("\t.loc\t")) text.append(line) += '\n';
    }
    return text;
}

class NvrtcCompiler final : public Compiler {
public:
    explicit NvrtcCompiler(const NvrtcTarget& target) : nvrtc_(target) {}

    [[nodiscard]] source::Backend backend() const override { return {source::Target::nvrtc, nvrtc_.architecture()}; }
    [[nodiscard]] std::string identity() const override {
        std::string text = fmt::format("nvrtc {} {}_{}", nvrtc_.version(), nvrtc_.makes_cubin() ? "sm" : "compute",
                                       nvrtc_.architecture());
        for (const os::Path& folder : nvrtc_.headers()) text += ' ' + folder.string();
        return text;
    }

    Compiled compile(const BuildJob& job, const source::Unit& unit, const os::Path& prelude,
                     const std::atomic<bool>& /*cancelled*/) override {
        std::vector<os::Path> folders{prelude, prelude / "heddle/stand_ins/nvrtc"};
        folders.insert(folders.end(), job.request.include_folders.begin(), job.request.include_folders.end());
        folders.insert(folders.end(), nvrtc_.headers().begin(), nvrtc_.headers().end());

        if (job.wants_ptx()) return compile_for_simulator(job, unit, folders);
        std::vector<std::string> options{"-std=c++20", "-default-device",
                                         job.mode == BuildMode::debug ? "-G" : "-lineinfo"};
        if (is_quick(job) && is_recent()) options.emplace_back("-Ofc=mid");
        if (is_full(job)) options.emplace_back("--ptxas-options=-v");
        for (const os::Path& folder : folders) options.push_back("-I" + folder.string());
        auto headers = std::async(std::launch::async, [&] { return find_headers(unit, folders); });
        const bool wants_cubin = nvrtc_.makes_cubin() && (job.mode == BuildMode::fast || is_full(job));
        Compiled compiled = nvrtc_.compile(unit.files, options, wants_cubin, unit.addresses);
        // NVRTC 12.4 cannot describe a kernel whose head comes from a macro, so such a file gets only line numbers.
        if (job.mode == BuildMode::debug && core::contains(compiled.log, "Broken module found")) {
            std::ranges::replace(options, std::string("-G"), std::string("-lineinfo"));
            compiled = nvrtc_.compile(unit.files, options, wants_cubin, unit.addresses);
        }
        explain_missing_header(compiled.log);
        compiled.headers = headers.get();
        if (job.mode != BuildMode::fast && !compiled.binary.empty())
            guard(compiled, job, unit, prelude,
                  is_full(job) ? count_plain_registers(compiled, unit, options) : ptx::RegisterCounts());
        if (is_full(job)) compiled.log = ptx::without_statistics(compiled.log);
        return compiled;
    }

private:
    [[nodiscard]] bool is_recent() const { return nvrtc_.version() >= 12090; }

    static bool is_quick(const BuildJob& job) { return job.mode == BuildMode::checked && job.is_quick; }
    static bool is_full(const BuildJob& job) { return job.mode == BuildMode::checked && !job.is_quick; }

    Compiled compile_for_simulator(const BuildJob& job, const source::Unit& unit,
                                   const std::vector<os::Path>& folders) {
        std::vector<std::string> options{"-std=c++20", "-default-device", "-lineinfo", "--ptxas-options=-v"};
        for (const os::Path& folder : folders) options.push_back("-I" + folder.string());
        Compiled compiled =
            nvrtc_.compile(unit.files, options, nvrtc_.makes_cubin() && job.product == BuildJob::Product::assembled_ptx,
                           unit.addresses);
        explain_missing_header(compiled.log);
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
        return ptx::count_registers(nvrtc_.compile(files, options, true, unit.addresses).log);
    }

    /// NVRTC has the assembler in it, but takes only C++. So the PTX goes in as inline assembly that closes one empty
    /// kernel and opens another. That needs no second library and no GPU, and is the same assembler as for `fast`.
    Compiled assemble(std::string_view text, const BuildJob& job) {
        if (!nvrtc_.makes_cubin()) return {std::string(text), {}};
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
        return nvrtc_.compile({{"guarded.cu", "extern \"C\" __global__ void heddle_first() { asm volatile(" +
                                                  core::quote(code) + "); }"}},
                              options, true);
    }

    /// Saves the time that NVRTC takes to pass the PTX through as C++. After a failure, NVRTC says what is wrong.
    Compiled assemble_quickly(std::string_view text, const BuildJob& job) {
        if (!nvrtc_.makes_cubin() || !is_recent()) return assemble(text, job);
        if (!jit_link_) jit_link_.emplace(nvrtc_.folder(), nvrtc_.version());
        const std::string bare = without_lines(text), architecture = fmt::format("-arch=sm_{}", nvrtc_.architecture());
        std::string cubin = jit_link_->assemble(
            bare, {architecture.c_str(), "-no-cache", "-Xptxas=-Ofc=max", "-Xptxas=--split-compile=8"});
        return cubin.empty() ? assemble(bare, job) : Compiled{std::move(cubin), {}};
    }

    const ptx::Program& runtime(const os::Path& prelude) {
        if (!runtime_) {
            const Compiled built = nvrtc_.compile(
                {{"runtime.cu", "#include <heddle/detail/guard_runtime.cuh>"}},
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
            built = is_quick(job) ? assemble_quickly(guarded.text, job) : assemble(guarded.text, job);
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

    Nvrtc nvrtc_;
    std::optional<JitLink> jit_link_;
    std::string runtime_text_;
    std::optional<ptx::Program> runtime_;
};

}  // namespace

std::unique_ptr<Compiler> make_nvrtc_compiler(int compute_capability) {
    return make_nvrtc_compiler_for({compute_capability});
}

std::unique_ptr<Compiler> make_nvrtc_compiler_for(const NvrtcTarget& target) {
    return std::make_unique<NvrtcCompiler>(target);
}

}  // namespace heddle::compute
