#include <heddle/files.h>

#include "core/os/files.h"

namespace heddle {

void save_file(const std::filesystem::path& path, std::string_view bytes) {
    os::write_file(path, bytes);
}

void create_file(const std::filesystem::path& path, std::string_view bytes) {
    os::create_file(path, bytes);
}

void check_can_save(const std::filesystem::path& path) {
    os::check_writable(path);
}

}  // namespace heddle
