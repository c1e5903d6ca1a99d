// A model from a file, or a grid of copies of it, each at its own point in the clip.
#include <fmt/core.h>
#include <heddle/random.h>

#include <algorithm>

#include "samples.h"

namespace samples {
namespace {

using namespace heddle;

int choose_clip(const Model& model, const ViewOptions& options) {
    if (!options.clip) return 0;
    const std::string& wanted = *options.clip;
    if (wanted == "none") return -1;
    const auto count = static_cast<int>(model.clips.size());
    for (int i = 0; i < count; ++i) {
        if (wanted == std::to_string(i)) return i;
    }
    std::string choices;
    for (int i = 0; i < count; ++i) {
        const std::string& name = model.clips[static_cast<std::size_t>(i)].name;
        if (wanted == name) return i;
        choices += fmt::format("{}{}, ", i, name.empty() ? "" : " (" + name + ")");
    }
    throw Error(Blame::input, "play --clip " + wanted, options.file.string() + " has no such clip",
                count == 0 ? "It has no clips at all." : "Choose " + choices + "or none.");
}

/// Puts the first copy at the origin, and returns the bounds of them all.
Bounds arrange(const Instances& copies, const Bounds& one) {
    const float3 size = one.high - one.low;
    const float least = std::max({size.x, size.y, size.z}) * 0.5F;
    const float2 pitch = float2{std::max(size.x, least), std::max(size.z, least)} * 1.2F;
    const auto columns = static_cast<std::size_t>(
        std::ceil(std::sqrt(static_cast<float>(copies.count()) * (least > 0 ? pitch.y / pitch.x : 1))));
    std::vector<Transform> transforms;
    Bounds all = one;
    for (std::size_t i = 0; i < copies.count(); ++i) {
        const std::size_t row = i / columns, column = i % columns;
        const float3 place{static_cast<float>(column) * pitch.x, 0, -static_cast<float>(row) * pitch.y};
        transforms.push_back(make_transform(place));
        all = {lower(all.low, one.low + place), upper(all.high, one.high + place)};
    }
    copies.transforms().write(transforms);
    return all;
}

void look_at(Engine& engine, const Bounds& bounds, bool is_crowd) {
    Camera& camera = engine.camera();
    const float radius = std::max(length(bounds.high - bounds.low) / 2, 1e-9F);
    const float narrowness =
        std::max(1.0F, static_cast<float>(engine.size().height) / static_cast<float>(engine.size().width));
    const float distance = radius / std::sin(camera.fov_radians / 2) * narrowness * (is_crowd ? 0.62F : 1.0F);
    camera.target = (bounds.low + bounds.high) / 2.0F;
    camera.eye = camera.target + normalize(float3{0.55F, is_crowd ? 0.6F : 0.3F, 1}) * distance;
    camera.near_distance = radius / 1000;
}

}  // namespace

Engine::FrameCallback view(Engine& engine, const Options& options, const ViewOptions& model_options) {
    const Model model = engine.load_model(model_options.file);
    const int clip = choose_clip(model, model_options);
    const Instances copies = engine.add_instances(model, options.count.value_or(1));
    look_at(engine, arrange(copies, model.bounds), copies.count() > 8);

    const float duration =
        clip >= 0 && !model.clips.empty() ? model.clips[static_cast<std::size_t>(clip)].duration_seconds : 0;
    std::vector<Playback> start;
    Random random(options.seed);
    for (std::size_t i = 0; i < copies.playback().size(); ++i) {
        if (model_options.time_seconds)
            start.push_back({clip, *model_options.time_seconds, 0, 0});
        else
            start.push_back({clip, i == 0 ? 0 : random.uniform() * duration, 1, 1});
    }
    return [=](const Frame& frame) {
        if (frame.first() && !start.empty()) copies.playback().write(start);
    };
}

}  // namespace samples
