#include "compute/cpu/guards/sites.h"

#include <algorithm>

namespace heddle::compute::cpu_guards {

using source::GuardSite;

unsigned SiteTable::add(const GuardSite& site) {
    const auto [entry, is_new] = numbers_.try_emplace(
        {site.place.file, site.place.line, site.action, site.size_bytes, site.object}, sites_.size());
    if (is_new) sites_.push_back(site);
    return entry->second;
}

std::set<std::string_view> SiteTable::reach(std::string_view from) const {
    std::set<std::string_view> reached;
    for (std::vector<std::string_view> open{from}; !open.empty();) {
        const auto function = functions.find(open.back());
        open.pop_back();
        if (function == functions.end() || !reached.insert(function->first).second) continue;
        for (const auto& call : function->second.calls) open.push_back(call.second);
    }
    return reached;
}

std::string SiteTable::find_unguarded(std::string_view function) const {
    for (const std::string_view name : reach(function)) {
        if (!functions.at(name).unguarded.empty()) return functions.at(name).unguarded;
    }
    return {};
}

std::vector<GuardSite> SiteTable::finish() {
    // Functions that one call reaches may pass their variables to one another. A library's accesses belong to its
    // callers' lines.
    std::map<std::string_view, std::set<std::string>> objects;
    std::map<std::string_view, std::set<unsigned>> unplaced;
    for (const auto& [name, function] : functions) {
        const std::set<std::string_view> callees = reach(name);
        std::set<std::string> shared;
        for (const std::string_view callee : callees)
            shared.insert(functions[callee].objects.begin(), functions[callee].objects.end());
        for (const std::string_view callee : callees) {
            objects[callee].insert(shared.begin(), shared.end());
            for (const unsigned access : functions[callee].accesses) {
                if (sites_[access].place.line == 0) unplaced[name].insert(access);
            }
        }
    }
    for (const auto& [name, function] : functions) {
        std::set<std::string>& candidates = objects[name];
        candidates.emplace();
        const auto add_at = [&](source::Place place, unsigned access) {
            if (place.line == 0) return;
            for (const std::string& object : candidates)
                add({place, sites_[access].action, sites_[access].size_bytes, object});
        };
        for (const unsigned access : function.accesses) add_at(sites_[access].place, access);
        for (const auto& [call, callee] : function.calls) {
            for (const unsigned access : unplaced[callee]) add_at(sites_[call].place, access);
        }
    }
    return sites_;
}

unsigned choose_site(const std::vector<GuardSite>& sites, unsigned site, unsigned last_call, std::string_view object) {
    const GuardSite& own = sites[site];
    const unsigned placed = own.place.line != 0 ? site : last_call;
    for (const std::string_view name : {object, std::string_view()}) {
        const auto found = std::ranges::find_if(sites, [&](const GuardSite& other) {
            return other.place == sites[placed].place && other.action == own.action &&
                   other.size_bytes == own.size_bytes && other.object == name;
        });
        if (found != sites.end()) return static_cast<unsigned>(found - sites.begin());
    }
    return placed;
}

}  // namespace heddle::compute::cpu_guards
