#include <heddle/error.h>
#include <heddle/files.h>

#include "core/os/files.h"

#include <system_error>

#include "core/os/folders.h"

namespace heddle {

std::filesystem::path user_data_folder() {
    return os::user_folder(os::Keeping::data);
}

void save_file(const std::filesystem::path& path, std::string_view bytes) {
    os::write_file(path, bytes);
}

void create_file(const std::filesystem::path& path, std::string_view bytes) {
    os::create_file(path, bytes);
}

void check_can_save(const std::filesystem::path& path) {
    os::check_writable(path);
}

void FilesInUse::add_input(const std::filesystem::path& path, const std::string& role) {
    if (std::error_code ignored; !path.empty()) inputs_.emplace(std::filesystem::absolute(path, ignored), role);
}

void FilesInUse::add_output(const std::filesystem::path& path, const std::string& role) {
    if (std::error_code ignored; !path.empty()) outputs_.emplace(std::filesystem::absolute(path, ignored), role);
}

const FilesInUse::Use* FilesInUse::find(const std::filesystem::path& path, std::string_view except_role) const {
    for (const Use& input : inputs_) {
        if (input.second != except_role && os::is_same_file(path, input.first)) return &input;
    }
    for (const Use& output : outputs_) {
        // What goes to an open descriptor follows what went before, even if the shell sent it to a file.
        if (output.second != except_role && os::is_same_file(path, output.first) &&
            !(os::is_stream(path) && os::is_stream(output.first)))
            return &output;
    }
    return nullptr;
}

void FilesInUse::check_output(const std::filesystem::path& path, std::string_view role) const {
    if (const Use* use = find(path, role))
        throw Error(Blame::input, "write " + path.string(), "it is " + use->second, "Choose another name.");
}

void FilesInUse::check_outputs() const {
    for (const auto& [path, role] : outputs_) check_output(path, role);
}

}  // namespace heddle
