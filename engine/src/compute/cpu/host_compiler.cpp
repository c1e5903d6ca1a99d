#include <fmt/core.h>
#include <heddle/error.h>

#include "compute/compiler.h"
#include "compute/cpu/cpu_module.h"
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

class HostCompiler final : public Compiler {
public:
    HostCompiler() : program_(find_compiler()) {
        // With -z defs, a function that is declared and never defined fails the build, not the load.
        flags_ = {"-std=c++20",
                  "-shared",
                  "-fPIC",
                  "-pipe",
                  "-fvisibility=hidden",
                  "-Wl,-z,defs",
                  "-fdiagnostics-color=never",
                  "-Werror=return-type",
                  "-Wno-narrowing",
                  "-fno-math-errno",
                  "-fno-trapping-math",
                  "-ffp-contract=fast",
                  "-fno-strict-aliasing"};
        if (cpu_level() >= detail::cpu_avx2) flags_.insert(flags_.end(), {"-mavx2", "-mfma", "-mbmi", "-mbmi2"});
        if (cpu_level() >= detail::cpu_avx512)
            flags_.insert(flags_.end(), {"-mavx512f", "-mavx512vl", "-mavx512bw", "-mavx512dq"});
    }

    [[nodiscard]] source::Target target() const override { return source::Target::cpu; }

    [[nodiscard]] std::string identity() const override {
        return fmt::format("{} {} {}", program_.string(), os::stamp_of(program_).changed_ns, core::join(flags_, " "));
    }

    Compiled compile(const BuildJob& job, const std::vector<source::GeneratedFile>& files, const os::Path& prelude,
                     const std::atomic<bool>& cancelled) override {
        const os::TemporaryFolder work(prelude.parent_path());
        for (const source::GeneratedFile& file : files)
            os::write_file(work.path() / file.name, file.text, os::Durability::none);

        std::vector<std::string> words = flags_;
        words.insert(words.begin(), program_.string());
        if (job.mode == BuildMode::debug)
            words.insert(words.end(), {"-O0", "-g"});
        else
            words.emplace_back(job.mode == BuildMode::fast ? "-O3" : "-O2");
        words.push_back("-I" + prelude.string());
        for (const os::Path& folder : job.include_folders) words.push_back("-I" + folder.string());
        const os::Path output = work.path() / "unit.so";
        words.insert(words.end(), {(work.path() / files[0].name).string(), "-o", output.string()});

        const os::Finished finished = os::run_program(words, cancelled, 120);
        return {finished.succeeded ? os::read_file(output) : "", finished.output, {}};
    }

private:
    os::Path program_;
    std::vector<std::string> flags_;
};

}  // namespace

std::unique_ptr<Compiler> make_host_compiler() {
    return std::make_unique<HostCompiler>();
}

}  // namespace heddle::compute
