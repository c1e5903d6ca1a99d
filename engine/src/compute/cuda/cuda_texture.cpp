#include "compute/cuda/cuda_device.h"

namespace heddle::compute {
namespace {

using Channel = simulator::Texture::Channel;

CUarray_format format_of(const simulator::Texture& texture) {
    constexpr std::array unsigned_formats{CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16,
                                          CU_AD_FORMAT_UNSIGNED_INT32};
    constexpr std::array signed_formats{CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16, CU_AD_FORMAT_SIGNED_INT32};
    if (texture.channel == Channel::floating) return CU_AD_FORMAT_FLOAT;
    return (texture.channel == Channel::signed_integer ? signed_formats : unsigned_formats)[texture.channel_bytes / 2];
}

CUDA_TEXTURE_DESC sampling_of(const simulator::Texture& texture) {
    // In the order of the simulator's.
    constexpr std::array modes{CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_MIRROR,
                               CU_TR_ADDRESS_MODE_BORDER};
    CUDA_TEXTURE_DESC sampling{};
    for (std::size_t i = 0; i < 3; ++i)
        sampling.addressMode[i] = modes[static_cast<std::size_t>(texture.address_modes[i])];
    sampling.filterMode = texture.is_linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    if (texture.has_normalised_coordinates) sampling.flags |= CU_TRSF_NORMALIZED_COORDINATES;
    if (texture.channel != Channel::floating && !texture.reads_normalised) sampling.flags |= CU_TRSF_READ_AS_INTEGER;
    return sampling;
}

class CudaTexture final : public Texture {
public:
    CudaTexture(Device& device, CudaContext& cuda, const simulator::Texture& described, unsigned rank,
                const std::string& what)
        : Texture(device.textures, described), device_(device), cuda_(cuda) {
        const Device::Memory zeros = device.allocate(size_bytes(), what);
        const auto [width, height, depth] = description.size;
        const CUDA_ARRAY3D_DESCRIPTOR shape{
            width, rank > 1 ? height : 0, rank > 2 ? depth : 0, format_of(description), description.channels, 0};
        CUarray array = nullptr;
        cuda.check(cuda.cuArray3DCreate(&array, &shape), "make room for", what);
        array_ = {cuda, array, [](CudaContext& c, CUarray a) { c.cuArrayDestroy(a); }};

        CUDA_RESOURCE_DESC resource{};
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = array;
        const CUDA_TEXTURE_DESC sampling = sampling_of(description);
        CUtexObject object = 0;
        cuda.check(cuda.cuTexObjectCreate(&object, &resource, &sampling, nullptr), "make", what);
        object_ = {cuda, object, [](CudaContext& c, CUtexObject o) { c.cuTexObjectDestroy(o); }};
        description.handle = object;
        CudaTexture::write(zeros.get().address);
        device.finish();
        device.memory_tracker.add(profile::MemoryTracker::key_of(array), what, MemoryUse::Place::cuda, size_bytes());
    }

    ~CudaTexture() override {
        static_cast<void>(device_.has_faulted());  // It waits for the kernels that may be reading it, and never throws.
        device_.memory_tracker.remove(profile::MemoryTracker::key_of(array_.get()));
    }

    void write(const void* texels) override {
        CUDA_MEMCPY3D copy = whole();
        copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
        copy.srcDevice = to_device(texels);
        copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
        copy.dstArray = array_.get();
        cuda_.check(cuda_.cuMemcpy3DAsync(&copy, cuda_.stream.get()), "copy to a texture");
    }

    void read(void* texels) const override {
        CUDA_MEMCPY3D copy = whole();
        copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
        copy.srcArray = array_.get();
        copy.dstMemoryType = CU_MEMORYTYPE_HOST;
        copy.dstHost = texels;
        device_.finish();
        cuda_.check(cuda_.cuMemcpy3DAsync(&copy, cuda_.stream.get()), "copy from a texture");
        device_.finish();
    }

private:
    [[nodiscard]] CUDA_MEMCPY3D whole() const {
        CUDA_MEMCPY3D copy{};
        const auto [width, height, depth] = description.size;
        copy.WidthInBytes = std::size_t{width} * description.channels * description.channel_bytes;
        copy.srcPitch = copy.dstPitch = copy.WidthInBytes;
        copy.Height = copy.srcHeight = copy.dstHeight = height;
        copy.Depth = depth;
        return copy;
    }

    Device& device_;
    CudaContext& cuda_;
    core::Handle<CudaContext, CUarray> array_;
    core::Handle<CudaContext, CUtexObject> object_;
};

}  // namespace

std::unique_ptr<Texture> make_cuda_texture(Device& device, CudaContext& cuda, const simulator::Texture& description,
                                           unsigned rank, const std::string& what) {
    return std::make_unique<CudaTexture>(device, cuda, description, rank, what);
}

}  // namespace heddle::compute
