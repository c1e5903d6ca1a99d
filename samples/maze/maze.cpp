// A small game. The creature carries a lantern through a maze, collects gems, opens gates with them, and finds the
// portal to the next level. It is all host code on the public API: see docs/game-tutorial.md.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "layout.h"
#include "props.h"
#include "samples.h"

namespace samples {
namespace {

using namespace heddle;

constexpr float3 up{0, 1, 0};
constexpr float body_radius = 0.8F, top_speed = 4.5F;

/// The way that the player wants to go, of length up to 1. Forwards is away from the camera.
float3 wanted_heading(const Input& input) {
    const auto held = [&](Key letter, Key arrow) {
        return !input.keyboard_taken && (input.held(letter) || input.held(arrow)) ? 1.0F : 0.0F;
    };
    const float2 stick = input.gamepad.left_stick + float2{held(Key{'D'}, Key::right) - held(Key{'A'}, Key::left),
                                                           held(Key{'W'}, Key::up) - held(Key{'S'}, Key::down)};
    return float3{stick.x, 0, -stick.y} / std::max(length(stick), 1.0F);
}

class Game {
public:
    Game(Engine& engine, const Options& options)
        : engine_(engine),
          props_(engine),
          seed_(options.seed),
          first_side_(static_cast<int>(std::sqrt(options.count.value_or(16)))) {
        engine.attach(lantern_, creature_, "waist", make_transform({0, 1.2F, 0}));
        engine.add_instances(props_.ground);
        engine.attach(engine.add_light({.intensity = {12, 7, 2.8F}, .range = 8}), lantern_);
        engine.attach(embers_, 0, lantern_);
        engine.camera() = {.control = Camera::Control::none};
        engine.lighting() = {.towards_sun = {-0.5F, 0.7F, 0.25F},
                             .sun = {0.3F, 0.4F, 0.7F},
                             .zenith = {0.03F, 0.045F, 0.1F},
                             .horizon = {0.015F, 0.02F, 0.045F},
                             .ground = {0.004F, 0.006F, 0.014F},
                             .shadow_distance = 25};
        if (engine.info().software_gl) engine.tunables().set("picture.anti_aliasing", 0);
        start_level();
    }

    void update(float dt) {
        seconds_ += dt;
        if (engine_.input().pressed(Key::f11)) engine_.set_fullscreen(!engine_.is_fullscreen());
        walk(dt);
        collect_gems();
        open_gates(dt);
        if (length(position_ - exit_) < 1) {
            score_ += 100 * level_++;
            start_level();
        }
        follow(1 - std::exp(-5 * dt));
        draw_hud();
    }

private:
    struct Gate {
        Instances object;
        float3 place;
        std::size_t price;
        float opened = 0;  ///< From 0 to 1.
    };
    struct Gem {
        Instances object;
        float3 place;
    };

    Instances place(const Model& model, const std::vector<Transform>& transforms) {
        const Instances& added = scenery_.emplace_back(engine_.add_instances(model, transforms.size()));
        added.transforms().write(transforms);
        return added;
    }

    void start_level() {
        for (const Instances& objects : std::exchange(scenery_, {})) engine_.remove(objects);
        for (const Gem& gem : std::exchange(gems_, {})) engine_.remove(gem.object);
        gates_.clear();

        const MazeLayout maze(first_side_ + std::min(level_ - 1, 8), seed_ + static_cast<unsigned>(level_));
        std::vector<Transform> tiles;
        for (int i = 0; i < maze.side * maze.side; ++i)
            tiles.push_back(make_transform(MazeLayout::centre_of(i % maze.side, i / maze.side)));
        place(props_.floor, tiles);
        place(props_.wall, maze.walls);
        place(props_.pillar, maze.pillars);
        place(props_.portal, {make_transform(exit_ = maze.exit)});
        for (const auto& [where, price] : maze.gates)
            gates_.push_back({place(props_.gate, {where}), position_of(where), price});
        for (const float3 where : maze.gems) gems_.push_back({engine_.add_instances(props_.gem), where});
        portal_light_.light().position = exit_ + up;
        embers_.options().emitters[1].position = exit_;

        middle_ = MazeLayout::centre_of(maze.side - 1, maze.side - 1) / 2;
        gem_count_ = gems_.size();
        position_ = velocity_ = {};
        seconds_ = 0;
        follow(1);
    }

    void walk(float dt) {
        velocity_ = mix(velocity_, wanted_heading(engine_.input()) * top_speed, 1 - std::exp(-10 * dt));
        position_ += velocity_ * dt;
        // The nearest wall pushes the creature out, so it slides along walls. A second try deals with a corner.
        QueryOptions solids{.ignored = {creature_, lantern_}};
        for (const Gem& gem : gems_) {
            if (length(gem.place - position_) < 2) solids.ignored.push_back(gem.object);
        }
        for (int tries = 0; tries < 2; ++tries) {
            const std::vector<SurfaceHit> hits = engine_.overlap_sphere({position_ + up * 0.9F, body_radius}, solids);
            if (hits.empty()) break;
            position_ += float3{hits[0].normal.x, 0, hits[0].normal.z} * (body_radius + 1e-3F - hits[0].distance);
        }

        const float speed = length(velocity_);
        if (speed > 0.2F)
            facing_ = slerp(facing_, rotation_about(up, std::atan2(velocity_.x, velocity_.z)), 1 - std::exp(-12 * dt));
        creature_.set_transform(make_transform(position_, facing_, {0.8F, 0.8F, 0.8F}));
        const std::string_view clip = speed > 2.5F ? "Run" : speed > 0.3F ? "Walk" : "Idle";
        if (std::exchange(clip_, clip) != clip) creature_.cross_fade(clip, 0.15F);
    }

