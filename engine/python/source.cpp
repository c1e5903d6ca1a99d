#include "source.h"

#include <bit>

namespace heddle::python {

ArrayKernels::ArrayKernels(Engine& engine)
    : pack(engine.load_kernel("python/arrays.cu", "pack_array")),
      bound(engine.load_kernel("python/arrays.cu", "bound_array")),
      copy_faces(engine.load_kernel("python/arrays.cu", "copy_faces")),
      copy_vertices(engine.load_kernel("python/arrays.cu", "copy_vertices")),
      keys(engine.make_buffer<BoundKeys>(1, "bounds of an array")) {}

std::optional<std::size_t> Source::row_stride() const {
    const std::ptrdiff_t size = size_of(array.type);
    if (packed_type(array.type) != array.type || (lanes > 1 && array.strides_bytes.back() != size)) return std::nullopt;
    std::ptrdiff_t stride = 0, rows = 1;
    for (std::size_t k = array.shape.size() - (lanes > 1 ? 1 : 0); k-- > 0; rows *= array.shape[k]) {
        if (rows == 1) stride = array.strides_bytes[k];
        if (array.shape[k] > 1 && array.strides_bytes[k] != stride * rows) return std::nullopt;
    }
    if (rows == 1) return size * lanes;
    return stride > 0 && stride <= 1 << 30 ? std::optional(static_cast<std::size_t>(stride)) : std::nullopt;
}

void Source::reserve(Engine& engine) {
    is_uploaded_ = !array.is_on_gpu && engine.info().backend == Backend::cuda;
    const bool is_packed = is_uploaded_ || needs_one_address || !row_stride();
    const std::size_t words = is_packed ? array.count() * size_of(packed_type(array.type)) / 8 + 1 : 0;
    if (packed_.size() != words)
        packed_ =
            is_packed ? engine.make_buffer<unsigned long long>(words, "a packed array") : Buffer<unsigned long long>();
}

void Source::stage(Frame& frame, const ArrayKernels& kernels) {
    view = array.view();
    numbers.lanes = std::min(lanes, 3U);
    numbers.scalar = static_cast<Scalar>(packed_type(array.type));
    if (packed_.size() == 0) {
        numbers.first = array.first;
        numbers.stride_bytes = *row_stride();
        return;
    }
    const Number type = packed_type(array.type);
    const detail::BufferBytes used = packed_.bytes().part(0, view.count(), size_of(type));
    if (!is_uploaded_) {
        frame.launch(kernels.pack, view.count(), view, frame.span(packed_));
    } else if (array.is_contiguous() && type == array.type) {
        used.write(array.first);
    } else {
        std::vector<unsigned long long> words(packed_.size());
        for (unsigned i = 0; i < view.count(); ++i) view.pack(i, words.data());
        used.write(words.data());
    }
    numbers.first = frame.span(packed_).data;
    numbers.stride_bytes = std::size_t{lanes} * size_of(type);
    view = {static_cast<const char*>(numbers.first), {0, 0, 0, size_of(type)}, {1, 1, 1, view.count()}, type};
}

std::array<Range, 3> Source::bounds(Frame& frame, const ArrayKernels& kernels) const {
    frame.clear(kernels.keys);
    frame.launch(kernels.bound, std::min(view.count() / lanes, 1U << 17U), view, lanes, frame.span(kernels.keys));
    const BoundKeys keys = kernels.keys.read()[0];
    // Undoes `ordered_bits` in arrays.cu.
    const auto value_of = [](unsigned long long key) {
        return key == 0 ? 0 : std::bit_cast<double>(key >> 63U != 0 ? key & ~(1ULL << 63U) : ~key);
    };
    std::array<Range, 3> ranges;
    for (std::size_t lane = 0; lane < 3; ++lane)
        ranges[lane] = {-value_of(keys.negated_low[lane]), value_of(keys.high[lane])};
    return ranges;
}

}  // namespace heddle::python
