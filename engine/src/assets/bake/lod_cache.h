#pragma once

#include "assets/bake/bake.h"
#include "core/os/files.h"

namespace heddle::assets {

/// One model's entry in the on-disk cache of LODs and meshlets. It is keyed by the geometry and not by the file, so a
/// moved or re-textured model finds it. A missing, damaged or unwritable cache only costs time.
class LodCacheEntry {
public:
    static constexpr std::size_t max_entries = 100, max_bytes = std::size_t{2} << 30U;

    /// `model` is from `bake_full_detail`, and has no rig.
    explicit LodCacheEntry(const BakedModel& model);

    /// Does what `add_lods_and_clusters` would. Returns false, having changed nothing, if there is no such entry.
    bool restore(BakedModel& model, Progress& progress) const;
    void store(const BakedModel& model) const;

private:
    std::string name_;
};

}  // namespace heddle::assets
