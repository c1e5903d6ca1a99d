#include <heddle/system_info.h>

namespace heddle {

const char* to_string(Backend backend) {
    return backend == Backend::cuda ? "cuda" : backend == Backend::cpu ? "cpu" : "auto";
}

const char* to_string(Mode mode) {
    return mode == Mode::shared ? "shared" : mode == Mode::copy ? "copy" : "host";
}

const char* to_string(BuildMode mode) {
    return mode == BuildMode::checked ? "checked" : mode == BuildMode::fast ? "fast" : "debug";
}

const char* version() {
    return HEDDLE_VERSION;
}

}  // namespace heddle
