// The build step that turns kernel files, shaders and assets into C++. See cmake/HeddleKernels.cmake.
//
//   heddle-embed resources ROOT OUTPUT.cpp [NAME=]PATH...
//   heddle-embed kernels FILE.cu FOLDER PRELUDE CXX_COMMAND [-IDIR] [-DNAME=VALUE]... [-- NVCC ARCHITECTURES FLAG...]
//
// The second writes FOLDER/cpu/unit.cpp, which is the CPU's build and holds the GPUs'. CXX_COMMAND is a file that has,
// a word on each line, the compiler and the flags that unit.cpp will get. ARCHITECTURES is a list such as 75,90.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "compute/source/analysis.h"
#include "compute/source/assembly.h"
#include "core/os/process.h"
#include "core/text.h"

namespace {

using namespace heddle;
using Words = std::vector<std::string>;

std::string view_of(std::string_view bytes) {
    return fmt::format("std::string_view({}, {})", core::quote(bytes), bytes.size());
}

std::string array_of(std::string_view type, std::string_view name, const Words& values) {
    return fmt::format("constexpr std::array<{}, {}> {}{{{{\n{}\n}}}};\n", type, values.size(), name,
                       core::join(values, ",\n"));
}

std::string file_entry(const std::string& path, std::string_view bytes) {
    return fmt::format("{{{}, {}}}", view_of(path), view_of(bytes));
}

std::string escape_for_make(const os::Path& path) {
    std::string text;
    for (const char c : path.string()) text.append(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "") += c;
    return text;
}

source::Prelude read_prelude(const os::Path& folder) {
    std::vector<source::SourceFile> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "heddle")) {
        if (!entry.is_regular_file()) continue;
        // An installed Heddle has the host's headers in the same folder.
        std::string text = os::read_file(entry.path());
        if (!core::contains(text, "heddle/export.h"))
            files.push_back({entry.path().lexically_relative(folder), std::move(text)});
    }
    return source::Prelude(files);
}

/// Drops the variables that only held the kernels' addresses. See heddle/detail/exports.cuh.
std::string without_addresses(std::string_view ptx) {
    std::string kept;
    for (const std::string_view line : core::split(ptx, '\n')) {
        if (!core::contains(line, " heddle_address_")) kept.append(line) += '\n';
    }
    return kept;
}

/// Builds one kernel file for each GPU and reads it for the CPU.
class Embedder {
public:
    Embedder(source::Request request, os::Path folder, const os::Path& prelude)
        : request_(std::move(request)), folder_(std::move(folder)), prelude_(read_prelude(prelude)) {}

    /// Each architecture is a build of its own, since `#if __CUDA_ARCH__` may give it other kernels.
    void add_gpu(const Words& nvcc, const std::string& architecture, bool has_ptx) {
        const os::Path folder = folder_ / ("sm_" + architecture);
        const auto run_nvcc = [&](const Words& words) {
            Words command = nvcc;
            command.insert(command.end(), words.begin(), words.end());
            const os::Finished finished = os::run_program(command, never_, 3600);
            return source::Attempt{finished.succeeded, finished.output};
        };
        const os::Path ptx = folder / "unit.ptx", rule = folder / "unit.d", fatbin = folder / "unit.fatbin";
        const source::Unit unit = build({source::Target::nvcc, std::stoi(architecture)}, folder, [&] {
            return run_nvcc(
                {"-ptx", "-arch=compute_" + architecture, folder / "unit.cu", "-o", ptx, "-MD", "-MF", rule});
        });
        note_dependencies(source::read_dependencies(os::read_file(rule)));
        const std::string text = os::read_file(ptx);
        const source::Manifest manifest = source::complete_manifest(unit, text, source::Target::nvcc);

        os::write_file(ptx, without_addresses(text), os::Durability::none);
        require(run_nvcc({"-fatbin", ptx, "-o", fatbin,
                          fmt::format("-gencode=arch=compute_{0},code=[sm_{0}{1}]", architecture,
                                      has_ptx ? ",compute_" + architecture : "")}));
        const std::string name = fmt::format("fatbin_{}", gpu_builds_.size());
        fatbins_ += fmt::format("alignas(16) constexpr char {}[] = {};\n", name, core::quote(os::read_file(fatbin)));
        gpu_builds_.push_back(fmt::format("{{{0}, {{{1}, sizeof({1}) - 1}}, {2}}}", std::stoi(architecture), name,
                                          view_of(manifest.encode())));
        std::filesystem::remove_all(folder);
    }

    void finish(const Words& compiler) {
        const os::Path folder = folder_ / "cpu";
        Words command = compiler;
        command.push_back((folder / "unit.cpp").string());
        source::Analysis analysis;
        const source::Unit unit = build({source::Target::cpu}, folder, [&] {
            analysis = source::analyse(command, true, folder, never_);
            return source::Attempt(analysis);
        });
        note_dependencies(analysis.files);
        os::write_file(folder / "unit.cpp", unit.files[0].text + registration(source::complete_manifest(
                                                                     unit, analysis.assembly, source::Target::cpu)));
        std::string rule = escape_for_make(folder / "unit.cpp") + ":";
        for (const os::Path& path : dependencies_) rule += " " + escape_for_make(path);
        os::write_file(folder / "unit.d", rule + '\n');
    }

private:
    void require(const source::Attempt& attempt) const {
        std::fputs(attempt.log.c_str(), stderr);
        if (!attempt.succeeded) throw std::runtime_error(request_.path.string() + " did not build");
    }

