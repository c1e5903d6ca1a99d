#pragma once

#include "kernels/particles/surface_args.h"
#include "scene/objects.h"

namespace heddle::particles {

/// Samples points on the triangles of some objects, weighted by area, for an emitter. See particles/surface.cu.
class SurfaceSampler {
public:
    /// Throws unless `instances` are among `objects`, and have some area.
    SurfaceSampler(interop::BufferManager& buffers, compute::Kernels& kernels, const scene::Objects* objects,
                   const Instances& instances, std::size_t count);

    [[nodiscard]] bool is_of(const Instances& instances) const {
        return instances.transforms().bytes().lease == lease_ && instances.range().first == copies_.first &&
               instances.count() == copies_.count;
    }
    /// Within a phase, after the objects are posed. Once they are removed, `samples` stays as it was.
    void sample(unsigned seed, unsigned step);

    interop::Pool<Vertex> samples;

private:
    compute::Kernels& kernels_;
    const scene::Objects* objects_;
    scene::ObjectRange copies_;
    std::shared_ptr<const detail::Lease> lease_ = copies_.group->lease;
    interop::Pool<kernels::SurfaceTriangle> triangles_;
    interop::Pool<Vertex> corners_;
    compute::KernelState& sample_ = kernels_.load_own("particles/surface.cu", "sample_surface");
};

}  // namespace heddle::particles
