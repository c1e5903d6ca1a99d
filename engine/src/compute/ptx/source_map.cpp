#include "compute/ptx/source_map.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

namespace heddle::ptx {

SourceMap::SourceMap(const Program& program, const std::vector<std::string>& files) : program_(&program) {
    const auto normal = [](const std::string& path) {
        std::error_code ignored;
        return std::filesystem::absolute(path, ignored).lexically_normal();
    };
    for (const auto& [number, path] : program.files) {
        for (unsigned i = 0; i < files.size(); ++i) {
            if (normal(path) == normal(files[i])) user_files_.emplace(number, i);
        }
    }
}

source::Place SourceMap::place_of(const Statement& statement) const {
    for (std::uint32_t at = statement.location; at != 0; at = program_->locations[at].inlined_at) {
        const Location& location = program_->locations[at];
        if (const auto file = user_files_.find(location.file); file != user_files_.end() && location.line > 0)
            return {file->second, static_cast<int>(location.line)};
    }
    return {};
}

source::Place SourceMap::place_near(const Function& function, std::size_t index) const {
    const std::vector<Statement>& body = function.body;
    source::Place place;
    for (std::size_t distance = 0; place.line == 0 && distance < std::min<std::size_t>(body.size(), 16); ++distance) {
        if (distance <= index) place = place_of(body[index - distance]);
        if (place.line == 0 && index + distance < body.size()) place = place_of(body[index + distance]);
    }
    return place;
}

}  // namespace heddle::ptx
