#include "assets/side_files.h"

#include <fmt/core.h>
#include <heddle/error.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <new>

#include "assets/images.h"
#include "core/os/files.h"
#include "core/text.h"

namespace heddle::assets {
namespace {

constexpr std::size_t max_texels = 2'000'000'000;

/// Follows `relative` from `folder`, taking each name in any letter case.
os::Path ignoring_case(os::Path folder, const os::Path& relative) {
    std::error_code ignored;
    for (const os::Path& step : relative) {
        os::Path next = folder / step;
        const std::string wanted = core::to_lower(step.string());
        for (std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, ignored), end;
             entry != end && !std::filesystem::exists(next, ignored); entry.increment(ignored)) {
            if (core::to_lower(entry->path().filename().string()) == wanted) next = entry->path();
        }
        folder = next;
    }
    return folder;
}

/// `real` has no links in it.
bool is_within(const os::Path& real, const os::Path& folder) {
    std::error_code error;
    const os::Path root = std::filesystem::canonical(folder.empty() ? "." : folder, error);
    return !error && real.string().starts_with((root / "").string());
}

os::Path follow_links(const os::Path& path) {
    std::error_code error;
    os::Path real = std::filesystem::canonical(path, error);
    if (error) throw Invalid(core::to_lower(error.message()));
    return real;
}

std::string read_or_refuse(const os::Path& path, bool is_text = false) try {
    return is_text ? core::to_utf8(os::read_file(path), path) : os::read_file(path);
} catch (const Error& error) {
    throw Invalid(error.cause());
}

/// An OBJ's bump map is a normal map if Blender wrote it, and grey heights otherwise.
bool is_grey(const Image& image) {
    return std::ranges::all_of(image.pixels,
                               [](uchar4 p) { return std::abs(p.x - p.z) < 8 && std::abs(p.y - p.z) < 8; });
}

/// A mask is its alpha, if it has any, and otherwise its red.
Image apply_mask(const Image* color, const Image& mask) {
    Image result =
        color != nullptr ? *color : Image{mask.size, std::vector(mask.pixels.size(), uchar4{255, 255, 255, 255})};
    const bool has_alpha = std::ranges::any_of(mask.pixels, [](uchar4 p) { return p.w < 255; });
    auto pixel = result.pixels.begin();
    for (int y = 0; y < result.size.height; ++y) {
        for (int x = 0; x < result.size.width; ++x) {
            const uchar4 cover =
                mask.at(x * mask.size.width / result.size.width, y * mask.size.height / result.size.height);
            pixel++->w = has_alpha ? cover.w : cover.x;
        }
    }
    return result;
}

Image stand_in(ImageBatch::Use use) {
    if (use == ImageBatch::Use::factors) return {{1, 1}, {uchar4{255, 255, 255, 255}}};
    if (use != ImageBatch::Use::color) return {{1, 1}, {uchar4{128, 128, 255, 255}}};
    // A chequerboard that nobody could mistake for the real texture.
    Image image{{64, 64}, {}};
    for (int i = 0; i < 64 * 64; ++i)
        image.pixels.push_back((i / 8 + i / 512) % 2 == 0 ? uchar4{255, 0, 255, 255} : uchar4{60, 60, 60, 255});
    return image;
}

}  // namespace

os::Path find_side_file(const os::Path& folder, const std::string& name) {
    if (core::contains(name, "://")) throw Invalid("it is a URL, and Heddle fetches nothing");
    if (name.find('\0') != std::string::npos) throw Invalid("its name has a zero byte in it");
    std::error_code ignored;
    if (std::filesystem::is_regular_file(folder / name, ignored)) return folder / name;
    std::string rest = name;
    std::ranges::replace(rest, '\\', '/');
    for (std::size_t slash = 0; slash != std::string::npos && rest.size() < 4096; rest.erase(0, slash + 1)) {
        if (os::Path found = ignoring_case(folder, rest); std::filesystem::is_regular_file(found, ignored))
            return found;
        slash = rest.find('/');
    }
    if (utf8::is_valid(name.begin(), name.end())) throw Invalid("it is missing");
    throw Invalid("no file has that name, which is not UTF-8. Save the file that names it as UTF-8");
}

void list_side_file(ModelData& model, const os::Path& folder, const std::string& name) try {
    model.side_files.insert(find_side_file(folder, name));
} catch (const Invalid&) {
    if (!name.empty()) model.side_files.insert(folder / name);
}

