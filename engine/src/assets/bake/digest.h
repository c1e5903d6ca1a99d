#pragma once

#include <string_view>
#include <vector>

#include "assets/bake/pieces.h"

namespace heddle::assets {

/// A 64-bit hash of large data, on all cores. core::Hash takes a byte at a time, which is too slow for a mesh.
inline std::size_t digest_of(std::string_view bytes) {
    constexpr std::size_t piece_bytes = 1U << 20U;
    const std::hash<std::string_view> hash;
    if (bytes.size() <= piece_bytes) return hash(bytes);
    std::vector<std::size_t> pieces((bytes.size() - 1) / piece_bytes + 1);
    Progress unreported;
    parallel_for(pieces.size(), unreported,
                 [&](std::size_t i) { pieces[i] = hash(bytes.substr(i * piece_bytes, piece_bytes)); });
    return hash({reinterpret_cast<const char*>(pieces.data()), pieces.size() * sizeof(std::size_t)});
}

/// `T` must have no padding.
template <class T>
std::size_t digest_of(const std::vector<T>& values) {
    return digest_of({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

}  // namespace heddle::assets
