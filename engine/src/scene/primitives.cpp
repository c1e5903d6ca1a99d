#include "scene/primitives.h"

#include <fmt/core.h>

#include "kernels/common/radix_sort_args.h"
#include "kernels/common/sort_args.h"

namespace heddle::scene {

using kernels::ReduceArgs, kernels::Reduction;
using Type = kernels::Column::Type;

template <class T>
Span<T> Primitives::scratch(const std::string& name, std::size_t count) {
    std::shared_ptr<interop::Storage>& storage = scratch_[name];
    // Doubling, so that an array which grows a little in each frame seldom needs more.
    if (!storage || storage->used_bytes < count * sizeof(T))
        storage = buffers_.create(name, std::max(count * sizeof(T), storage ? 2 * storage->used_bytes : 0),
                                  interop::Role::compute, detail::element_type<T>());
    return buffers_.span<T>(*storage, {0, count * sizeof(T)});
}

template <class Args>
void Primitives::run(const char* file, const char* kernel, std::size_t count, const Args& args) {
    compute::KernelState*& loaded = loaded_[kernel];
    if (loaded == nullptr) loaded = &kernels_.load_own(file, kernel);
    kernels_.run(*loaded, count, args);
}

Primitives::Array Primitives::tiles_of(Array from, std::size_t level) {
    const unsigned count = (from.count - 1) / ReduceArgs::tile_size + 1;
    if (from.column().is_real())
        return {reinterpret_cast<char*>(scratch<double>(fmt::format("real tiles {}", level), count).data), count, 8,
                Type::float64};
    return {reinterpret_cast<char*>(scratch<long long>(fmt::format("integer tiles {}", level), count).data), count, 8,
            from.type == Type::uint64 ? Type::uint64 : Type::int64};
}

void Primitives::reduce(Array from, Array to, Reduction reduction, std::size_t level) {
    const bool is_last = from.count <= ReduceArgs::tile_size;
    const Array results = is_last ? to : tiles_of(from, level);
    const ReduceArgs args{from.column(), from.count, reduction, results.first, results.type, false, {}};
    run("common/reduce.cu", "reduce_numbers", args.tiles(), args);
    if (!is_last) reduce(results, to, reduction, level + 1);
}

void Primitives::scan(Array from, Array to, bool is_inclusive, std::size_t level) {
    ReduceArgs args{from.column(), from.count, Reduction::sum, to.first, to.type, is_inclusive, {}};
    if (args.tiles() > 1) {
        const Array sums = tiles_of(from, level);
        run("common/reduce.cu", "reduce_numbers", sums.count,
            ReduceArgs{from.column(), from.count, Reduction::sum, sums.first, sums.type, false, {}});
        scan(sums, sums, false, level + 1);
        args.before = sums.column();
    }
    run("common/reduce.cu", "scan_numbers", args.tiles(), args);
}

void Primitives::sort(Array keys, const std::optional<Array>& values) {
    using kernels::RadixArgs;
    if (keys.count == 0) return;
    const auto side = [&](const std::string& name) {
        return kernels::SortedKeys{scratch<unsigned long long>("sort keys " + name, keys.count),
                                   scratch<unsigned>("sort order " + name, keys.count)};
    };
    const std::size_t tiles = (keys.count - 1) / RadixArgs::tile_size + 1;
    RadixArgs args{side("a"), side("b"), scratch<unsigned>("sort counts", tiles * RadixArgs::digits), 0};
    const Array counts{reinterpret_cast<char*>(args.counts.data), args.counts.size, sizeof(unsigned), Type::uint32};
    run("common/radix_sort.cu", "encode_keys", keys.count, kernels::KeyArgs{keys.column(), args.from});
    for (; args.shift < 8 * keys.element_bytes; args.shift += 8, std::swap(args.from, args.to)) {
        run("common/radix_sort.cu", "count_digits", tiles, args);
        scan(counts, counts, false);
        run("common/radix_sort.cu", "scatter_digits", tiles, args);
    }
    const auto reorder = [&](Array array) {
        const unsigned words_each = array.element_bytes / 4;
        const Span<unsigned> moved = scratch<unsigned>("sorted words", std::size_t{array.count} * words_each);
        run("common/sort.cu", "gather", moved.size,
            kernels::GatherArgs{
                args.from.order, {reinterpret_cast<unsigned*>(array.first), moved.size, 0}, moved, words_each});
        buffers_.device().copy(array.first, moved.data, moved.size * sizeof(unsigned));
    };
    reorder(keys);
    if (values) reorder(*values);
}

void Primitives::swap(interop::Storage& a, interop::Storage& b) {
    if (a.role == interop::Role::compute && b.role == interop::Role::compute)
        return interop::BufferManager::exchange(a, b);
    const interop::Range all{0, a.used_bytes};
    run("common/reduce.cu", "swap_bytes", a.used_bytes,
        kernels::SwapArgs{buffers_.span<unsigned char>(a, all), buffers_.span<unsigned char>(b, all)});
}

}  // namespace heddle::scene
