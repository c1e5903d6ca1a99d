// The reading of a kernel file that comes before any compiler.
#include <map>

#include "compute/source/analysis.h"
#include "compute/source/preprocessor.h"
#include "core/text.h"
#include "support/checks.h"

namespace heddle::source {
namespace {

using Files = std::map<std::string, std::string>;
using Names = std::vector<std::string>;

FileReader reader_of(const Files& files) {
    return [&](const os::Path& path) { return files.contains(path) ? std::optional(files.at(path)) : std::nullopt; };
}

std::string preprocessed(const std::string& text, Files files = {}, Backend backend = {Target::cpu}) {
    files["/k/main.cu"] = text;
    FileTable table("/k/main.cu", {"/first", "/second"}, reader_of(files));
    try {
        return spell(preprocess(table, {"GIVEN=3"}, backend, {}).tokens);
    } catch (const Refusal& refusal) {
        return std::to_string(refusal.place.line) + ": " + refusal.message;
    }
}

Unit unit_of(const std::string& text) {
    const Files files{{"/k/main.cu", text}};
    FileTable table("/k/main.cu", {}, reader_of(files));
    return translate(table, {"/k/main.cu"}, {Target::cpu}, Prelude({}), {});
}

/// As in "k(a,b)".
Names signatures(const std::string& text) {
    Names all;
    for (const KernelEntry& kernel : unit_of(text).manifest.kernels) {
        Names names;
        for (const Parameter& parameter : kernel.parameters) names.push_back(parameter.name);
        all.push_back(kernel.name + '(' + core::join(names, ",") + ')');
    }
    return all;
}

TEST(Casts, AreToldFromWhatLooksLikeThem) {
    const auto count = [](const std::string& text) { return unit_of("template <class T> " + text).casts.size(); };
    EXPECT_EQ(count("auto f(float x) { return (T)x + T(x) + static_cast<std::size_t>(x) + (unsigned long int)-x; }"),
              4U);
    EXPECT_EQ(count("auto f(float x) {\n#define U(y) (unsigned)(y)\n#define V unsigned(x)\nreturn U(x) + V; }"), 2U);
    for (const char* text :
         {"void f(unsigned (*rows)[3], unsigned(&row)[3], Function<unsigned(float)>);", "auto f(unsigned) noexcept;",
          "int n = sizeof(T) * 2 + (other)-1;", "struct S : T { S() : T(1), a{2}, b(3) {} };", "void f() { T(x); }",
          "int n =\n#define uint(x) x\n1 + uint(2.5);", "int n = 1 + T(", "int n = (T)", "int n = a.T(1);"})
        EXPECT_EQ(count(text), 0U) << text;
}

TEST(Preprocessor, ExpandsMacros) {
    EXPECT_EQ(preprocessed("#define A B + A\n#define B A * 2\nA B"), "A*2+A B+A*2");
    EXPECT_EQ(preprocessed("#define f(x) [x]\n#define g f\n#define h (1)\ng(g(h)) f + f\n(2)"), "[[(1)]]f+[2]");
    EXPECT_EQ(preprocessed("#define S(x) #x\n#define T(x) S(x)\nS(GIVEN  +\"\\n\") T(GIVEN)"),
              R"("GIVEN +\"\\n\"" "3")");
    EXPECT_EQ(preprocessed("#define J(a, b, c) a##b##c\n#define x1 y\nJ(x, , 1) J(, , z) J(,,) J(GIVEN, 1, 2)"),
              "y z GIVEN12");
    EXPECT_EQ(preprocessed("#define V(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)\nV(1) V(1, (2, 3), 4)"),
              "f(1)f(1,(2,3),4)");
    EXPECT_EQ(preprocessed("#define G(a, rest...) f(a, ## rest)\nG(1) G(1, 2)"), "f(1)f(1,2)");
    EXPECT_EQ(preprocessed("#define L __LINE__\n\nL\n#undef L\nL"), "3 L");
    EXPECT_EQ(preprocessed("#pragma push_macro(\"GIVEN\")\n#undef GIVEN\nGIVEN\n#pragma pop_macro(\"GIVEN\")\nGIVEN"),
              "GIVEN 3");
    EXPECT_EQ(preprocessed("#define M 1 \\ \n + /* a\n b */ 2 // c \\\n 9\nM"), "1+2");
    EXPECT_EQ(preprocessed("u8R\"x(\n#define A )\" )x\" A 1'000 '\"' A"), "u8R\"x(\n#define A )\" )x\" A 1'000 '\"' A");
}

TEST(Preprocessor, TakesTheBranchThatTheBackendWould) {
    const std::string text = R"(#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        new
        #elif defined __CUDACC__
        old
        #else
        #  if 0
        #    if 1
             never
        #    endif
        #  elif (GIVEN << 2) % 5 == 2 && !UNKNOWN(1, 2) ? -1 < 0x0 : 0
           cpu
        #  endif
        #endif)";
    EXPECT_EQ(preprocessed(text, {}, {Target::nvrtc, 86}), "new");
    EXPECT_EQ(preprocessed(text, {}, {Target::nvcc, 75}), "old");
    EXPECT_EQ(preprocessed(text), "cpu");
}

TEST(Preprocessor, FollowsIncludesAsACompilerDoes) {
    const Files files{{"/k/a.h", "#pragma once\na\n#include \"../k/a.h\""},
                      {"/first/b.h", "b1\n#include_next <b.h>"},
                      {"/second/b.h", "b2"},
                      {"/k/b.h", "beside"}};
    EXPECT_EQ(preprocessed("#include \"a.h\"\n#include \"./a.h\"\n#include <b.h>\n#include <cmath>", files), "a b1 b2");
    EXPECT_EQ(preprocessed("#define S(x) #x\n#include S(b.h)\n#if !__has_include(\"c.h\")\nnone\n#endif", files),
              "beside none");
}

TEST(Preprocessor, RefusesQuicklyWhatHasNoEnd) {
    EXPECT_EQ(preprocessed("#include \"a.h\"", {{"/k/a.h", "\n#include \"a.h\"\n#include \"a.h\""}}),
              "2: there is an include cycle through a.h. Start it with #pragma once");
    std::string doubling = "#define M0 x\n";
    for (int i = 1; i < 60; ++i)
        doubling +=
            "#define M" + std::to_string(i) + " M" + std::to_string(i - 1) + " M" + std::to_string(i - 1) + '\n';
    EXPECT_EQ(preprocessed(doubling + "M59"), "61: macros expand to more than 8 million tokens");
    EXPECT_EQ(preprocessed("#define F(x) " + core::join(Names(50, "#"), " ") + " x\nF(a)"),
              std::string(49, '#') + "\"a\"");
    std::string nested = "#define f(x) x\n";
    for (int i = 0; i < 1000; ++i) nested += "f(";
    EXPECT_EQ(preprocessed(nested + std::string(1000, ')')), "2: macro calls are nested more than 200 deep");
}

TEST(Outline, FindsKernelsHoweverTheyAreWrittenAndNowhereElse) {
    EXPECT_EQ(
        signatures(R"cu(
        // __global__ void in_comment() {}
        const char* text = "__global__ void in_string() {";
        const char* raw = R"x(__global__ void in_raw() { ")x";
        __global__ void later(float*);
        extern "C" { __global__ void in_block(void) { char c = '}'; int n = 1'000; } }
        static __global__ void __launch_bounds__(128, 2) bounded(const float* __restrict__ in, Span<Pair<int, int>> out, int n[]) {}
        [[deprecated("(")]] void __global__ later(float* p [[maybe_unused]]) noexcept {}
        #define KERNEL(name) extern "C" __global__ auto name##_kernel
        KERNEL(made)(unsigned int, const Body, float (*rows)[3], ::a::b c = d<1, 2>(), decltype(x) e = 1 < 2) -> void {}
        namespace a::b { inline namespace v1 { namespace { __global__ void k(int x) {} } } }
        namespace c { __global__ void k(int y); }
        __global__ void c::k(int z) {}
    )cu"),
        (Names{"in_block()", "bounded(in,out,n)", "later(p)", "made_kernel(,,rows,c,e)", "a::b::k(x)", "c::k(z)"}));
}

TEST(Outline, TakesATunablesHelpFromTheEndOfItsLine) {
    const Manifest manifest = unit_of(R"(TUNABLE(float3, wind, {1, 2, 3});  // Metres a second
        #define GAIN(name) TUNABLE(float, name##_gain, 1.F)
        GAIN(left); ///< Of the left
        TUNABLE(int, a, 1); TUNABLE(int, b,
                                    2)  // Last)")
                                  .manifest;
    Names found;
    for (const TunableEntry& tunable : manifest.tunables) found.push_back(tunable.name + ':' + tunable.help);
    EXPECT_EQ(found, (Names{"wind:Metres a second", "left_gain:Of the left", "a:", "b:Last"}));
}

TEST(Outline, ReadsEveryPrefixAndSuffixOfAFile) {
    const std::string text =
        "#define M(a, ...) a##a #a __VA_OPT__(,)\nTUNABLE(int, n, 1);/**/template<int N> requires (N > 0) __global__ "
        "void "
        "k(int a[2], R\"(x)\" '\\'') { extern __shared__ int s[]; M(1) }\nnamespace a { class B : C<1> { int d; } e; "
        "}\n"
        "#if defined(M) && 1 ? 2 : 3\n#else\n#endif\n#include M\nCOST(k, 1); VARIANT(k<1>, k<2>); BUFFER(a, b, 1); "
        "ON_START(k<1>, 2);";
    for (std::size_t cut = 0; cut <= text.size(); ++cut) {
        EXPECT_EQ(unit_of(text.substr(0, cut)).files.size(), 2U);
        EXPECT_EQ(unit_of(text.substr(cut)).files.size(), 2U);
    }
}

TEST(Dependencies, AreReadFromARuleForMake) {
    EXPECT_EQ(read_dependencies("rule: /a\\ b/$$c.h \\\n /d\\#.h e.h"),
              (std::vector<os::Path>{"/a b/$c.h", "/d#.h", "e.h"}));
    EXPECT_TRUE(read_dependencies("").empty());
}

}  // namespace
}  // namespace heddle::source
