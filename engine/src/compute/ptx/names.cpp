#include "compute/ptx/names.h"

#include "core/text.h"

namespace heddle::ptx {

Names::Names(const Function& function) : function_(&function) {
    for (const auto* list : {&function.results, &function.parameters, &function.variables}) {
        for (const Variable& each : *list) (each.count > 0 ? ranges_ : singles_)[{each.scope, each.name}] = &each;
    }
    for (std::size_t i = 0; i < function.body.size(); ++i) {
        const Statement& each = function.body[i];
        if (each.kind == Statement::Kind::label) labels_[{each.scope, each.opcode}] = i;
    }
}

Names::Found Names::find(std::string_view name, std::uint32_t scope) const {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::optional<std::uint32_t> number = core::to_number<std::uint32_t>(name.substr(stem.size()));
    for (;; scope = function_->scope_parents[scope]) {
        const auto range = number ? ranges_.find({scope, stem}) : ranges_.end();
        if (range != ranges_.end() && *number < range->second->count) return {range->second, *number};
        if (const auto single = singles_.find({scope, name}); single != singles_.end()) return {single->second};
        if (scope == 0) return {};
    }
}

std::optional<std::size_t> Names::find_label(std::string_view name, std::uint32_t scope) const {
    for (;; scope = function_->scope_parents[scope]) {
        if (const auto found = labels_.find({scope, name}); found != labels_.end()) return found->second;
        if (scope == 0) return std::nullopt;
    }
}

}  // namespace heddle::ptx
