#pragma once

#include <heddle/error.h>

#include <future>
#include <new>

#include "assets/bake/bake.h"
#include "core/handle.h"

namespace heddle::assets {

/// Tells the formats apart by their contents. Files that they name are looked for in `folder`. Throws Invalid.
ModelData read_model(std::string_view bytes, const std::filesystem::path& folder, Progress& progress,
                     const ModelOptions& options = {});

/// "builtin:NAME" is a file of assets/ inside the library. Throws Invalid, or an Error if the file cannot be read.
ModelData read_model_file(const std::filesystem::path& path, Progress& progress, const ModelOptions& options);

using ShowEarly = std::function<void(const std::shared_ptr<const BakedModel>&)>;

/// Reads and bakes. Throws an Error that names the file. The LODs and meshlets of a large model with no rig are cached.
/// If they must be built, `show_early` is first given the model without them.
BakedModel load_model(const std::filesystem::path& path, Progress& progress, const ModelOptions& options = {},
                      const ShowEarly& show_early = {});

/// Runs `work`. Invalid data or a lack of memory becomes an Error about `attempt`.
template <class Work>
auto or_refuse(const std::string& attempt, const Work& work) try {
    return work();
} catch (const Invalid& invalid) {
    throw Error(Blame::input, attempt, invalid.what());
} catch (const std::bad_alloc&) {
    throw Error(Blame::input, attempt, "it does not fit in this machine's memory");
}

inline BakedModel bake_or_refuse(const std::string& attempt, Progress& progress,
                                 const std::function<ModelData()>& make) {
    return or_refuse(attempt, [&] { return bake(make(), progress); });
}

}  // namespace heddle::assets

namespace heddle::detail {

/// A load on a thread of its own. Destroying it cancels the load.
struct ModelLoadState : core::NonCopyable {
    ModelLoadState(std::filesystem::path file, const ModelOptions& options);
    ~ModelLoadState();

    [[nodiscard]] bool is_over() const;

    std::filesystem::path path;
    assets::Progress progress;
    std::shared_future<std::shared_ptr<const assets::BakedModel>> early;  ///< Null if only `result` can be shown.
    std::shared_future<assets::BakedModel> result;
};

}  // namespace heddle::detail