    void collect_gems() {
        std::erase_if(gems_, [&](const Gem& gem) {
            const float3 centre = gem.place + up * (0.8F + 0.12F * std::sin(2.5F * seconds_ + gem.place.x));
            gem.object.set_transform(make_transform(centre, rotation_about(up, 2 * seconds_)));
            if (length(gem.place - position_) > 1) return false;
            sparks_.options().emitters[0].position = centre;
            sparks_.burst(0, 500);
            engine_.remove(gem.object);
            score_ += 10;
            return true;
        });
    }

    void open_gates(float dt) {
        for (Gate& gate : gates_) {
            const float distance = length(gate.place - position_);
            const std::size_t lacking = gate.price - std::min(gate.price, gem_count_ - gems_.size());
            if (lacking > 0 && distance < 7)
                engine_.hud().label(fmt::format("{} more ◆", lacking), gate.place + up * 1.9F, style(0.032F));
            if (gate.opened == 1 || (gate.opened == 0 && (lacking > 0 || distance > 3))) continue;
            gate.opened = std::min(gate.opened + 1.5F * dt, 1.0F);
            const float angle = pi / 2 * smoothstep(0, 1, gate.opened);
            gate.object.set_node_pose("left", make_transform({}, rotation_about(up, angle)));
            gate.object.set_node_pose("right", make_transform({}, rotation_about(up, -angle)));
        }
    }

    void follow(float share) {
        Camera& camera = engine_.camera();
        // It leans towards the middle, so that less of the picture is outside the maze.
        const float3 inwards = middle_ - position_;
        camera.target = mix(camera.target, position_ + inwards * std::min(0.5F, 3 / length(inwards)), share);
        camera.eye = camera.target + float3{0, 9, 6};
    }

    /// `size` is a share of the picture's height.
    [[nodiscard]] TextStyle style(float size, uchar4 color = {255, 240, 215, 255}) const {
        return {clamp(size * static_cast<float>(engine_.size().height), 1.0F, 500.0F),
                color,
                {0, 0, 0, static_cast<unsigned char>(color.w * 3 / 4)}};
    }

    void draw_hud() {
        Hud& hud = engine_.hud();
        const float2 size{static_cast<float>(engine_.size().width), static_cast<float>(engine_.size().height)};
        const float2 corner{size.x - 0.03F * size.y, 0.02F * size.y};
        hud.text(std::to_string(score_), corner, style(0.08F), {1, 0});
        hud.text(fmt::format("◆ {} of {}", gem_count_ - gems_.size(), gem_count_), corner + float2{0, 0.1F * size.y},
                 style(0.035F, {130, 230, 255, 255}), {1, 0});
        const auto alpha = static_cast<unsigned char>(255 * smoothstep(3, 2, seconds_));
        hud.text(fmt::format("Level {}", level_), size * float2{0.5F, 0.16F}, style(0.1F, {255, 240, 215, alpha}),
                 {0.5F, 0.5F});
        hud.rectangle(size * float2{0, 0.945F}, size, {0, 0, 0, 140});
        hud.text("Gems open gates. Find the portal.    WASD or arrows: walk    F11: fullscreen    F1: timings",
                 size * float2{0.5F, 0.972F}, style(0.026F), {0.5F, 0.5F});
    }

    Engine& engine_;
    MazeProps props_;
    unsigned seed_;
    int first_side_;
    Instances creature_ = engine_.add_instances(engine_.load_model("builtin:creature.glb"));
    Instances lantern_ = engine_.add_instances(props_.lantern);
    SceneLight portal_light_ = engine_.add_light({.intensity = {2.5F, 0.8F, 5}, .range = 5});
    Particles embers_ = engine_.add_particles(
        {.emitters =
             {{.count = 60, .spread_radians = 1.2F, .speed = {0.1F, 0.5F}, .life_seconds = {0.6F, 1.4F}},
              {.count = 300, .shape = EmitterShape::cone, .spread_radians = 0, .radius = 0.8F, .speed = {0.3F, 1.2F}}},
         .look = {.colors = {{6, 3, 0.8F}, {1.5F, 0.3F, 0.4F}, {0, 0, 0}}, .sizes = {0.05F}},
         .gravity = up * 0.3F});
    Particles sparks_ = engine_.add_particles(
        {.emitters =
             {{.count = 2000, .shape = EmitterShape::sphere, .speed = {1, 5}, .life_seconds = {0.5F, 1.3F}, .rate = 0}},
         .look = {.style = PointStyle::streak, .colors = {{2, 4, 5}, {0.1F, 1, 2}, {0, 0, 0}}},
         .drag = 1.5F,
         .colliders = {{.bounce = 0.5F}}});

    std::vector<Instances> scenery_;
    std::vector<Gate> gates_;
    std::vector<Gem> gems_;
    std::size_t gem_count_ = 0;
    float3 position_ = {}, velocity_ = {}, exit_ = {}, middle_ = {};
    float4 facing_ = rotation_about(up, 0.6F);
    std::string_view clip_;
    float seconds_ = 0;  ///< Since the level began.
    int level_ = 1, score_ = 0;
};

}  // namespace

Engine::FrameCallback maze(Engine& engine, const Options& options) {
    if (options.count && (*options.count < 4 || *options.count > 4096))
        throw Error(Blame::input, "make a maze", "its count of cells must be from 4 to 4,096");
    const auto game = std::make_shared<Game>(engine, options);
    if (options.set_update) options.set_update([game](float dt) { game->update(dt); });
    return {};
}

}  // namespace samples
