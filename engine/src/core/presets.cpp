#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/presets.h>

#include "core/json_file.h"
#include "core/text.h"

namespace heddle {
namespace {

using core::Json;

constexpr core::JsonFormat format{"heddle-preset", 1, "a preset"};

Json read_preset(const std::filesystem::path& path, const std::string& attempt) {
    Json root = core::read_json_file(path, format, attempt);
    if (!root["values"].is_object()) throw Error(Blame::input, attempt, R"(it is not a preset, which has "values")");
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
        if (!tunable.retired)
            values[tunable.name] =
                !tunable.choices.empty() ? Json(text) : Json::parse(tunable.lanes > 1 ? '[' + text + ']' : text);
    }
    core::write_json_file(path, format, "values", std::move(values));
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
