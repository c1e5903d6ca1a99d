#include "particles/show.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <cmath>

#include "scene/columns.h"

namespace heddle::particles {
namespace {

using kernels::Column;

Error refusal(const std::string& cause, const std::string& remedy = {}) {
    return {Blame::input, "show those points", cause, remedy};
}

/// Describes each lane of `numbers` as one of `columns`. Throws if there are too many lanes.
void split(const char* name, const Numbers& numbers, std::size_t count, const compute::Device& device,
           std::span<Column> columns) {
    if (numbers.first == nullptr || count == 0) return;
    if (numbers.lanes > 1 && columns.size() == 1) throw refusal(fmt::format("`{}` must be single numbers", name));
    const Column first = scene::column_of(numbers, count, device, "show those points", name);
    for (unsigned lane = 0; lane < numbers.lanes; ++lane)
        (columns[lane] = first).first += lane * core::size_of(numbers.scalar);
}

}  // namespace

kernels::ShowArgs plan_show(const PointSource& source, Span<float4> points, const compute::Device& device) {
    const std::size_t count = source.count.value_or(points.size);
    const bool has_axes = source.x.first != nullptr || source.y.first != nullptr || source.z.first != nullptr;
    if (count > points.size) throw refusal(fmt::format("`count` is {}, and there are {}", count, points.size));
    if (count > 0 &&
        (has_axes ? source.position.first != nullptr : source.position.first == nullptr || source.position.lanes < 2))
        throw refusal("they need either a `position` that is a vector, or `x`, `y` and `z`");
    const auto [x, y, z] = source.origin;
    if (!std::isfinite(x + y + z + source.scale + source.low + source.high))
        throw refusal("`low`, `high`, `origin` and `scale` must be finite");

    const auto shown = static_cast<unsigned>(count);
    const double inverse_range = source.high != source.low ? 1 / (source.high - source.low) : 0;
    kernels::ShowArgs args{{}, {}, {}, shown, {x, y, z}, source.scale, source.low, inverse_range, points};
    split("position", source.position, count, device, args.position);
    split("x", source.x, count, device, {&args.position[0], 1});
    split("y", source.y, count, device, {&args.position[1], 1});
    split("z", source.z, count, device, {&args.position[2], 1});
    split("value", source.value, count, device, args.value);
    split("live_count", source.live_count, 1, device, {&args.live_count, 1});
    return args;
}

}  // namespace heddle::particles
