#include "assets/bake/lod_cache.h"

#include <heddle/shapes.h>

#include "support/private_home.h"

namespace heddle::assets {
namespace {

class LodCache : public testing::Test {
protected:
    /// Only its opaque part has meshlets.
    BakedModel full_detail(float radius = 1) {
        return bake_full_detail(from_parts({{make_sphere(radius, 64)}, {make_sphere(2, 40), {.alpha = Alpha::blend}}}),
                                progress);
    }
    bool restores(BakedModel model) { return LodCacheEntry(model).restore(model, progress); }

    template <class T>
    static bool is_same(const std::vector<T>& a, const std::vector<T>& b) {
        return !a.empty() && std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
    }

    void SetUp() override {
        built = full_detail();
        ASSERT_FALSE(restores(built));
        const LodCacheEntry entry(built);
        add_lods_and_clusters(built, progress);
        entry.store(built);
    }

    support::PrivateHome home;
    Progress progress;
    BakedModel built;
};

TEST_F(LodCache, GivesWhatBuildingWould) {
    BakedModel model = full_detail();
    ASSERT_TRUE(LodCacheEntry(model).restore(model, progress));
    EXPECT_GT(model.lods.size(), 2U);
    EXPECT_TRUE(is_same(model.lods, built.lods));
    EXPECT_TRUE(is_same(model.vertices, built.vertices));
    EXPECT_TRUE(is_same(model.indices, built.indices));
    EXPECT_TRUE(is_same(model.clusters.clusters, built.clusters.clusters));
    EXPECT_TRUE(is_same(model.clusters.vertices, built.clusters.vertices));
    EXPECT_TRUE(is_same(model.clusters.triangles, built.clusters.triangles));
    for (const std::size_t part : {0U, 1U}) EXPECT_TRUE(is_same(model.parts[part].shapes, built.parts[part].shapes));
}

TEST_F(LodCache, OtherGeometryOrADamagedEntryFindsNothing) {
    EXPECT_FALSE(restores(full_detail(1.001F)));
    const std::filesystem::path file =
        *std::filesystem::directory_iterator(home.folder / "XDG_CACHE_HOME/heddle/models");
    std::string whole = os::read_file(file), changed = whole;
    ++changed[3];
    for (const std::string& bytes : {changed, whole.substr(0, whole.size() / 2), whole.substr(0, 5), std::string()}) {
        os::write_file(file, bytes, os::Durability::none);
        EXPECT_FALSE(restores(full_detail())) << bytes.size();
    }
    os::write_file(file, whole, os::Durability::none);
    EXPECT_TRUE(restores(full_detail()));
}

}  // namespace
}  // namespace heddle::assets
