// A shallow reading of a kernel file: enough to find its kernels, tunables and includes without a compiler.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace heddle::source {

/// Byte offsets into the file.
struct Extent {
    std::size_t begin = 0;
    std::size_t end = 0;
    [[nodiscard]] bool empty() const { return begin == end; }
};

struct Include {
    std::string name;
    bool quoted = false;
    bool at_file_scope = false;
    Extent extent;
    int next_line = 0;
};

/// An `#else`, `#elif` or `#endif`.
struct Branch {
    std::size_t end = 0;
    int next_line = 0;
};

struct Parameter {
    std::string type;  ///< Its tokens, with a space between words only.
    std::string name;
};

struct KernelDeclaration {
    std::string name;
    int line = 0;
    Extent extent;
    Extent linkage;  ///< `extern "C"` or `static`, if it has either.
    bool is_template = false;
    bool has_body = false;
    Extent bounds = {};  ///< The brackets after `__launch_bounds__`, with what is in them.
    std::vector<Parameter> parameters;
};

struct TunableDeclaration {
    std::string name;
    std::string help;
};

/// `extern __shared__ TYPE NAME[]`.
struct DynamicShared {
    Extent extent;
    std::string type;
    std::string name;
};

/// A COST, COMPARE or VARIANT.
struct Annotation {
    enum class Kind { cost, compare, variant };

    Kind kind;
    std::string kernel;
    Extent head, tail;       ///< All but the expressions, which stay as they are.
    std::string plain = {};  ///< For a variant, like `threads_per_item`, which is 0 if it was unreadable.
    unsigned threads_per_item = 1;
    bool suits_cpu = false;
};

struct Outline {
    std::vector<Include> includes;
    std::vector<Branch> branches;
    std::vector<KernelDeclaration> kernels;
    std::vector<TunableDeclaration> tunables;
    std::vector<Extent> scene_items;  ///< Without their semicolons.
    std::vector<std::string> buffers;
    std::vector<Annotation> annotations;
    std::vector<std::string> variables;  ///< In device memory, at file scope, and not const.
    std::vector<Extent> unended;         ///< Where a TUNABLE or a scene's declaration lacks its semicolon.
    std::vector<Extent> host_launches;   ///< Each `<<<`.
    std::vector<std::string> instances;  ///< Template kernels that a scene launches, as in "sum<256>".
    std::map<std::string, std::vector<Parameter>> types;
    std::map<std::string, std::string> constants;              ///< By constexpr name: its value, if that is one token.
    std::vector<Extent> prints, asserts, assembly, noinlines;  ///< The words themselves.
    std::vector<DynamicShared> dynamic_shared;
    std::vector<Extent> c_blocks;  ///< The `extern "C"` of each `extern "C" { ... }`.
    /// For each function, type and macro, the words that its definition uses.
    std::map<std::string, std::set<std::string>> uses;
};

Outline outline(std::string_view text);

/// The one way of writing a kernel's name: "(sum< float, 4 >)" is "sum<float,4>".
std::string kernel_spelling(std::string_view name);

}  // namespace heddle::source
