// The showcase's static models, built from arrays.
#pragma once

#include <heddle/mesh.h>

namespace samples::scenery {

/// A disc whose rings grow apart with distance.
heddle::Part ground(float radius, int rings);
heddle::Part pine();
heddle::Part rock();
heddle::Part grass();
heddle::Part crystal();
heddle::Part brazier();

}  // namespace samples::scenery
