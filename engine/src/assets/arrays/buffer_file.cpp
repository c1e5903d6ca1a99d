#include "assets/arrays/buffer_file.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "assets/arrays/npy_file.h"
#include "assets/images.h"
#include "assets/model_data.h"
#include "core/fields.h"
#include "core/os/machine.h"
#include "core/srgb.h"
#include "core/type_fields.h"

namespace heddle::assets {
namespace {

using core::Dimensions;

bool is_real(const Field& field) {
    return field.scalar == Scalar::float32 || field.scalar == Scalar::float64 || field.scalar == Scalar::word;
}

Dimensions without_ones(Dimensions dimensions) {
    std::erase(dimensions, 1);
    return dimensions;
}

/// Writes numbers into a buffer's bytes, and refuses any that its type cannot hold.
class Converter {
public:
    explicit Converter(const BufferLayout& layout) : buffer(layout), fields(core::fields_of(*layout.element)) {
        for (const std::size_t size : layout.dimensions) count *= size;
        if (std::ranges::count(fields, Scalar::pointer, &Field::scalar) > 0)
            throw Invalid(layout.name + " holds pointers");
    }

    void put(std::size_t element, const Field& field, long double value) {
        if (bytes.empty()) bytes.resize(count * buffer.element->size_bytes);
        core::with_type(field.scalar, [&]<class T>(T /*zero*/) {
            const long double highest =
                buffer.element->kind == core::TypeKind::boolean ? 1 : std::numeric_limits<T>::max();
            if (std::isfinite(value) && (value < std::numeric_limits<T>::lowest() || value > highest))
                throw Invalid(fmt::format("its element {} is {:g}, which does not fit {}'s {}", element,
                                          static_cast<double>(value), buffer.name, buffer.element->name));
            const auto number = static_cast<T>(value);
            std::memcpy(&bytes[element * buffer.element->size_bytes + field.offset_bytes], &number, sizeof(T));
        });
    }

    [[nodiscard]] Invalid wrong_shape(const std::string& found, std::size_t lanes, const Dimensions& sizes) const {
        Dimensions wanted = buffer.dimensions;
        if (lanes > 1) wanted.push_back(lanes);
        return Invalid(fmt::format(
            "{}, and {}, of {}, has the shape {}{}", found, buffer.name, buffer.element->name, core::npy_shape(wanted),
            buffer.dimensions.size() == 1 && sizes.size() > 1 ? ". A BUFFER takes up to three sizes, x first"
                                                              : ". NumPy lists the sizes with x last"));
    }

