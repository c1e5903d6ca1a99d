// A one-file scene's declarations, checked against each other and against its kernels.
#pragma once

#include <heddle/live.h>

#include <map>

#include "compute/kernel_variant.h"

namespace heddle::scene_file {

/// What fills one parameter of a scene's kernel.
struct Binding {
    enum class Source { buffer, tunable, time, dt, frame, seed, count, width, height, depth, mouse, camera, constant };

    Source source;
    std::string name;  ///< For a constant, that of the companion kernel that evaluates it.
    core::TypePtr type;
};

struct PlannedLaunch {
    std::string kernel;
    bool at_start;
    bool is_steps;  ///< If so, the rest is empty.
    long long width, height, depth;
    compute::Work work;
    std::vector<Binding> bindings;
};

using Item = compute::Module::Item;

struct ScenePlan {
    std::map<std::string, Item> buffers;
    std::vector<PlannedLaunch> launches;
    std::vector<Item> draws, loads;
    std::vector<Item> resources;  ///< Textures and neighbour grids.
    std::optional<detail::SceneItem> camera, sky;
    std::vector<Diagnostic> errors;  ///< The rest is of no use unless this is empty.

    /// Whether GL reads a drawing's buffers itself. Otherwise kernels read them first.
    [[nodiscard]] bool is_direct(const Item& drawing) const;
    /// Whether GL reads it.
    [[nodiscard]] bool is_drawn(const std::string& buffer) const;
};

/// A drawing may name a member, as in "cells.density". This is the buffer's part of that.
inline std::string buffer_in(const std::string& name) {
    return name.substr(0, name.find('.'));
}

/// Whether points or lines are additive, as they are unless an option asks for solid colours.
bool glows(const Item& drawing);

ScenePlan plan_scene(const compute::Module& module);

}  // namespace heddle::scene_file