    source::Unit build(source::Backend backend, const os::Path& folder,
                       const std::function<source::Attempt()>& compile) {
        std::filesystem::create_directories(folder);
        source::Corrections corrections;
        source::Outcome outcome = source::translate_and_compile(
            request_, backend, prelude_, [](const os::Path& path) { return os::try_read_file(path); }, corrections,
            [&](const source::Unit& unit) {
                for (const source::GeneratedFile& file : unit.files)
                    os::write_file(folder / file.name, file.text, os::Durability::none);
                return compile();
            });
        require(outcome);
        for (const source::SourceFile& file : outcome.unit.sources.files) {
            if (dependencies_.insert(file.path).second) sources_.push_back(file_entry(file.path.string(), file.text));
        }
        return std::move(outcome.unit);
    }

    void note_dependencies(const std::vector<os::Path>& files) {
        for (const os::Path& path : files) {
            // nvcc lists the names that `#line` gives too.
            if (std::filesystem::exists(path) && !path.string().starts_with(folder_.string()))
                dependencies_.insert(path);
        }
    }

    [[nodiscard]] std::string registration(const source::Manifest& manifest) const {
        Words folders, defines;
        for (const os::Path& folder : request_.include_folders) folders.push_back(view_of(folder.string()));
        for (const std::string& define : request_.defines) defines.push_back(view_of(define));
        return "#line 1 \"registration\"\n#include <heddle/detail/embedded.h>\nnamespace heddle::detail {\nnamespace "
               "{\n" +
               array_of("EmbeddedFile", "sources", sources_) + array_of("std::string_view", "folders", folders) +
               array_of("std::string_view", "defines", defines) + fatbins_ +
               array_of("EmbeddedGpuBuild", "gpu", gpu_builds_) +
               fmt::format("const EmbeddedKernels embedded{{sources, folders, defines, gpu, &heddle_module, {}}};\n",
                           view_of(manifest.encode())) +
               "const KernelRegistration registration(embedded);\n}\n}\n";
    }

    source::Request request_;
    os::Path folder_;
    source::Prelude prelude_;
    const std::atomic<bool> never_ = false;
    Words sources_, gpu_builds_;
    std::string fatbins_;
    std::set<os::Path> dependencies_;
};

Words read_command(const os::Path& file) {
    const std::string text = os::read_file(file);
    Words words;
    for (std::string_view line : core::split(text, '\n')) {
        // CMake's mark for several words that must stay together.
        if (!line.starts_with("SHELL:")) {
            if (!line.empty()) words.emplace_back(line);
            continue;
        }
        std::istringstream group{std::string(line.substr(6))};
        for (std::string word; group >> std::quoted(word);) words.push_back(word);
    }
    return words;
}

void embed_kernels(const Words& arguments) {
    source::Request request{arguments[1]};
    const auto gpu = std::ranges::find(arguments, "--");
    for (auto word = arguments.begin() + 5; word < gpu; ++word) {
        if (word->starts_with("-I")) request.include_folders.emplace_back(word->substr(2));
        if (word->starts_with("-D")) request.defines.push_back(word->substr(2));
    }
    Embedder embedder(request, arguments[2], arguments[3]);
    if (arguments.end() - gpu >= 3) {
        Words nvcc{gpu[1]};
        nvcc.insert(nvcc.end(), gpu + 3, arguments.end());
        const std::vector<std::string_view> architectures = core::split(gpu[2], ',');
        for (const std::string_view& each : architectures)
            embedder.add_gpu(nvcc, std::string(each), &each == architectures.data());
    }
    embedder.finish(read_command(arguments[4]));
}

void embed_resources(const Words& arguments) {
    Words files;
    for (std::size_t i = 3; i < arguments.size(); ++i) {
        const std::size_t equals = arguments[i].find('=');
        const os::Path path = arguments[i].substr(equals == std::string::npos ? 0 : equals + 1);
        files.push_back(file_entry(arguments[i].substr(0, equals), os::read_file(arguments[1] / path)));
    }
    os::write_file(arguments[2], "#include <array>\n#include \"core/resources.h\"\nnamespace heddle::core {\n" +
                                     array_of("detail::EmbeddedFile", "files", files) +
                                     "std::span<const detail::EmbeddedFile> resources() { return files; }\n}\n");
}

}  // namespace

int main(int argc, char** argv) try {
    const Words arguments(argv + 1, argv + argc);
    if (arguments.size() < 5) throw std::invalid_argument("too few arguments; see the top of embed.cpp");
    (arguments[0] == "resources" ? embed_resources : embed_kernels)(arguments);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "heddle-embed: %s\n", error.what());
    return 1;
}
