#include "samples.h"

namespace samples {

std::span<const Sample> all() {
    static constexpr std::array list{
        Sample{"showcase", "Fountains of sparks, a herd of animated deer and a forest, all moved and culled by kernels",
               showcase},
    };
    return list;
}

}  // namespace samples
