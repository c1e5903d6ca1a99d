#include "compute/source/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace heddle::source {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CodeFacts, calls_items, reads_position, may_read_y, reads_block_size,
                                   uses_shared_memory, waits, prints, uses_heap, syncs_grid, variables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, type, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GuardNeeds::Bound, parameter, offset_bytes, span_bytes, stride_bytes,
                                   alignment_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GuardNeeds, number, parameter_bytes, bounds, looks_up, uses_heap, spare_stack_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelEntry, name, qualified_name, place, parameters, cost, compare, kind, symbol,
                                   facts, unguarded, guard_needs, registers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GuardSite, place, action, size_bytes, object)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariantEntry, kernel, plain, threads_per_item, suits_cpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TunableEntry, name, help, symbol)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ItemEntry, place, kernel, mistake, constants, tunable)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, files, kernels, variants, tunables, items, instances, is_guarded,
                                   is_simulated, sites, gpu_variables, steps_ptx)

const KernelEntry* Manifest::find(std::string_view name) const {
    for (const auto spelling : {&KernelEntry::name, &KernelEntry::qualified_name}) {
        const auto found = std::ranges::find(kernels, name, spelling);
        if (found != kernels.end() && !name.empty()) return &*found;
    }
    return nullptr;
}

std::string Manifest::plain_form_of(std::string_view variant) const {
    const auto found = std::ranges::find(variants, variant, &VariantEntry::kernel);
    return found != variants.end() ? found->plain : "";
}

bool Manifest::prints() const {
    return std::ranges::any_of(kernels, [](const KernelEntry& kernel) { return kernel.facts.prints; });
}

bool Manifest::uses_heap() const {
    return std::ranges::any_of(kernels, [](const KernelEntry& kernel) { return kernel.facts.uses_heap; });
}

// CBOR takes text in any encoding, as paths and comments may be.
std::string Manifest::encode() const {
    std::string bytes;
    nlohmann::json::to_cbor(nlohmann::json(*this), bytes);
    return bytes;
}

Manifest Manifest::decode(std::string_view bytes) {
    return nlohmann::json::from_cbor(bytes).get<Manifest>();
}

std::string kernel_spelling(std::string_view name) {
    return spell(unbracket(tokenise(name)));
}

}  // namespace heddle::source
