#include <fmt/core.h>
#include <heddle/error.h>

#include <future>

#include "compute/compiler.h"
#include "compute/cpu/cpu_device.h"
#include "compute/cpu/guards/instrument.h"
#include "compute/cpu/precompiled_prelude.h"
#include "compute/source/analysis.h"
#include "compute/source/assembly.h"
#include "core/os/folders.h"
#include "core/os/machine.h"
#include "core/os/process.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

os::Path find_compiler() {
    const std::string chosen = os::environment("HEDDLE_CXX");
    for (const std::string& name :
         chosen.empty() ? std::vector<std::string>{"g++", "c++", "clang++"} : std::vector{chosen}) {
        if (auto path = os::find_program(name)) return *path;
    }
    throw Error(Blame::system, "build kernels for the CPU",
                chosen.empty() ? "there is no C++ compiler" : "HEDDLE_CXX names " + chosen + ", which is not a program",
                "Install g++, or set HEDDLE_CXX to a C++20 compiler.");
}

/// Compiles a kernel file for the CPU, by running the system's C++ compiler to make a shared object.
class HostCompiler final : public Compiler {
public:
    HostCompiler() : program_(find_compiler()) {
        flags_ = {"-std=c++20",          "-pipe",
                  "-fvisibility=hidden", "-fdiagnostics-color=never",
                  "-Werror=return-type", "-Wno-narrowing",
                  "-fno-math-errno",     "-fno-trapping-math",
                  "-ffp-contract=fast",  "-fno-strict-aliasing"};
        if (cpu_level() >= detail::cpu_avx2) flags_.insert(flags_.end(), {"-mavx2", "-mfma", "-mbmi", "-mbmi2"});
        if (cpu_level() >= detail::cpu_avx512)
            flags_.insert(flags_.end(), {"-mavx512f", "-mavx512vl", "-mavx512bw", "-mavx512dq"});
        is_gcc_ =
            !core::contains(os::run_program({program_.string(), "--version"}, std::atomic(false), 10).output, "clang");
        // A division by zero goes on, and with Clang a cast saturates, as on a GPU.
        flags_.emplace_back(is_gcc_ ? "-fno-isolate-erroneous-paths-dereference" : "-fno-strict-float-cast-overflow");
#ifdef __x86_64__
        // For GCC's casts, see heddle/detail/cpu_saturation.cuh.
        if (is_gcc_) flags_.insert(flags_.end(), {"-DHEDDLE_SATURATE", "-ffixed-xmm14", "-ffixed-xmm15", "-ffixed-k7"});
#endif
    }

    [[nodiscard]] source::Backend backend() const override {
        return {source::Target::cpu};
    }

    [[nodiscard]] std::string identity() const override {
        return fmt::format("{} {} {} {} {}", program_.string(), os::stamp_of(program_).changed_ns,
                           core::join(flags_, " "), os::environment("CPATH"), os::environment("CPLUS_INCLUDE_PATH"));
    }

    Compiled compile(const BuildJob& job, const source::Unit& unit, const os::Path& prelude,
                     const std::atomic<bool>& cancelled) override {
        const os::TemporaryFolder work(prelude.parent_path());
        for (const source::GeneratedFile& file : unit.files)
            os::write_file(work.path() / file.name, file.text, os::Durability::none);

        std::vector<std::string> words = flags_;
        words.insert(words.begin(), program_.string());
        words.insert(words.end(), {"-I" + prelude.string(), "-I" + (prelude / "heddle/stand_ins/cpu").string()});
        const Task task{job, unit, work.path(), cancelled};
        Compiled compiled =
            has_cpu_guards && job.mode != BuildMode::fast ? compile_guarded(words, task) : compile_plain(words, task);
        std::erase_if(compiled.headers,
                      [&](const os::Path& path) { return path.string().starts_with(prelude.parent_path().string()); });
        return compiled;
    }

private:
    struct Task {
        const BuildJob& job;
        const source::Unit& unit;
        const os::Path& work;
        const std::atomic<bool>& cancelled;

        void add_inputs(std::vector<std::string>& words) const {
            for (const os::Path& folder : job.request.include_folders) words.push_back("-I" + folder.string());
            words.push_back((work / unit.files[0].name).string());
        }
    };

