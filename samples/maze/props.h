// The maze's models, made from the built-in shapes.
#pragma once

#include <heddle/engine.h>

namespace samples {

struct MazeProps {
    explicit MazeProps(heddle::Engine& engine);

    heddle::Model ground, floor, wall, pillar, gem, portal, lantern;
    heddle::Model gate;  ///< Its doors are the nodes "left" and "right", each with its origin at its hinge.
};

}  // namespace samples
