// Numbers the places at which guards can make findings.
//
// Two things about a finding are known only at run time: which variable a pointer led to, and which of the user's
// lines called a library's function. So the table has a site for each possibility that the call graph allows.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "compute/source/manifest.h"

namespace heddle::compute::cpu_guards {

class SiteTable {
public:
    /// What the table needs to know of one function.
    struct Function {
        std::set<unsigned> accesses;                            ///< Sites, like those of the calls.
        std::set<std::pair<unsigned, std::string_view>> calls;  ///< And any other mention of a function.
        std::set<std::string> objects;                          ///< The variables that it names.
        std::string unguarded;
    };

    /// Site 0 is unknown.
    SiteTable() { add({}); }

    unsigned add(const source::GuardSite& site);
    /// Adds the sites that depend on the call graph, and returns all.
    std::vector<source::GuardSite> finish();
    /// What cannot be guarded in that function or one that it may call. Usually empty.
    [[nodiscard]] std::string find_unguarded(std::string_view function) const;

    std::map<std::string_view, Function> functions;

private:
    [[nodiscard]] std::set<std::string_view> reach(std::string_view from) const;

    std::vector<source::GuardSite> sites_;
    std::map<std::tuple<unsigned, int, source::GuardSite::Action, unsigned, std::string>, unsigned> numbers_;
};

/// The site to report for the probe's own `site`, given the last call from the user's files and the variable, if known.
unsigned choose_site(const std::vector<source::GuardSite>& sites, unsigned site, unsigned last_call,
                     std::string_view object);

}  // namespace heddle::compute::cpu_guards
