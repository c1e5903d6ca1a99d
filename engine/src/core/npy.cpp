#include "core/npy.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/fields.h"
#include "core/type_fields.h"

namespace heddle::core {
namespace {

/// numpy.load refuses a header of over 10,000 bytes.
constexpr std::size_t max_description_bytes = 9800;

std::string npy_type(Scalar scalar) {
    return with_type(scalar, [](auto zero) {
        using T = decltype(zero);
        const char kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
        return fmt::format("'{}{}{}'", sizeof(T) == 1 ? '|' : '<', kind, sizeof(T));
    });
}

/// Builds a NumPy structured dtype. Padding is a member with no name, which NumPy skips.
class Record {
public:
    void add(const std::string& name, const std::string& type, std::size_t offset_bytes, std::size_t size_bytes) {
        pad_to(offset_bytes);
        members_ += fmt::format("('{}', {}), ", name, type);
        done_ = offset_bytes + size_bytes;
    }
    std::string finish(std::size_t size_bytes) {
        pad_to(size_bytes);
        return '[' + members_ + ']';
    }

private:
    void pad_to(std::size_t offset_bytes) {
        if (offset_bytes > done_) members_ += fmt::format("('', '|V{}'), ", offset_bytes - done_);
    }

    std::string members_;
    std::size_t done_ = 0;
};

/// A dtype with a member for each scalar, as in "v[2].x".
std::string flat(const std::vector<Field>& fields, std::size_t size_bytes) {
    Record record;
    for (const Field& field : fields)
        record.add(field.name, npy_type(field.scalar), field.offset_bytes, size_of(field.scalar));
    return record.finish(size_bytes);
}

/// A dtype that keeps the type's nested arrays and structs.
std::string nested(const Type& type) {
    if (type.kind == TypeKind::span) return "[('data', '<u8'), ('size', '<u4'), ('', '|V4')]";
    if (type.kind != TypeKind::structure) return npy_type(fields_of(type)[0].scalar);
    Record record;
    for (const Type::Member& part : type.parts) {
        const Type* element = part.type.get();
        std::string shape;
        for (; element->kind == TypeKind::array; element = element->element.get())
            shape += fmt::format("{},", element->count());
        record.add(part.name, nested(*element) + (shape.empty() ? "" : ", (" + shape + ')'), part.offset_bytes,
                   part.type->size_bytes);
    }
    return record.finish(type.size_bytes);
}

std::string structured(const Type& type, const std::vector<Field>& fields) {
    if (std::string text = flat(fields, type.size_bytes); text.size() <= max_description_bytes) return text;
    const Type whole{.kind = TypeKind::structure,
                     .size_bytes = type.size_bytes,
                     .parts = {{"value", 0, std::make_shared<Type>(type)}}};
    if (std::string text = nested(type.kind == TypeKind::array ? whole : type); text.size() <= max_description_bytes)
        return text;
    return fmt::format("'|V{}'", type.size_bytes);
}

}  // namespace

std::string npy_shape(const Dimensions& dimensions) {
    std::string text;
    for (const std::size_t size : dimensions) text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
    return '(' + text + (dimensions.size() == 1 ? ",)" : ")");
}

bool is_plain(const Type& element) {
    const std::vector<Field> fields = fields_of(element);
    return fields.size() * size_of(fields[0].scalar) == element.size_bytes &&
           std::ranges::all_of(fields, [&](const Field& f) { return f.scalar == fields[0].scalar; });
}

std::string npy_header(const Type& element, Dimensions dimensions) {
    const std::vector<Field> fields = fields_of(element);
    if (is_plain(element) && fields.size() > 1) dimensions.push_back(fields.size());
    std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}",
                                   is_plain(element) ? npy_type(fields[0].scalar) : structured(element, fields),
                                   npy_shape(dimensions));
    // Version 3 has a 32-bit length and UTF-8 names. Version 1 is what other tools read.
    const bool is_ascii = std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
    const std::size_t length_bytes = is_ascii ? 2 : 4;
    text.append(63 - (8 + length_bytes + text.size()) % 64, ' ') += '\n';
    std::string header = std::string("\x93NUMPY") + (is_ascii ? '\1' : '\3') + '\0';
    for (std::size_t i = 0; i < length_bytes; ++i) header += static_cast<char>(text.size() >> (8 * i));
    return header + text;
}

}  // namespace heddle::core
