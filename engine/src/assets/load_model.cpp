#include "assets/load_model.h"

#include <algorithm>
#include <chrono>

#include "assets/bake/lod_cache.h"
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
                                      const ModelOptions& options, const ShowEarly& show_early) {
    // A smaller model is baked in a few frames' time.
    constexpr std::size_t many_triangles = 250'000;
    return or_refuse("load " + path.string(), [&] {
        ModelData read = read_model_file(path, progress, options);
        warn_if_unseen(read);
        BakedModel model = bake_full_detail(std::move(read), progress);
        if (model.rig || std::min(model.indices.size() / 3, model.description.triangle_count) < many_triangles) {
            add_lods_and_clusters(model, progress);
            return model;
        }
        const LodCacheEntry entry(model);
        if (entry.restore(model, progress)) return model;
        if (show_early) {
            const auto early = std::make_shared<const BakedModel>(std::move(model));
            show_early(early);
            model = *early;
        }
        add_lods_and_clusters(model, progress);
        entry.store(model);
        return model;
    });
}

detail::ModelLoadState::ModelLoadState(std::filesystem::path file, const ModelOptions& options)
    : path(std::move(file)) {
    using Early = std::shared_ptr<const assets::BakedModel>;
    std::promise<Early> promise;
    early = promise.get_future();
    result = std::async(std::launch::async, [this, options, own = std::move(promise)]() mutable {
        bool is_set = false;
        const auto set = [&](const Early& model) {
            if (!std::exchange(is_set, true)) own.set_value(model);
        };
        try {
            assets::BakedModel model =
                assets::load_model(path, progress, options, options.shows_early ? set : assets::ShowEarly());
            set(nullptr);
            return model;
        } catch (...) {
            set(nullptr);
            throw;
        }
    });
}

detail::ModelLoadState::~ModelLoadState() {
    progress.cancelled = true;
    result.wait();
}

bool detail::ModelLoadState::is_over() const {
    return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

ModelLoad::ModelLoad(const std::filesystem::path& path, const ModelOptions& options)
    : state_(std::make_shared<detail::ModelLoadState>(path, options)) {}

ModelLoad::~ModelLoad() = default;

const std::filesystem::path& ModelLoad::path() const {
    return state_->path;
}

float ModelLoad::progress() const {
    return is_over() ? 1 : state_->progress.share.load();
}

bool ModelLoad::is_over() const {
    return state_->is_over();
}

bool ModelLoad::can_be_shown() const {
    return state_->early.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
           (state_->early.get() || is_over());
}

void ModelLoad::wait() const {
    state_->result.get();
}

}  // namespace heddle