    [[nodiscard]] Compiled compile_plain(std::vector<std::string> words, const Task& task) const {
        const auto& [job, unit, work, cancelled] = task;
        task.add_inputs(words);
        const bool is_debug = job.mode == BuildMode::debug;
        std::future<source::Analysis> analysis =
            std::async(std::launch::async, source::analyse, words, !is_debug, work, std::cref(cancelled));

        const os::Path output = work / "unit.so";
        // With -z defs, a function that is declared and never defined fails the build, not the load.
        words.emplace_back(is_debug ? "-O0" : job.mode == BuildMode::fast ? "-O3" : "-O2");
        words.insert(words.end(), {is_debug ? "-g" : "-g0", "-shared", "-fPIC", "-Wl,-z,defs", "-o", output.string()});
        // GCC then drops each kernel's own copy, which is never called, and so compiles it only once.
        if (is_gcc_ && !is_debug) words.emplace_back("-fwhole-program");
        const os::Finished finished = os::run_program(words, cancelled, 120);
        source::Analysis found = analysis.get();
        Compiled compiled{finished.succeeded && found.succeeded ? os::read_file(output) : "",
                          finished.succeeded && !found.succeeded ? found.log : finished.output,
                          std::move(found.assembly),
                          {},
                          std::move(found.files)};
        if (job.mode == BuildMode::fast || compiled.binary.empty()) return compiled;
        compiled.is_guarded = true;
        compiled.sites.emplace_back();
        for (const auto& kernel : source::complete_manifest(unit, compiled.assembly, source::Target::cpu).kernels)
            compiled.unguarded[kernel.symbol] = "any of it, since the CPU's guards need an x86-64 processor";
        return compiled;
    }

    os::Finished compile_to_assembly(std::vector<std::string> words, const Task& task) {
        const auto& [job, unit, work, cancelled] = task;
        const bool is_debug = job.mode == BuildMode::debug, is_quick = job.is_quick && !is_debug;
        for (std::string& flag : cpu_guards::compiler_flags(is_gcc_, is_debug)) words.push_back(std::move(flag));
        words.emplace_back(is_debug ? "-O0" : is_quick ? "-O1" : "-O2");
        // These passes take a tenth of a quick build's time, and do little for its code.
        if (is_quick && is_gcc_) {
            words.insert(words.end(), {"-fno-tree-pta", "-fno-ipa-modref", "-fno-tree-dominator-opts", "-fno-dse",
                                       "-fno-forward-propagate", "-fno-cprop-registers", "-fno-shrink-wrap"});
        }
        const auto recipe = PrecompiledPrelude::recipe_for(words, unit.files[0].text, identity(), work.parent_path());
        task.add_inputs(words);
        if (is_gcc_ && !is_debug) words.emplace_back("-fwhole-program");
        words.insert(words.end(), {"-S", "-MD", "-MT", "rule", "-MF", (work / "unit.d").string(), "-o",
                                   (work / "plain.s").string()});

        if (std::vector<std::string> quicker = PrecompiledPrelude::flags(recipe, is_gcc_);
            is_quick && !quicker.empty()) {
            quicker.insert(quicker.begin(), words.begin(), words.end());
            os::Finished finished = os::run_program(quicker, cancelled, 120);
            if (finished.succeeded || !PrecompiledPrelude::was_at_fault(recipe, finished.output)) return finished;
        }
        if (is_quick) precompiled_.make_later(recipe);
        return os::run_program(words, cancelled, 120);
    }

    /// One compilation serves the analysis too. The guards are added before it is assembled and linked.
    Compiled compile_guarded(const std::vector<std::string>& words, const Task& task) {
        const auto& [job, unit, work, cancelled] = task;
        const os::Finished finished = compile_to_assembly(words, task);
        Compiled compiled{
            "", finished.output, "", {}, source::read_dependencies(os::try_read_file(work / "unit.d").value_or(""))};
        if (!finished.succeeded) return compiled;

        cpu_guards::Instrumented result =
            cpu_guards::instrument(os::read_file(work / "plain.s"), unit.sources, job.mode == BuildMode::debug,
                                   cpu_level() >= detail::cpu_avx2);
        const os::Path guarded = work / "guarded.s", output = work / "unit.so";
        os::write_file(guarded, result.assembly, os::Durability::none);
        std::vector<std::string> link{
            program_.string(), guarded.string(), "-shared", "-nostartfiles", "-Wl,-z,defs", "-o", output.string()};
        // Reading the C++ library takes half of the linker's time.
        if (!result.needs_cpp_library) link.insert(link.end(), {"-nostdlib", "-lm", "-lc"});
        const os::Finished linked = os::run_program(link, cancelled, 120);
        compiled.log += linked.output;
        if (linked.succeeded) compiled.binary = os::read_file(output);
        compiled.assembly = std::move(result.original);
        compiled.is_guarded = true;
        compiled.sites = std::move(result.sites);
        compiled.unguarded = std::move(result.unguarded);
        return compiled;
    }

    os::Path program_;
    std::vector<std::string> flags_;
    bool is_gcc_ = true;
    PrecompiledPrelude precompiled_;
};

}  // namespace

std::unique_ptr<Compiler> make_host_compiler() {
    return std::make_unique<HostCompiler>();
}

}  // namespace heddle::compute
