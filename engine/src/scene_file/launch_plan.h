// The part of checking a scene that scene_plan.cpp and launch_plan.cpp share.
#pragma once

#include "scene_file/scene_plan.h"

namespace heddle::scene_file {

inline constexpr long long max_count = 0x7FFFFFFF;

/// An error in a declaration. `plan_scene` catches it, and adds the file and the line.
struct Mistake {
    std::string message;
    const source::KernelEntry* kernel = nullptr;
};

/// As in "heat, next", for messages.
std::string buffer_names(const ScenePlan& plan);

/// Works out an ON_START's or an EACH_FRAME's shape, and what fills each parameter. `plan` has the buffers.
PlannedLaunch plan_launch(const Item& item, const compute::Module& module, const ScenePlan& plan);

}  // namespace heddle::scene_file
