#include "assets/load_model.h"

#include <chrono>

#include "assets/borrowed_clips.h"
#include "assets/unseen.h"
#include "core/os/files.h"
#include "core/resources.h"
#include "core/text.h"

namespace heddle {

assets::ModelData assets::read_model_file(const std::filesystem::path& path, Progress& progress,
                                          const ModelOptions& options) {
    constexpr std::string_view prefix = "builtin:";
    const std::string name = path.string();
    const auto builtin =
        name.starts_with(prefix) ? core::find_resource("assets/" + name.substr(prefix.size())) : std::nullopt;
    const std::string bytes = builtin ? std::string(*builtin) : core::to_utf8(os::read_file(path), name);
    ModelData model = read_model(bytes, path.parent_path(), progress, options);
    if (!options.variant.empty() && model.variants.empty()) throw Invalid("a variant was asked for, and it has none");
    name_clips(model, path);
    for (const os::Path& file : options.clip_files) {
        or_refuse("take clips from " + file.string(), [&] {
            const ModelData other = read_model_file(file, progress, {options.allowed_folders});
            borrow_clips(model, other);
            model.side_files.insert(other.side_files.begin(), other.side_files.end());
            model.side_files.insert(file);
        });
    }
    return model;
}

assets::BakedModel assets::load_model(const std::filesystem::path& path, Progress& progress,
                                      const ModelOptions& options) {
    return bake_or_refuse("load " + path.string(), progress, [&] {
        ModelData model = read_model_file(path, progress, options);
        warn_if_unseen(model);
        return model;
    });
}

ModelLoad::ModelLoad(const std::filesystem::path& path, const ModelOptions& options)
    : state_(std::make_unique<detail::ModelLoadState>()) {
    state_->path = path;
    state_->result = std::async(std::launch::async, [&state = *state_, options] {
        return assets::load_model(state.path, state.progress, options);
    });
}

ModelLoad::~ModelLoad() {
    state_->progress.cancelled = true;
    state_->result.wait();
}

const std::filesystem::path& ModelLoad::path() const {
    return state_->path;
}

float ModelLoad::progress() const {
    return is_over() ? 1 : state_->progress.share.load();
}

bool ModelLoad::is_over() const {
    return state_->result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void ModelLoad::wait() const {
    state_->result.get();
}

}  // namespace heddle
