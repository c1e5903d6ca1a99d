#include "compute/analysis/tuning_store.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <cmath>
#include <system_error>

#include "core/json_file.h"
#include "core/os/folder_lock.h"
#include "core/os/folders.h"

namespace heddle::compute {
namespace {

constexpr core::JsonFormat format{"heddle-tuning", 1, "a tuning file"};

std::map<TuningStore::Key, Choice> read_choices(const core::Json& root) {
    std::map<TuningStore::Key, Choice> choices;
    const auto refuse = [](const std::string& cause) { return Error(Blame::input, "read it", cause); };
    if (!root.contains("choices") || !root["choices"].is_array()) throw refuse(R"(it has no list of "choices")");
    for (const core::Json& entry : root["choices"]) {
        const auto text = [&](const char* name) {
            if (!entry.is_object() || !entry.contains(name) || !entry[name].is_string())
                throw refuse(fmt::format(R"(a choice has no "{}")", name));
            return entry[name].get<std::string>();
        };
        const TuningStore::Key key{text("device"), text("source"), text("kernel")};
        const double block = entry.contains("block") && entry["block"].is_number() ? entry["block"].get<double>() : -1;
        if (block < 0 || block > 1024 || std::fmod(block, 32) != 0)
            throw refuse(R"(a choice's "block" is not a multiple of 32 from 0 to 1024)");
        choices[key] = {text("variant"), static_cast<unsigned>(block)};
    }
    return choices;
}

/// Release 0.1.0 stored a checked build's choice under this key. It serves until the kernel is tuned again.
TuningStore::Key checked_key(TuningStore::Key key) {
    key.source_hash += "-checked";
    return key;
}

}  // namespace

TuningStore::TuningStore(const std::optional<os::Path>& path, core::Log& log)
    : path_(path.value_or(os::usual_tuning_file())), is_own_(!path), log_(log) {
    read();
}

Choice TuningStore::find(const Key& key) const {
    auto found = choices_.find(key);
    if (found == choices_.end()) found = choices_.find(checked_key(key));
    return found != choices_.end() ? found->second : Choice{};
}

bool TuningStore::read() {
    std::error_code ignored;
    if (path_.empty() || !std::filesystem::exists(path_, ignored) || std::filesystem::is_empty(path_, ignored))
        return !path_.empty();
    try {
        choices_ = read_choices(core::read_json_file(path_, format, "read it"));
        return true;
    } catch (const Error& error) {
        // A file that the user named may be something else of theirs, and a newer Heddle's is not damaged.
        os::Path aside = path_.string() + ".damaged";
        for (int n = 2; std::filesystem::exists(aside, ignored); ++n)
            aside = fmt::format("{}.damaged-{}", path_.string(), n);
        const bool is_damaged = is_own_ && error.remedy().empty();
        if (is_damaged) std::filesystem::rename(path_, aside, ignored);
        const bool moved = is_damaged && !ignored;
        log_.once(LogLevel::warning, fmt::format("The tuning in {} is not used: {}. {}", path_.string(), error.cause(),
                                                 moved ? "The file is now " + aside.string() + '.'
                                                       : "The file is left as it is, and new tuning is not stored."));
        return moved;
    }
}

void TuningStore::write() const {
    core::Json choices = core::Json::array();
    for (const auto& [key, choice] : choices_)
        choices.push_back({{"device", key.device},
                           {"source", key.source_hash},
                           {"kernel", key.kernel},
                           {"variant", choice.variant},
                           {"block", choice.block}});
    core::write_json_file(path_, format, "choices", std::move(choices));
}

void TuningStore::store(const Key& key, const Choice& choice) {
    if (std::error_code ignored; is_own_) std::filesystem::create_directories(path_.parent_path(), ignored);
    const os::FolderLock lock(path_.parent_path());
    const bool may_write = read();
    choices_.erase(checked_key(key));
    if (choice == Choice{})
        choices_.erase(key);
    else
        choices_[key] = choice;
    if (!may_write) return;
    try {
        write();
    } catch (const Error& error) {
        log_.once(LogLevel::warning, std::string("Tuning lasts only for this run: ") + error.what());
    }
}

}  // namespace heddle::compute
