#include "compute/module.h"

#include <algorithm>

#include "compute/source/assembly.h"

namespace heddle::compute {

Function* Module::find(std::string_view name) const {
    const source::KernelEntry* entry = manifest.find(name);
    return entry != nullptr ? functions[static_cast<std::size_t>(entry - manifest.kernels.data())].get() : nullptr;
}

BufferSizes Module::buffer_sizes() const {
    BufferSizes sizes;
    for (const Item& item : scene_items) {
        if (item.kind == detail::SceneItemKind::buffer) sizes[item.name] = {item.extent[0], item.element->size_bytes};
    }
    return sizes;
}

void Module::read_tables(const unsigned long long* type_words, const detail::TunableInfo* tunable_infos,
                         const detail::SceneItem* items, const FunctionMaker& make_function) {
    types = core::TypeTable(type_words);
    auto list = types.lists.begin();
    for (std::size_t i = 0; i < manifest.kernels.size(); ++i)
        functions.push_back(
            make_function(i, manifest.kernels[i].is_companion() ? std::vector<core::TypePtr>() : *list++));
    for (std::size_t i = 0; i < manifest.tunables.size(); ++i)
        tunables.push_back({manifest.tunables[i].name, manifest.tunables[i].help, tunable_infos[i]});
    for (std::size_t i = 0; i < manifest.items.size(); ++i) {
        const bool is_buffer = items[i].kind == detail::SceneItemKind::buffer;
        scene_items.push_back({items[i], manifest.items[i], is_buffer ? list++->at(0) : nullptr});
    }
}

std::vector<VariablePair> pair_variables(const std::map<std::string, MemoryRange>& from,
                                         const std::map<std::string, MemoryRange>& to) {
    std::vector<VariablePair> pairs;
    for (const auto& [symbol, range] : from) {
        const std::string name = source::variable_named_by(symbol);
        const auto is_alike = [&, size_bytes = range.size_bytes](const auto& other) {
            return other.second.size_bytes == size_bytes && source::variable_named_by(other.first) == name;
        };
        auto found = to.find(symbol);
        if (found == to.end() && std::ranges::count_if(to, is_alike) == 1 && std::ranges::count_if(from, is_alike) == 1)
            found = std::ranges::find_if(to, is_alike);
        if (found != to.end() && is_alike(*found) && range.size_bytes > 0) pairs.push_back({range, found->second});
    }
    return pairs;
}

}  // namespace heddle::compute
