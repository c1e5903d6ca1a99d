// The build step that turns kernel files, shaders and assets into C++. See cmake/HeddleKernels.cmake.
//
//   heddle-embed gpu FILE.cu FOLDER [-IDIR] [-DNAME=VALUE]...   writes FOLDER/gpu/unit.cu, for nvcc
//   heddle-embed cpu FILE.cu FOLDER [-IDIR] [-DNAME=VALUE]...   writes FOLDER/cpu/unit.cpp, with FOLDER/unit.fatbin
//   inside heddle-embed resources ROOT OUTPUT.cpp PATH...
#include <fmt/core.h>

#include <cstdio>

#include "compute/source/rewrite.h"
#include "core/text.h"

namespace {

using namespace heddle;
using Arguments = std::vector<std::string>;

std::string view_of(std::string_view bytes) {
    return fmt::format("std::string_view({}, {})", core::quote(bytes), bytes.size());
}

std::string array_of(std::string_view type, std::string_view name, const std::vector<std::string>& values) {
    return fmt::format("constexpr std::array<{}, {}> {}{{{{\n{}\n}}}};\n", type, values.size(), name,
                       core::join(values, ",\n"));
}

std::string file_entry(const std::string& path, std::string_view bytes) {
    return fmt::format("{{{}, {}}}", view_of(path), view_of(bytes));
}

std::string registration(const source::SourceSet& set, const std::vector<os::Path>& folders, const Arguments& defines,
                         const os::Path& fatbin) {
    std::vector<std::string> sources, folder_views, define_views;
    for (const source::SourceFile& file : set.files) sources.push_back(file_entry(file.path.string(), file.text));
    for (const os::Path& folder : folders) folder_views.push_back(view_of(folder.string()));
    for (const std::string& define : defines) define_views.push_back(view_of(define));
    const std::string image = os::try_read_file(fatbin).value_or("");
    return "#line 1 \"registration\"\n#include <heddle/detail/embedded.h>\n#include <array>\nnamespace heddle::detail "
           "{\nnamespace {\n" +
           array_of("EmbeddedFile", "sources", sources) + array_of("std::string_view", "folders", folder_views) +
           array_of("std::string_view", "defines", define_views) +
           fmt::format("alignas(16) constexpr char fatbin[] = {};\n", core::quote(image)) +
           "const EmbeddedKernels embedded{sources, folders, defines, {fatbin, sizeof(fatbin) - 1}, &this_module};\n"
           "const KernelRegistration registration(embedded);\n}\n}\n";
}

std::string escape_for_make(const os::Path& path) {
    std::string text;
    for (const char c : path.string()) text.append(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "") += c;
    return text;
}

void embed_kernels(const Arguments& arguments) {
    std::vector<os::Path> folders;
    Arguments defines;
    for (std::size_t i = 3; i < arguments.size(); ++i) {
        if (arguments[i].starts_with("-I")) folders.emplace_back(arguments[i].substr(2));
        if (arguments[i].starts_with("-D")) defines.push_back(arguments[i].substr(2));
    }
    const bool gpu = arguments[0] == "gpu";
    const source::SourceSet set =
        source::collect(arguments[1], folders, [](const os::Path& path) { return os::try_read_file(path); });
    std::vector<source::GeneratedFile> files =
        source::rewrite(set, gpu ? source::Target::nvcc : source::Target::cpu, defines);
    if (!gpu) files[0].text += registration(set, folders, defines, os::Path(arguments[2]) / "unit.fatbin");

    const os::Path folder = os::Path(arguments[2]) / arguments[0];
    std::filesystem::create_directories(folder);
    for (const source::GeneratedFile& file : files) os::write_file(folder / file.name, file.text);
    std::string rule = escape_for_make(folder / files[0].name) + ":";
    for (const source::SourceFile& file : set.files) rule += " " + escape_for_make(file.path);
    os::write_file(folder / "unit.d", rule + '\n');
}

void embed_resources(const Arguments& arguments) {
    std::vector<std::string> files;
    for (std::size_t i = 3; i < arguments.size(); ++i) {
        files.push_back(file_entry(arguments[i], os::read_file(os::Path(arguments[1]) / arguments[i])));
    }
    os::write_file(arguments[2], "#include <array>\n#include \"core/resources.h\"\nnamespace heddle::core {\n" +
                                     array_of("detail::EmbeddedFile", "files", files) +
                                     "std::span<const detail::EmbeddedFile> resources() { return files; }\n}\n");
}

}  // namespace

int main(int argc, char** argv) try {
    const Arguments arguments(argv + 1, argv + argc);
    if (arguments.size() < 3) throw std::invalid_argument("too few arguments; see the top of embed.cpp");
    (arguments[0] == "resources" ? embed_resources : embed_kernels)(arguments);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "heddle-embed: %s\n", error.what());
    return 1;
}
