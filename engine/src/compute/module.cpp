#include "compute/module.h"

#include <algorithm>
#include <tuple>

#include "compute/source/assembly.h"
#include "core/text.h"

namespace heddle::compute {

Function* Module::find(std::string_view name) const {
    const source::KernelEntry* entry = manifest.find(name);
    return entry != nullptr ? functions[static_cast<std::size_t>(entry - manifest.kernels.data())].get() : nullptr;
}

// It saturates, so that absurd sizes are refused like any that are too large.
long long Module::Item::count() const {
    double product = 1;
    for (unsigned i = 0; i < rank; ++i) product *= static_cast<double>(extent[i]);
    return static_cast<long long>(std::clamp(product, -9e18, 9e18));
}

BufferSizes Module::buffer_sizes() const {
    BufferSizes sizes;
    for (const Item& item : scene_items) {
        if (item.kind == detail::SceneItemKind::buffer) sizes[item.name] = {item.count(), item.element->size_bytes};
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
        Item& item = scene_items.emplace_back(Item{items[i], manifest.items[i], is_buffer ? list++->at(0) : nullptr});
        std::vector<std::string_view> texts = core::split({item.texts, Item::text_bytes}, '\0');
        texts.resize(4);
        item.number = i;
        item.bytes.assign(reinterpret_cast<const char*>(items + i), sizeof(detail::SceneItem));
        std::tie(item.name, item.second, item.colors, item.values) = std::tie(texts[0], texts[1], texts[2], texts[3]);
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
