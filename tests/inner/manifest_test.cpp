// What the compilers confirm of a file, and what their output says of its kernels.
#include <algorithm>

#include "compute/cpu/cpu_device.h"
#include "compute/embedded.h"
#include "core/text.h"
#include "core/type_fields.h"
#include "support/builds.h"

namespace heddle::compute {
namespace {

class Manifests : public support::BuildTest {};
WITH_EACH_COMPILER(Manifests);

std::string summary(const source::Manifest& manifest, const char* kernel) {
    const source::CodeFacts& facts = manifest.find(kernel)->facts;
    std::vector<std::string> words = facts.variables;
    for (const auto& [holds, word] : {std::pair{facts.calls_items, "items"},
                                      {facts.reads_position, "position"},
                                      {facts.waits, "waits"},
                                      {facts.prints, "prints"}}) {
        if (holds) words.emplace_back(word);
    }
    return core::join(words, " ");
}

TEST_P(Manifests, SayWhatTheCompiledCodeDoesAndNotWhatTheTextMentions) {
    for (const BuildMode mode : {BuildMode::checked, BuildMode::fast, BuildMode::debug}) {
        const Build built = build(R"(
            struct Sum { int v; __device__ void wait() { __syncthreads(); } };
            __device__ Sum operator+(Sum a, Sum b) { __syncthreads(); return {a.v + b.v}; }
            struct Leaving { __device__ ~Leaving() { __syncthreads(); } };
            __device__ __noinline__ void rest() { __syncthreads(); }
            __device__ int calls;
            __device__ const int table[4] = {1, 2, 3, 5};
            __constant__ int weights[4];
            __global__ void plain(Span<Sum> s) { int wait = 1, threadIdx = 2; for (auto i : items(s.size)) s[i].v = wait + threadIdx; }
            __global__ void named(int* items) { static const int t[3] = {7, 1, 9}; items[0] = table[items[1]] + weights[2] + t[items[2]]; }
            __global__ void mixed(Span<int> s) { for (auto i : items(s.size)) if (threadIdx.x == 0) printf("%d", i); }
            __global__ void by_operator(Sum* s) { s[0] = s[1] + s[2]; }
            __global__ void by_destructor() { Leaving leaving; }
            __global__ void choose(void (**f)()) { f[0] = rest; }
            __global__ void by_pointer(void (**f)()) { f[0](); }
            __global__ void counts() { static int own; calls += ++own; }
            __global__ void rows(int* out) { out[threadIdx.y] = 1; }
            __global__ void columns(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; })",
                                  mode);
        ASSERT_FALSE(built.binary.empty()) << built.log;
        const source::Manifest& manifest = built.manifest;
        EXPECT_EQ(summary(manifest, "plain"), "items");
        EXPECT_EQ(summary(manifest, "named"), "");
        EXPECT_EQ(summary(manifest, "mixed"), "items position prints");
        for (const char* kernel : {"by_operator", "by_destructor", "by_pointer"})
            EXPECT_TRUE(manifest.find(kernel)->facts.waits) << kernel << to_string(mode);
        EXPECT_EQ(manifest.find("counts")->facts.variables.size(), 2U);
        EXPECT_TRUE(manifest.find("rows")->facts.may_read_y);
#if defined(__x86_64__)
        if (mode != BuildMode::debug) {
            EXPECT_FALSE(manifest.find("columns")->facts.may_read_y);
        }
#endif
    }
}

TEST_P(Manifests, FollowTheCompilerWhereASystemHeaderDecidesABranch) {
    const Build built = build(R"(#include <climits>
        #include <cfloat>
        #if CHAR_BIT != 8
        __global__ void k(int* wrong) {}
        #elif FLT_MANT_DIG == 24
        #define NAME right
        #endif
        #ifdef SHRT_MAX
        __global__ void k(int* NAME) {}
        #endif
        #if __has_include(<no_such_header>)
        __global__ void other() {}
        #endif)");
    ASSERT_EQ(built.manifest.kernels.size(), 1U) << built.log;
    EXPECT_EQ(built.manifest.kernels[0].parameters.at(0).name, "right");
    EXPECT_EQ(built.manifest.kernels[0].place.line, 9);
}

TEST_P(Manifests, GiveEachReferenceTheDeclarationThatTheCompilerFinds) {
    const Build built = build(R"(namespace v1 { __global__ void k(int* old) {} }
        namespace v2 { __global__ void k(int* current) {} }
        template <class T> requires(sizeof(T) > 1) __global__ void t(T* general) noexcept {}
        template <> __global__ void t<int>(int* special) noexcept {}
        namespace deep { inline namespace abi { namespace { template <int N> __global__ void u(float* inner) {} } } }
        using namespace v2;
        namespace alias = deep;
        ON_START(k, 1); ON_START(t<float>, 1); ON_START(t<signed>, 1); ON_START(alias::u<(2 > 1)>, 1);)");
    ASSERT_FALSE(built.binary.empty()) << built.log;
    std::string names;
    for (const source::ItemEntry& item : built.manifest.items)
        names += built.manifest.find(item.kernel)->parameters.at(0).name + ' ';
    EXPECT_EQ(names, "current general special inner ");
}

/// The initialiser of `heddle_types`, which PTX gives as bytes.
core::TypeTable types_in(const std::string& ptx) {
    const std::size_t open = ptx.find('{', ptx.find(" heddle_types["));
    std::vector<unsigned long long> words(ptx.size());
    std::size_t at = 0;
    for (const std::string_view byte :
         core::split(std::string_view(ptx).substr(open + 1, ptx.find('}', open) - open - 1), ',')) {
        words[at / 8] |= static_cast<unsigned long long>(core::parse_number(byte).value()) << at % 8 * 8;
        ++at;
    }
    return core::TypeTable(words.data());
}

std::string spelled(const core::TypeTable& table) {
    std::string text;
    for (const std::vector<core::TypePtr>& list : table.lists) {
        for (const core::TypePtr& type : list) {
            const core::Type& value = type->refers() ? *type->element : *type;
            text += '\n' + source::template_of(value.name) + ' ' + value.scalars + ' ' +
                    std::to_string(static_cast<int>(value.role)) + (type->is_read_only ? " const:" : ":");
            for (const Field& field : core::fields_of(value))
                text += ' ' + field.name + '@' + std::to_string(field.offset_bytes) + ',' +
                        std::to_string(static_cast<int>(field.scalar));
        }
    }
    return text;
}

TEST(Layouts, AreTheSameFromNvrtcAsFromTheHostsCompiler) {
    SKIP_WITHOUT_NVRTC();
    const support::PrivateHome home;
    const BuildJob job{{home.folder.write("k.cu", R"(#include <heddle/particles.cuh>
        enum class Kind : signed char { a };
        struct Base { char c; double d; int id; };
        struct Derived : Base { Kind kind; alignas(8) bool on; short s[2][2]; float id; int bits : 3; };
        template <class T> class Hidden { const T* __restrict__ p; struct { int a; } one; struct { float b; } two; };
        typedef struct { union { float f; int i; }; Vertex v; uchar4 tint; } Either;
        using Pointer = Mouse;
        struct Random { int own; };
        __global__ void k(const Derived* a, Hidden<int> b, Span<const Either> c, ParticleStep d, Pointer e, Random f) {}
        struct Other { short id; }; struct Both : Base, private Other { float id; };
        BUFFER(Both, both, 1);
        BUFFER(Viewpoint, views, 1);)")}};
    // For a GPU that it does not know, NVRTC gives PTX.
    const Build gpu = BuildCache(make_nvrtc_compiler(79)).build(job, std::atomic(false));
    const Build cpu = BuildCache(make_host_compiler()).build(job, std::atomic(false));
    ASSERT_FALSE(gpu.binary.empty() || cpu.binary.empty()) << gpu.log << cpu.log;
    EXPECT_EQ(gpu.binary.find("= " + gpu.manifest.kernels.at(0).symbol), std::string::npos) << "its address is taken";
    const std::string text = spelled(types_in(gpu.binary));
    EXPECT_EQ(text, spelled(open_cpu()->load({{}, nullptr, cpu.file, cpu.manifest})->types));
    EXPECT_NE(text.find(" Other::id@24,"), std::string::npos) << text;
    EXPECT_NE(text.find(" Base::id@16,"), std::string::npos) << text;
}

// A plain form is what the CPU runs and what speed-ups are measured against. As fibers it is right, but far slower.
TEST(BuiltInKernels, SendNoPlainFormToFibers) {
    int plain_forms = 0;
    for (const char* file :
         {"animate", "cull", "districts", "nearest", "particles", "raster", "skin", "sort", "splat"}) {
        const source::Manifest manifest = image_of(*find_embedded(std::string(file) + ".cu"), *open_cpu()).manifest;
        for (const source::VariantEntry& variant : manifest.variants) {
            ++plain_forms;
            EXPECT_TRUE(manifest.find(variant.plain)->facts.suits_any_shape()) << variant.plain;
        }
    }
    EXPECT_GE(plain_forms, 12);
}

}  // namespace
}  // namespace heddle::compute
