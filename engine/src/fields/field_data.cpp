#include <algorithm>

#include "core/fields.h"
#include "core/type_fields.h"
#include "fields/drawing.h"

namespace heddle::fields {

FieldData data_of(const std::shared_ptr<interop::Storage>& storage, const core::Type& element,
                  const std::string& member, bool any_four) {
    const std::string wanted = member.empty() && element.role == core::TypeRole::vertex ? "position" : member;
    const std::vector<Field> all = core::fields_of(element);
    std::vector<Field> lanes;
    for (Field field : all) {
        const std::string_view rest = std::string_view(field.name).substr(std::min(wanted.size(), field.name.size()));
        if (!wanted.empty() && !(field.name.starts_with(wanted) && (rest.empty() || rest[0] == '.' || rest[0] == '[')))
            continue;
        field.name = std::string(rest.substr(rest.starts_with('.') ? 1 : 0));
        if (field.scalar == Scalar::color) field.scalar = Scalar::uint8;
        lanes.push_back(field);
    }
    const auto is_lane = [&](const Field& field) {
        const auto i = static_cast<std::size_t>(&field - lanes.data());
        const bool is_named_so = lanes.size() == 1 || (any_four && lanes.size() == 4) ||
                                 field.name == std::string(1, "xyzw"[i]) || field.name == std::string(1, "rgba"[i]) ||
                                 field.name == fmt::format("[{}]", i);
        return is_named_so && field.scalar == lanes[0].scalar && field.scalar <= Scalar::uint64 && !field.is_guess &&
               field.offset_bytes == lanes[0].offset_bytes + i * core::size_of(field.scalar);
    };
    if (lanes.empty() || lanes.size() > 4 || !std::ranges::all_of(lanes, is_lane)) {
        const bool has_members = all.size() > 1 && !all[0].name.empty() && !all[0].is_guess;
        throw Error(
            Blame::input, "draw " + storage->name + (member.empty() ? "" : '.' + member),
            lanes.empty()
                ? fmt::format("{} has no such member", element.name)
                : fmt::format("it holds {}, and this draws floats, doubles, integers or vectors of them", element.name),
            has_members ? fmt::format("Name a member, as in {}.{}.", storage->name, all[0].name) : "");
    }
    FieldData data;
    data.buffer = {storage, 0, storage->used_bytes};
    data.offset_bytes = lanes[0].offset_bytes;
    data.numbers.stride_bytes = element.size_bytes;
    data.numbers.scalar = lanes[0].scalar;
    data.numbers.lanes = static_cast<unsigned>(std::min<std::size_t>(lanes.size(), 3));
    return data;
}

}  // namespace heddle::fields
