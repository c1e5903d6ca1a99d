#include "arguments.h"

#include <bit>
#include <cstring>
#include <iterator>

namespace heddle::python {
namespace {

using detail::TypeKind;

/// For each Number but the 16-bit floats, as in `detail::scalar_code`.
constexpr std::string_view scalar_codes = "fdbBhHiIqQ";

/// The one type of all its scalars, if it is a number, or a struct or an array of like numbers with no padding.
std::optional<Number> number_in(const KernelInfo::Parameter& parameter) {
    if (parameter.type == "__half" || parameter.type == "__half2") return Number::float16;
    if (parameter.type == "__nv_bfloat16" || parameter.type == "__nv_bfloat162") return Number::bfloat16;
    const std::string& scalars = parameter.scalars;
    const std::size_t index = scalars.empty() ? std::string::npos : scalar_codes.find(scalars[0]);
    if (index == std::string::npos || scalars.find_first_not_of(scalars[0]) != std::string::npos) return std::nullopt;
    const Number type{static_cast<unsigned>(index)};
    if (scalars.size() < detail::max_scalars && scalars.size() * size_of(type) != parameter.size_bytes)
        return std::nullopt;
    return type;
}

}  // namespace

Arguments::Arguments(Engine& engine, KernelInfo kernel, const py::tuple& given)
    : kernel_(std::move(kernel)), values_(kernel_.parameters.size()) {
    if (given.size() != values_.size())
        throw py::type_error(kernel_.name + " takes " + std::to_string(values_.size()) + " arguments, and was given " +
                             std::to_string(given.size()) + '.');
    for (std::size_t i = 0; i < values_.size(); ++i)
        kernel_.parameters[i].refers() ? take_array(engine, i, given[i]) : take_numbers(i, given[i]);
    join_regions();
}

std::string Arguments::label(std::size_t parameter) const {
    const std::string& name = kernel_.parameters[parameter].name;
    return "Argument " + (name.empty() ? std::to_string(parameter + 1) : '`' + name + '`') + " of " + kernel_.name;
}

void Arguments::take_array(Engine& engine, std::size_t parameter, const py::handle& object) {
    if (object.is_none()) return;
    const KernelInfo::Parameter& wanted = kernel_.parameters[parameter];
    const std::string name = label(parameter);
    const Array& array = values_[parameter].array = Array(object, name, engine, false);
    const std::optional<Number> type = number_in(wanted);
    if (!type)
        throw py::type_error(name + " points to " + wanted.type +
                             ". From Python, a kernel takes arrays of numbers, or of vectors such as float3.");
    if (*type != array.type)
        throw py::type_error(name + " points to " + wanted.type + ", so the array must hold " + to_string(*type) +
                             ", and not " + to_string(array.type) + ". Convert it, or change the kernel.");
    const std::size_t lanes = wanted.size_bytes / size_of(*type);
    if (lanes > 1 && (array.shape.empty() || static_cast<std::size_t>(array.shape.back()) != lanes))
        throw py::value_error(name + " points to " + wanted.type + ", so the array's last dimension must be " +
                              std::to_string(lanes) + ". Its shape is " + array.shape_text() + '.');
    if (!array.is_contiguous() || std::bit_cast<std::uintptr_t>(array.first) % wanted.alignment != 0)
        throw py::value_error(name + " must be contiguous in C order, and aligned to " +
                              std::to_string(wanted.alignment) +
                              " bytes. Pass a copy, as from ascontiguousarray or contiguous().");
    if (array.is_read_only && !wanted.is_read_only)
        throw py::value_error(name +
                              " is a read-only array. Make the parameter const, or pass an array that can be written.");
    if (array.count() > 0)
        regions_.push_back({array.first, array.size_bytes(), parameter, array.is_on_gpu, !wanted.is_read_only});
}

void Arguments::take_numbers(std::size_t parameter, const py::handle& object) {
    const KernelInfo::Parameter& wanted = kernel_.parameters[parameter];
    const std::optional<Number> type = number_in(wanted);
    const std::string start = label(parameter) + " is of type " + wanted.type;
    if (!type || packed_type(*type) != *type || wanted.size_bytes > sizeof(Value::bytes))
        throw py::type_error(start + ". From Python, a kernel takes numbers, and vectors such as float3.");
    const std::size_t lanes = wanted.size_bytes / size_of(*type);
    const std::string format =
        '=' + std::to_string(lanes) + (wanted.kind == TypeKind::boolean ? '?' : wanted.scalars[0]);
    try {
        // Python's own packing refuses a float for an integer, and a number that does not fit.
        const py::tuple numbers =
            wanted.is_number ? py::make_tuple(object) : py::tuple(py::reinterpret_borrow<py::object>(object));
        py::module_::import("struct")
            .attr("pack")(format, *numbers)
            .cast<std::string>()
            .copy(values_[parameter].bytes.data(), wanted.size_bytes);
    } catch (py::error_already_set& error) {
        if (!error.matches(PyExc_Exception)) throw;
        throw py::type_error(start + ", and cannot take this " + Py_TYPE(object.ptr())->tp_name + ": " +
                             py::str(error.value()).cast<std::string>() + '.');
    }
}

void Arguments::join_regions() {
    std::ranges::sort(regions_, {}, &Region::first);
    std::vector<Region> joined;
    for (const Region& region : regions_) {
        if (joined.empty() || region.first >= joined.back().first + joined.back().size_bytes) {
            joined.push_back(region);
            continue;
        }
        Region& last = joined.back();
        const auto offset = static_cast<std::size_t>(region.first - last.first);
        const std::size_t element_bytes = kernel_.parameters[last.parameter].size_bytes;
        last.size_bytes = std::max(last.size_bytes, offset + region.size_bytes);
        last.is_written = last.is_written || region.is_written;
        if (last.size_bytes % element_bytes != 0)
            throw py::value_error(label(region.parameter) + " overlaps an array of another type. Pass a copy of it.");
    }
    regions_ = std::move(joined);
}

void Arguments::lend(Engine& engine) {
    for (Region& region : regions_) {
        const KernelInfo::Parameter& parameter = kernel_.parameters[region.parameter];
        const std::size_t count = region.size_bytes / parameter.size_bytes;
        const std::string name = parameter.name.empty() ? "an array" : parameter.name;
        region.is_uploaded = !region.is_on_gpu && engine.info().backend == Backend::cuda;
        region.buffer = region.is_uploaded
                            ? allocate_like(engine, region)
                            : Buffer<char>(engine.borrow(region.first, count, parameter.element(), name));
        if (region.is_uploaded) region.buffer.write({region.first, region.size_bytes});
    }
}

Buffer<char> Arguments::allocate_like(Engine& engine, const Region& region) const {
    const KernelInfo::Parameter& parameter = kernel_.parameters[region.parameter];
    return Buffer<char>(engine.allocate(region.size_bytes / parameter.size_bytes, parameter.element(),
                                        parameter.name.empty() ? "an array" : parameter.name));
}

bool Arguments::keep_inputs(Engine& engine, KeptInputs& kept, bool keeps_large) const {
    constexpr std::size_t max_kept_bytes = 64U << 20U;
    KeptInputs before = std::exchange(kept, {});
    for (const Region& region : regions_) {
        if (!region.is_written || (region.size_bytes > max_kept_bytes && !keeps_large)) continue;
        const auto& [old, old_bytes] = before[region.parameter];
        kept[region.parameter] = {old_bytes == region.size_bytes ? old : allocate_like(engine, region),
                                  region.size_bytes};
    }
    engine.compute([&](Frame& frame) {
        for (const Region& region : regions_) {
            if (kept.contains(region.parameter)) frame.copy(region.buffer, kept[region.parameter].first);
        }
    });
    return std::ranges::count_if(regions_, &Region::is_written) == std::ssize(kept);
}

void Arguments::use_copies(Engine& engine, const KeptInputs& kept) {
    for (Region& region : regions_) {
        region.copy = allocate_like(engine, region);
        const auto found = kept.find(region.parameter);
        if (found != kept.end() && found->second.second == region.size_bytes) region.buffer = found->second.first;
    }
}

void Arguments::launch(Frame& frame, const Kernel& kernel, const std::optional<LaunchShape>& shape, std::size_t count) {
    for (const Region& region : regions_) {
        if (region.copy.size() > 0) frame.copy(region.buffer, region.copy);
    }
    std::vector<detail::Argument> arguments;
    for (std::size_t i = 0; i < values_.size(); ++i) {
        const KernelInfo::Parameter& parameter = kernel_.parameters[i];
        const Array& array = values_[i].array;
        arguments.push_back(
            {values_[i].bytes.data(), {parameter.refers() ? TypeKind::span : parameter.kind, parameter.element()}});
        if (array.first == nullptr || array.count() == 0) continue;
        const Region& region = *std::prev(std::ranges::upper_bound(regions_, array.first, {}, &Region::first));
        Span<char> span = frame.span(region.copy.size() > 0 ? region.copy : region.buffer);
        span.data += array.first - region.first;
        span.size = static_cast<unsigned>(array.size_bytes() / parameter.size_bytes);
        std::memcpy(values_[i].bytes.data(), &span, sizeof(span));
    }
    frame.submit(kernel, shape ? &*shape : nullptr, count, arguments, true);
}

void Arguments::fetch() const {
    for (const Region& region : regions_) {
        if (region.is_uploaded && region.is_written) region.buffer.bytes().read(region.first);
    }
}

}  // namespace heddle::python
