// Lists the kernels that a build exports, and generates the C++ that makes the compiler confirm each.
#pragma once

#include "compute/source/outline.h"
#include "compute/source/unit.h"

namespace heddle::source {

/// Generated code that is appended to a kernel file.
class Appendix {
public:
    explicit Appendix(const FileTable& files) : files_(files) {}

    /// Adds declarations within `scope`. The compiler's messages about them name `place`.
    void add(const Scope& scope, Place place, const std::string& code);
    /// Makes the build fail with that message.
    void refuse(Place place, const std::string& message);
    /// How the global scope names something that was added within `scope`.
    static std::string qualify(const Scope& scope, std::string_view name);

    std::string text;

private:
    const FileTable& files_;
};

std::string line_directive(int line, const os::Path& path);

class KernelList {
public:
    /// The index of a kernel, or why there is none.
    struct Found {
        std::optional<std::size_t> index;
        std::string mistake = {};
    };

    /// Exports every kernel that is not a template.
    KernelList(const Outline& outline, Unit& unit, Appendix& appendix);

    /// Resolves `reference`, such as `sim::sum<256>`, within `scope`. Unless only one kernel can be meant, the compiler
    /// looks it up. `spelling` is how the author wrote it.
    Found refer(Tokens reference, const Scope& scope, const std::string& spelling);
    /// Generates the companion kernel that evaluates a COST or a COMPARE. It takes the named kernel's parameters.
    void add_companion(const MacroDeclaration& annotation);

    /// Generates a companion for each parameter of a kernel that has the name of one of the file's constants, and is
    /// not among `others`. `reference` has been resolved to `index`. Returns their names, by the parameters'.
    std::map<std::string, std::string> add_constants(Tokens reference, std::size_t index, Place place,
                                                     const std::set<std::string_view>& others);
    /// Generates the kernel that makes `call`, which runs steps, and returns its name.
    std::string add_steps(const MacroDeclaration& steps, const std::string& call);

    /// Names a constexpr function for each of the manifest's kernels, which returns its address. The same name with
    /// "_threads" appended gives its maximum block size.
    [[nodiscard]] const std::vector<std::string>& getters() const { return getters_; }

private:
    [[nodiscard]] std::vector<const KernelDeclaration*> definitions_named(Tokens reference) const;
    [[nodiscard]] std::string name_for(const KernelDeclaration& kernel) const;
    [[nodiscard]] Tokens bounds_of(const KernelDeclaration& kernel) const;
    std::size_t add(KernelEntry entry, const Scope& scope, const std::string& address, const std::string& threads);
    KernelEntry& entry_of(const KernelDeclaration& kernel);

    const Outline& outline_;
    Unit& unit_;
    Appendix& appendix_;
    std::multimap<std::string_view, const KernelDeclaration*> by_name_;
    std::map<const KernelDeclaration*, std::size_t> indices_;  ///< Into the manifest's kernels, or the templates.
    std::vector<std::string> getters_;
};

}  // namespace heddle::source
