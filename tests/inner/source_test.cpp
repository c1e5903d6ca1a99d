#include "compute/source/source_set.h"
#include "support/checks.h"

namespace heddle::source {
namespace {

SourceSet set_of(const std::map<std::string, std::string>& files) {
    return collect("/k/main.cu", {"/include"}, [&](const os::Path& path) {
        return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
    });
}

TEST(Outline, FindsKernelsHoweverTheyAreWrittenAndNowhereElse) {
    const SourceSet set = set_of({{"/k/main.cu", R"cu(
        // __global__ void in_comment() {}
        const char* text = "__global__ void in_string() {";
        const char* raw = R"x(__global__ void in_raw() { ")x";
        __global__ void later(float* p);
        extern "C" { __global__ void in_block() { char c = '}'; int n = 1'000; } }
        static __global__ void __launch_bounds__(128, 2) bounded(const float* __restrict__ in, Span<Pair<int, int>> out, int n[]) {}
        __global__ void later(float* p) {}
    )cu"}});
    EXPECT_EQ(set.kernel_names(), (std::vector<std::string>{"in_block", "bounded", "later"}));
    const std::vector<Parameter>& parameters = set.find_kernel("bounded")->parameters;
    ASSERT_EQ(parameters.size(), 3U);
    EXPECT_EQ(parameters[1].type, "Span<Pair<int,int>>");
    EXPECT_EQ(parameters[1].name, "out");
    EXPECT_EQ(parameters[2].type, "int*");
}

TEST(Outline, FollowsHelpersMacrosAndIncludesToAKernelsStyle) {
    const SourceSet set = set_of({{"/k/main.cu", R"cu(
        #include "../k/a.h"
        #include <cmath>
        TUNABLE(float3, wind, {1, 2, 3});  // Metres a second
        __global__ void plain(Span<int> s) { for (auto i : items(s.size)) s[i] = sum; }
        __global__ void indexed(int* p) { p[ID] = 1; }
        __global__ void sum(int* p) { Block b; b.wait(); }
    )cu"},
                                  {"/k/a.h", "#include <b.h>\n#include \"a.h\"\n#define ID \\\n threadIdx.x"},
                                  {"/include/b.h", "struct Block { __device__ void wait() { __syncthreads(); } };"}});
    EXPECT_EQ(set.files.size(), 3U);
    EXPECT_EQ(set.style_of("plain"), detail::KernelStyle::items);
    EXPECT_EQ(set.style_of("indexed"), detail::KernelStyle::threads);
    EXPECT_EQ(set.style_of("sum"), detail::KernelStyle::cooperative);
    EXPECT_EQ(set.tunables().at(0).help, "Metres a second");
}

TEST(Outline, TakesAnAliasForAUseButNotAListOfUsingDeclarations) {
    const SourceSet set = set_of({{"/k/main.cu", R"cu(
        namespace parts {
        struct Block { __device__ void wait() { __syncthreads(); } };
        struct Point { float x; };
        }
        using parts::Block, parts::Point;
        using Team = Block;
        __global__ void plain(Span<Point> s) { for (auto i : items(s.size)) s[i].x = 0; }
        __global__ void direct() { Block().wait(); }
        __global__ void aliased() { Team().wait(); }
    )cu"}});
    EXPECT_EQ(set.style_of("plain"), detail::KernelStyle::items);
    EXPECT_EQ(set.style_of("direct"), detail::KernelStyle::cooperative);
    EXPECT_EQ(set.style_of("aliased"), detail::KernelStyle::cooperative);
}

// A plain form is what the CPU runs and what speed-ups are measured against. As fibers it is right, but far slower.
TEST(Outline, SendsNoBuiltInPlainFormToFibers) {
    const os::Path folder = HEDDLE_ROOT "/cuda/kernels";
    if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the sources are not here";
    int plain_forms = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (entry.path().extension() != ".cu") continue;
        const SourceSet set = collect(entry.path(), {}, [](const os::Path& path) { return os::try_read_file(path); });
        for (const std::string& kernel : set.kernel_names()) {
            if (set.variants_of(kernel).empty()) continue;
            ++plain_forms;
            EXPECT_NE(set.style_of(kernel), detail::KernelStyle::cooperative) << kernel;
        }
    }
    EXPECT_GE(plain_forms, 8);
}

TEST(Outline, ReadsEveryPrefixAndSuffixOfAFile) {
    const std::string text =
        "#include \"a\nTUNABLE(int, n, 1);/**/template<int N> extern \"C\" __global__ void k(int a[2], R\"(x)\" '\\'') "
        "{ namespace { } }\n#endif";
    for (std::size_t cut = 0; cut <= text.size(); ++cut) {
        EXPECT_LE(outline(text.substr(0, cut)).kernels.size(), 1U);
        EXPECT_LE(outline(text.substr(cut)).kernels.size(), 1U);
    }
}

}  // namespace
}  // namespace heddle::source
