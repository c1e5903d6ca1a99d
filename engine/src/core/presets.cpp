#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/presets.h>

#include <nlohmann/json.hpp>

#include "core/os/files.h"
#include "core/text.h"

namespace heddle {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* format_name = "heddle-preset";
constexpr int format_version = 1;

Json read_preset(const std::filesystem::path& path, const std::string& attempt) {
    const auto refuse = [&](const std::string& cause, const char* remedy = "") {
        return Error(Blame::input, attempt, cause, remedy);
    };
    const std::string text = core::normalise_text(os::read_file(path, 16U << 20U));
    Json root;
    try {
        const auto limit_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
            return depth < 16 ? true : throw refuse("it is not a preset");
        };
        root = Json::parse(text, limit_depth, true, true);
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw refuse("it is not a preset: " + std::string(message.substr(message.find("] ") + 2, 200)));
    }
    if (!root.is_object() || root["format"] != format_name || !root["version"].is_number() ||
        !root["values"].is_object()) {
        throw refuse(
            fmt::format(R"(it is not a preset, which has "format": "{}", "version" and "values")", format_name));
    }
    if (root["version"] != format_version) {
        throw refuse(fmt::format("it is version {} of the format, and this Heddle reads {}", root["version"].dump(),
                                 format_version),
                     "Use a newer Heddle.");
    }
    return root;
}

/// The form that `--set` takes.
std::string as_text(const Json& value) {
    if (value.is_string()) return value.get<std::string>();
    if (!value.is_array()) return value.dump();
    std::vector<std::string> lanes;
    for (const Json& lane : value) lanes.push_back(lane.dump());
    return core::join(lanes, ",");
}

}  // namespace

void save_preset(const Tunables& tunables, const std::filesystem::path& path) {
    if (std::error_code ignored;
        std::filesystem::is_regular_file(path, ignored) && std::filesystem::file_size(path, ignored) > 0) {
        read_preset(path, "replace " + path.string());
    }
    Json values = Json::object();
    for (const Tunable& tunable : tunables.all()) {
        const std::string text = to_text(tunable, tunable.value);
        if (!tunable.retired) values[tunable.name] = Json::parse(tunable.lanes > 1 ? '[' + text + ']' : text);
    }
    const Json root{{"format", format_name}, {"version", format_version}, {"values", values}};
    os::write_file(path, root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::vector<std::string> load_preset(Tunables& tunables, const std::filesystem::path& path) {
    const std::string attempt = "load " + path.string();
    const Json values = read_preset(path, attempt)["values"];
    std::vector<std::string> unknown;
    Tunables trial = tunables;
    for (Tunables* target : {&trial, &tunables}) {
        for (const auto& entry : values.items()) {
            const auto is_named = [&](const Tunable& t) { return t.name == entry.key() && !t.retired; };
            if (std::none_of(target->all().begin(), target->all().end(), is_named)) {
                if (target == &trial) unknown.push_back(entry.key());
                continue;
            }
            try {
                target->set_text(entry.key(), as_text(entry.value()));
            } catch (const Error& error) {
                throw Error(Blame::input, attempt,
                            fmt::format("{} is {}, but {}", entry.key(), entry.value().dump(), error.cause()));
            }
        }
    }
    return unknown;
}

}  // namespace heddle
