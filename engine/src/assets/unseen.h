#pragma once

#include "assets/model_data.h"

namespace heddle::assets {

/// If the model has meshes and none of them could be seen, this adds a warning that says why.
void warn_if_unseen(ModelData& model);

}  // namespace heddle::assets
