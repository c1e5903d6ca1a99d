// A herd on a hillside. Kernels steer, pose, cull and skin every animal. `--model` puts any animated glTF in its place.
#include <algorithm>
#include <cctype>
#include <cmath>

#include "pasture.h"
#include "samples.h"
#include "shapes.h"
#include "showcase/scenery.h"

namespace samples {
namespace {

constexpr float square_metres_each = 11, animal_size = 1.9F;

/// Of those whose name has one of the words, in any case, the one with the shortest name; or -1.
template <class Named>
int find_named(const std::vector<Named>& all, std::initializer_list<const char*> words) {
    int found = -1;
    for (std::size_t i = 0; i < all.size(); ++i) {
        std::string name = all[i].name;
        for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
        const bool matches = std::any_of(words.begin(), words.end(),
                                         [&](const char* word) { return name.find(word) != std::string::npos; });
        if (matches && (found < 0 || name.size() < all[static_cast<std::size_t>(found)].name.size()))
            found = static_cast<int>(i);
    }
    return found;
}

/// Clips are found by name. With no walk it uses the first, and with no run it walks faster.
CrowdArgs describe(const Model& model, const std::filesystem::path& path) {
    const auto gait = [&](int clip, float speed) {
        const float seconds = clip < 0 ? 0 : model.clips[static_cast<std::size_t>(clip)].duration_seconds;
        return Gait{clip, seconds, speed, speed * seconds};
    };
    const int walk = std::max(find_named(model.clips, {"walk"}), 0),
              run = find_named(model.clips, {"run", "gallop", "jog"});
    if (model.clips.empty() || !(gait(walk, 1).seconds > 0))
        throw Error(Blame::input, "make a crowd of " + path.string(), "it has no clip to walk with",
                    "`heddle view --count` shows copies of any model.");
    CrowdArgs args{};
    args.idle = gait(find_named(model.clips, {"idle", "survey", "stand"}), 0);
    args.walk = gait(walk, 1);
    args.run = gait(run, 1).seconds > 0 ? gait(run, 4.5F) : Gait{walk, args.walk.seconds, 2.2F, args.walk.metres};

    const auto [low, high] = model.bounds;
    const float scale = animal_size / std::max({high.y - low.y, high.z - low.z, 1e-9F});
    args.standing = make_transform(float3{low.x + high.x, 2 * low.y, low.z + high.z} * (-scale / 2), {0, 0, 0, 1},
                                   {scale, scale, scale});
    return args;
}

void add_landscape(Engine& engine, float radius, unsigned seed) {
    const float reach = radius + 130;
    const auto side = static_cast<unsigned>(std::min(reach / (engine.info().software_gl ? 2.2F : 1.2F), 512.0F));
    Part ground{shapes::sheet(side, side,
                              [=](float u, float v) {
                                  const float x = (2 * u - 1) * reach, z = (1 - 2 * v) * reach;
                                  return float3{x, pasture_height(x, z), z};
                              }),
                scenery::ground(1, 1).material};
    ground.material.base_color_texture.scale = float2{reach, reach} / 7;
    ground.name = "pasture";
    engine.add_instances(engine.make_model({ground}));

    Random random(seed);
    std::vector<Transform> trees(engine.info().software_gl ? 300 : 2500);
    for (Transform& tree : trees) {
        const float out = radius * 1.15F + random.uniform(6, 115), angle = random.uniform(-2.2F, 2.2F),
                    size = random.uniform(0.9F, 2);
        const float x = out * std::sin(angle), z = -out * std::cos(angle);
        tree = make_transform({x, pasture_height(x, z), z}, rotation_about({0, 1, 0}, 50 * angle), {size, size, size});
    }
    engine.add_instances(engine.make_model({scenery::pine()}), trees.size()).transforms().write(trees);
}

/// One in sixteen carries a light over its head, if it has one.
void add_lanterns(Engine& engine, const Model& model, const Instances& herd, float scale) {
    const int head = find_named(model.nodes, {"head"});
    if (head < 0) return;
    const NodeInfo& node = model.nodes[static_cast<std::size_t>(head)];
    Part lantern{shapes::ball({}, 0.07F / scale), {.emissive = {9, 5, 1.2F}, .casts_shadow = false}};
    lantern.name = "lantern";
    const Instances lanterns = engine.add_instances(engine.make_model({lantern}), (herd.count() + 15) / 16);
    const float3 above{node.position.x, model.bounds.high.y + 0.12F / scale, node.position.z};
    engine.attach(lanterns, herd.part(herd.count() - lanterns.count(), lanterns.count()), node.name,
                  combine(inverse(node.rest), make_transform(above)));
}

}  // namespace

Engine::FrameCallback crowd(Engine& engine, const Options& options) {
    const std::filesystem::path path = options.model.empty() ? "builtin:creature.glb" : options.model;
    const Model model = engine.load_model(path, options.loading);
    const std::size_t count =
        options.count.value_or(by_machine(engine, options, {.on_gpu = 20'000, .on_cpu = 400, .in_software = 24}));
    CrowdArgs constants = describe(model, path);
    constants.radius = 4 + std::sqrt(static_cast<float>(count) * square_metres_each / pi);
    constants.seed = options.seed;

    const Instances herd = engine.add_instances(model, count);
    std::vector<uchar4> tints(count);
    Random random(options.seed);
    for (uchar4& tint : tints) {
        const float shade = random.uniform(190, 255);
        tint = {static_cast<unsigned char>(shade), static_cast<unsigned char>(shade * random.uniform(0.92F, 1)),
                static_cast<unsigned char>(shade * random.uniform(0.85F, 1)), 255};
    }
    herd.tints().write(tints);
    add_lanterns(engine, model, herd, constants.standing.x.x);
    add_landscape(engine, constants.radius, options.seed);

    const float3 reach{1.2F * constants.radius, 0, 1.2F * constants.radius};
    const NeighbourGrid grid = engine.make_neighbour_grid({count, {-reach, reach}, 4});
    const auto places = engine.make_buffer<float4>(count, "places"), moves = engine.make_buffer<float4>(count, "moves");
    const auto old_moves = engine.make_buffer<float4>(count, "old moves");

    engine.lighting() = {.towards_sun = {-0.7F, 0.5F, 0.5F},
                         .sun = {3.6F, 3, 2.2F},
                         .ground = {0.14F, 0.17F, 0.12F},
                         .fog_per_metre = 0.0012F,
                         .shadow_distance = 70};
    const float3 eye{0, 0, 0.94F * constants.radius + 6};
    engine.camera() = {
        .eye = eye + float3{0, pasture_height(eye.x, eye.z) + std::min(2.5F + constants.radius / 9, 8.0F), 0},
        .target = {-2, pasture_height(0, eye.z - 20) + 0.5F, eye.z - 20}};
    return [=, scatter = engine.load_kernel("steer.cu", "scatter_herd"),
            steer = engine.load_kernel("steer.cu", "steer")](Frame& frame) {
        CrowdArgs args = constants;
        args.places = frame.span(places);
        args.moves = frame.span(moves);
        args.transforms = frame.span(herd.transforms());
        args.playback = frame.span(herd.playback());
        args.mood = static_cast<float>(std::fmod(0.22 * frame.time(), 2 * pi));
        args.dt = frame.dt();
        if (frame.first()) frame.launch(scatter, count, args);
        args.grid = grid.build(frame, places);
        grid.reorder(frame, moves, old_moves);
        args.old_moves = frame.const_span(old_moves);
        frame.launch(steer, count, args);
    };
}

}  // namespace samples