    const BufferLayout& buffer;
    const std::vector<Field> fields;
    std::size_t count = 1;
    std::string bytes;
};

void require_kind(const NpyFile& file, const NpyNumber& number, const Field& field, const BufferLayout& buffer) {
    if (number.kind == 'f' && !is_real(field))
        throw Invalid(fmt::format("it holds {}, and {} holds {}, whose {} an integer. Convert it with astype",
                                  file.type, buffer.name, buffer.element->name,
                                  field.name.empty() ? "value is" : field.name + " is"));
}

std::string convert_structured(const NpyFile& file, Converter& out) {
    const BufferLayout& buffer = out.buffer;
    if (without_ones(file.dimensions) != without_ones(buffer.dimensions))
        throw out.wrong_shape("it has the shape " + core::npy_shape(file.dimensions), 1, file.dimensions);
    if (file.numbers.empty() && file.element_bytes == buffer.element->size_bytes && !core::is_plain(*buffer.element)) {
        for (std::size_t i = 0; i < out.count; ++i) out.bytes.append(file.element(i), file.element_bytes);
        return std::move(out.bytes);
    }
    for (const Field& field : out.fields) {
        const auto number = std::ranges::find_if(file.numbers, [&](const NpyNumber& each) {
            return each.name == field.name || each.name == "value" + field.name;
        });
        if (number == file.numbers.end() || file.numbers.size() != out.fields.size())
            throw Invalid(fmt::format("its elements have {} numbers, and those of {}, of {}, have {}{}",
                                      file.numbers.size(), buffer.name, buffer.element->name, out.fields.size(),
                                      number == file.numbers.end() ? ". It lacks '" + field.name + "'" : ""));
        require_kind(file, *number, field, buffer);
        for (std::size_t i = 0; i < out.count; ++i) out.put(i, field, number->value_in(file.element(i)));
    }
    return std::move(out.bytes);
}

std::string convert_npy(const NpyFile& file, Converter& out) {
    if (file.is_structured || file.numbers.empty()) return convert_structured(file, out);
    const BufferLayout& buffer = out.buffer;
    const std::size_t lanes = out.fields.size(), each = file.numbers.size();
    if (!core::is_plain(*buffer.element) || (file.is_complex && lanes != 2))
        throw Invalid(fmt::format("it holds {}, and {} holds {}", file.type, buffer.name, buffer.element->name));
    // What follows the buffer's own sizes must make one element, as (3, 3) does a matrix.
    const Dimensions found = without_ones(file.dimensions), wanted = without_ones(buffer.dimensions);
    if (file.count * each != out.count * lanes || found.size() < wanted.size() ||
        !std::equal(wanted.begin(), wanted.end(), found.begin()))
        throw out.wrong_shape("it has the shape " + core::npy_shape(file.dimensions), lanes / each, file.dimensions);
    const NpyNumber& first = file.numbers[0];
    require_kind(file, first, out.fields[0], buffer);
    if (is_real(out.fields[0]) && first.kind == 'f' && first.size_bytes == core::size_of(out.fields[0].scalar) &&
        !first.is_big_endian && !file.is_fortran)
        return std::string(file.data);
    for (std::size_t i = 0; i < out.count * lanes; ++i)
        out.put(i / lanes, out.fields[i % lanes], file.numbers[i % each].value_in(file.element(i / each)));
    return std::move(out.bytes);
}

std::string convert_image(std::string_view bytes, Converter& out) {
    const BufferLayout& buffer = out.buffer;
    const std::size_t lanes = out.fields.size();
    const Size size = measure_image(bytes);
    const Dimensions found{static_cast<std::size_t>(size.height), static_cast<std::size_t>(size.width)};
    if (without_ones(found) != without_ones(buffer.dimensions))
        throw out.wrong_shape(fmt::format("it is {}x{} pixels, or {}", size.width, size.height, core::npy_shape(found)),
                              1, found);
    if (!core::is_plain(*buffer.element) || lanes == 2 || lanes > 4)
        throw Invalid(fmt::format("it is an image, and {} holds {}, not 1, 3 or 4 like numbers", buffer.name,
                                  buffer.element->name));
    const DeepImage image = decode_deep_image(bytes);
    for (std::size_t i = 0; i < out.count; ++i) {
        const std::array<unsigned short, 4>& pixel = image.pixels[i];
        if (lanes == 1 && (pixel[0] != pixel[1] || pixel[0] != pixel[2]))
            throw Invalid(
                fmt::format("it is in colour, and {} holds one {} a pixel. Use uchar4 or float4, or a grey image",
                            buffer.name, buffer.element->name));
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const double share = 1.0 * pixel[lane] / image.highest;
            const bool is_light = lanes > 1 && lane < 3;
            out.put(i, out.fields[lane],
                    !is_real(out.fields[0]) ? pixel[lane]
                    : is_light              ? core::from_srgb(static_cast<float>(share))
                                            : share);
        }
    }
    return std::move(out.bytes);
}

}  // namespace

std::string read_buffer_file(const os::Path& path, const BufferLayout& buffer) try {
    // There must be room for the converted copy too.
    const std::string bytes = os::read_file(path, os::available_memory_bytes() / 3);
    Converter out(buffer);
    if (NpyFile::is_one(bytes)) return convert_npy(NpyFile(bytes), out);
    if (bytes.starts_with("PK")) throw Invalid("it is an archive, such as .npz or .pt. Save one array with numpy.save");
    if (path.extension() == ".npy") throw Invalid("it does not start as a .npy file does");
    return convert_image(bytes, out);
} catch (const Invalid& invalid) {
    throw Error(Blame::input, fmt::format("use {} for {}", path.string(), buffer.name), invalid.what());
}

}  // namespace heddle::assets
