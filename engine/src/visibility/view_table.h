#pragma once

#include "interop/pool.h"
#include "scene/view.h"

namespace heddle::visibility {

/// Two-pass occlusion culling. The early pass keeps what the last frame's Hi-Z pyramid does not hide, and the late pass
/// tests the rest against a new pyramid. Without occlusion culling there is only the early pass.
enum class CullPass { early, late };

inline CullPass pass_of(const kernels::CullViews& views) {
    return views.is_late ? CullPass::late : CullPass::early;
}

/// A small array that the host makes anew for each frame, and kernels read. It has a row for each view.
template <class Row>
class ViewTable {
public:
    ViewTable(interop::BufferManager& buffers, const std::string& name)
        : device_(buffers.device()), pool_(buffers, name, interop::Role::compute) {}

    /// Before a phase.
    void resize(std::size_t count) {
        pool_.resize(count);
        rows.resize(count);
    }
    /// Within a phase. The rows are copied at once, like a launch's arguments, and the host does not wait for kernels.
    void upload() const { device_.upload(pool_.out().data, rows.data(), rows.size() * sizeof(Row)); }
    [[nodiscard]] Span<const Row> in() const { return pool_.in(); }
    [[nodiscard]] Span<Row> out() const { return pool_.out(); }

    std::vector<Row> rows;

private:
    compute::Device& device_;
    interop::Pool<Row> pool_;
};

}  // namespace heddle::visibility
