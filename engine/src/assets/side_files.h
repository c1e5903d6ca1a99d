// The buffers, materials and images that a model's file names.
#pragma once

#include <map>

#include "assets/model_data.h"

namespace heddle::assets {

/// Finds `name` in `folder`. A file made on another system may be named with backslashes, in other letter case, or by
/// a path on its author's disk, so each of those is tried too. Throws Invalid, also for a URL: nothing is fetched.
std::filesystem::path find_side_file(const std::filesystem::path& folder, const std::string& name);
/// Adds to the model's `side_files` the file that would be found or, if there is none, the one that is named.
void list_side_file(ModelData& model, const std::filesystem::path& folder, const std::string& name);

// A model may come from anyone, and must not be able to pass off a private file as its own data.

/// Text, as UTF-8. It may be anywhere, since an MTL reader ignores all that is not MTL.
std::string read_side_file(const std::filesystem::path& folder, const std::string& name);
/// From anywhere. A TGA has no signature, so outside `folder` only a file named as one is taken for one.
std::string read_image_file(const std::filesystem::path& folder, const std::string& name);
/// Any bytes make a buffer, so it must be in or below `folder` or one of `allowed`, once links are followed.
std::string read_buffer_file(const std::filesystem::path& folder, const std::string& name,
                             const std::vector<std::filesystem::path>& allowed);

/// Collects a model's images, and then decodes them on all cores.
class ImageBatch {
public:
    /// It decides what stands in for an image that cannot be read.
    enum class Use { color, factors, normals, normals_or_heights };

    /// `decode` fills in the result. `read` gives the encoded bytes or throws Invalid, and is called once for a name.
    std::shared_ptr<const Image> add(const std::string& name, Use use, const std::function<std::string()>& read);
    /// `color`, or white if that is null, with `mask` as its alpha. Both come from `add`.
    std::shared_ptr<const Image> with_mask(const std::shared_ptr<const Image>& color,
                                           const std::shared_ptr<const Image>& mask);
    /// Roughness in green, from a glossiness of `factor` times the alpha of an image from `add`.
    std::shared_ptr<const Image> roughness_from(const std::shared_ptr<const Image>& glossiness, float factor);
    void decode(ModelData& model, Progress& progress);

private:
    struct Entry {
        Use use;
        std::string bytes, problem;
        std::shared_ptr<Image> image = std::make_shared<Image>();
    };

    std::map<std::string, Entry> entries_;
    std::map<std::pair<std::shared_ptr<const Image>, std::shared_ptr<const Image>>, std::shared_ptr<Image>> masked_;
    std::map<std::pair<std::shared_ptr<const Image>, float>, std::shared_ptr<Image>> roughnesses_;
    std::size_t texels_ = 0;
};

}  // namespace heddle::assets
