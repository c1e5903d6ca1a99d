#pragma once

#include "compute/kernels.h"
#include "kernels/visibility/anchor_args.h"
#include "visibility/view_table.h"

namespace heddle::visibility {

/// Moves the views of attached lights to their objects, on the device (visibility/anchors.cu).
class ViewAnchors {
public:
    ViewAnchors(interop::BufferManager& buffers, compute::Kernels& kernels, const interop::Pool<Transform>& transforms)
        : kernels_(kernels), transforms_(transforms), table_(buffers, "anchors of views") {}

    /// Before a frame.
    void set(std::span<const scene::View> views) {
        table_.rows.clear();
        for (unsigned i = 0; i < views.size(); ++i) {
            if (views[i].anchor >= 0)
                table_.rows.push_back({i, static_cast<unsigned>(views[i].anchor), views[i].offset});
        }
        table_.resize(table_.rows.size());
        if (!table_.rows.empty() && kernel_ == nullptr)
            kernel_ = &kernels_.load_own("visibility/anchors.cu", "anchor_views");
    }

    /// Within a phase, once a table of views has been uploaded.
    void apply(Span<kernels::CullView> cull_views, Span<kernels::RasterView> raster_views) const {
        if (table_.rows.empty()) return;
        table_.upload();
        kernels_.run(*kernel_, table_.rows.size(),
                     kernels::AnchorArgs{table_.in(), transforms_.in(), cull_views, raster_views});
    }

private:
    compute::Kernels& kernels_;
    const interop::Pool<Transform>& transforms_;
    ViewTable<kernels::ViewAnchor> table_;
    compute::KernelState* kernel_ = nullptr;
};

}  // namespace heddle::visibility
