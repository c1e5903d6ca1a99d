// Repairs to a mesh's optional attributes. A bad normal should not cost the whole model.
#pragma once

#include "assets/model_data.h"

namespace heddle::assets {

/// Replaces what is NaN or infinite in all but the positions, and warns `model`. The indices must be in range.
void mend_attributes(Mesh& mesh, ModelData& model);

}  // namespace heddle::assets