std::string read_side_file(const os::Path& folder, const std::string& name) {
    return read_or_refuse(find_side_file(folder, name), true);
}

std::string read_image_file(const os::Path& folder, const std::string& name) {
    const os::Path real = follow_links(find_side_file(folder, name));
    std::string bytes = read_or_refuse(real);
    // A TGA's second byte says whether it has a palette. No other format's signature has a 0 or 1 there.
    const bool passes_for_tga = bytes.size() > 1 && static_cast<unsigned char>(bytes[1]) <= 1;
    if (passes_for_tga && core::to_lower(real.extension().string()) != ".tga" && !is_within(real, folder))
        throw Invalid("it is outside the model's folder, and is not a PNG, JPEG, WebP, BMP or .tga file");
    return bytes;
}

std::string read_buffer_file(const os::Path& folder, const std::string& name, const std::vector<os::Path>& allowed) {
    const os::Path real = follow_links(find_side_file(folder, name));
    const auto holds_it = [&](const os::Path& other) { return !other.empty() && is_within(real, other); };
    if (!is_within(real, folder) && std::ranges::none_of(allowed, holds_it)) {
        throw Invalid(
            fmt::format("it is {}, outside the model's folder. If that file belongs to the model, pass --allow {} "
                        "(in a program, ModelOptions::allowed_folders)",
                        real.string(), real.parent_path().string()));
    }
    return read_or_refuse(real);
}

std::shared_ptr<const Image> ImageBatch::with_mask(const std::shared_ptr<const Image>& color,
                                                   const std::shared_ptr<const Image>& mask) {
    if (color == mask) return color;
    return masked_.try_emplace({color, mask}, std::make_shared<Image>()).first->second;
}

std::shared_ptr<const Image> ImageBatch::roughness_from(const std::shared_ptr<const Image>& glossiness, float factor) {
    return roughnesses_.try_emplace({glossiness, factor}, std::make_shared<Image>()).first->second;
}

std::shared_ptr<const Image> ImageBatch::add(const std::string& name, Use use,
                                             const std::function<std::string()>& read) {
    const auto [found, is_new] = entries_.try_emplace(name, Entry{use, {}, {}});
    Entry& entry = found->second;
    if (!is_new) return entry.image;
    try {
        entry.bytes = read();
        const Size size = measure_image(entry.bytes);
        texels_ += static_cast<std::size_t>(size.width) * static_cast<std::size_t>(size.height);
    } catch (const Invalid& invalid) {
        entry.problem = invalid.what();
    }
    require_within(texels_, max_texels, "texels in its images");
    return entry.image;
}

void ImageBatch::decode(ModelData& model, Progress& progress) {
    std::vector<Entry*> all;
    for (auto& named : entries_) all.push_back(&named.second);
    std::atomic<std::size_t> done = 0;
    std::atomic<bool> is_out_of_memory = false;
#pragma omp parallel for schedule(dynamic) if (all.size() > 1)
    for (Entry* entry : all) {
        try {
            progress.report(done++, all.size(), 0.5F, 0.55F);
            if (entry->problem.empty()) *entry->image = decode_image(entry->bytes);
            if (entry->problem.empty() && entry->use == Use::normals_or_heights && is_grey(*entry->image))
                entry->problem = "it holds heights, not normals";
        } catch (const Invalid& invalid) {
            entry->problem = invalid.what();
        } catch (const std::bad_alloc&) {
            is_out_of_memory = true;
        }
    }
    if (is_out_of_memory) throw std::bad_alloc();
    for (auto& [name, entry] : entries_) {
        if (entry.problem.empty()) continue;
        *entry.image = stand_in(entry.use);
        model.warn(fmt::format("the image {} {}: {}", name,
                               entry.use == Use::color ? "shows as a chequerboard" : "is left out", entry.problem));
    }
    for (auto& [parts, image] : masked_) {
        require_within(texels_ += (parts.first ? parts.first : parts.second)->pixels.size(), max_texels,
                       "texels in its images");
        *image = apply_mask(parts.first.get(), *parts.second);
    }
    for (auto& [source, image] : roughnesses_) {
        require_within(texels_ += source.first->pixels.size(), max_texels, "texels in its images");
        *image = *source.first;
        for (uchar4& texel : image->pixels)
            texel = {255, static_cast<unsigned char>(255 - std::lrint(source.second * static_cast<float>(texel.w))),
                     255, 255};
    }
}

}  // namespace heddle::assets
