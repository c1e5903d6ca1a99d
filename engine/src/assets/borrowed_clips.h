#pragma once

#include "assets/model_data.h"

namespace heddle::assets {

/// Names the clips after their file, if they have the name that Mixamo gives them all.
void name_clips(ModelData& model, const std::filesystem::path& file);

/// Adds the clips of `other` to `model`, for the nodes of the same names. Throws Invalid if they would move none.
void borrow_clips(ModelData& model, const ModelData& other);

}  // namespace heddle::assets
