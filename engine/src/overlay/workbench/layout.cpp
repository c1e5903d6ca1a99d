#include "layout.h"

#include <heddle/error.h>
#include <heddle/files.h>

#include <fstream>
#include <sstream>
#include <system_error>

namespace heddle::overlay {
namespace {

constexpr const char* format = "heddle-layout";
constexpr int version = 1;

template <class Self, class Visit>
void each_member(Self& layout, const Visit& visit) {
    visit("side_ems", layout.side_ems);
    visit("tools_share", layout.tools_share);
    visit("timings_share", layout.timings_share);
    visit("console_share", layout.console_share);
    visit("shows_side", layout.shows_side);
    visit("shows_editor", layout.shows_editor);
}

}  // namespace

Layout load_layout(const std::filesystem::path& path) {
    const auto refusal = [&](const std::string& cause) {
        return Error(Blame::input, "read the layout in " + path.string(), cause,
                     "It is left as it is, until you choose View, Reset the layout.");
    };
    Layout layout;
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored)) return layout;
    if (!std::filesystem::is_regular_file(path, ignored) || std::filesystem::file_size(path, ignored) > 1U << 16U)
        throw refusal("it is not a layout");
    std::ifstream file(path);
    file.imbue(std::locale::classic());
    std::string name;
    int found = 0;
    // An editor may have put a byte order mark first.
    if (!(file >> name >> found) || !name.ends_with(format)) throw refusal("it is not a layout");
    if (found != version) throw refusal("it has version " + std::to_string(found) + ", and this Heddle reads 1");
    while (file >> name) {
        bool is_read = false;
        each_member(layout, [&](const char* own, auto& value) { is_read = is_read || (name == own && file >> value); });
        if (!is_read) throw refusal("it is damaged");
    }
    return layout;
}

void save_layout(const Layout& layout, const std::filesystem::path& path) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << format << ' ' << version << '\n';
    each_member(layout, [&](const char* name, auto value) { text << name << ' ' << value << '\n'; });
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    save_file(path, text.str());
}

}  // namespace heddle::overlay
