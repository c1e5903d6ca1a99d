// Types are checked and never reinterpreted, and their layouts are the compiler's.
#include <algorithm>
#include <cstring>

#include "support/engines.h"
#include "support/private_home.h"

namespace heddle {
namespace {

class Types : public support::ComputeTest {
protected:
    Kernel load(const std::string& text, const char* name = "k") {
        return engine->load_kernel(scratch.write("k.cu", text), name);
    }
    void add_scene(const std::string& text) { engine->add_scene_file(scratch.write("scene.cu", text)); }

    /// As in "x@0:f y@4:i".
    std::string layout(const char* buffer) {
        std::string text;
        for (const Field& field : engine->inspector().buffer(buffer).fields) {
            text += (text.empty() ? "" : " ") + field.name + '@' + std::to_string(field.offset_bytes) + ':' +
                    "fdbBhHiIqQcnPw"[static_cast<int>(field.scalar)];
        }
        return text;
    }

    KernelProfile checked(const Engine::FrameCallback& callback) {
        engine->profiler().request(Study::check);
        engine->step(callback);
        engine->finish();
        return engine->profiler().kernels().back();
    }

    support::PrivateHome home;
    support::Scratch scratch;
};
ON_BOTH_BACKENDS(Types);

TEST_P(Types, ALaunchRefusesArgumentsOfOtherTypes) {
    struct Counts {
        int first, second;
    };
    struct Weights {
        float first, second;
    };
    const Kernel kernel = load(R"(using real = float; struct Pair { real a, b; };
        __global__ void k(Span<real> values, float* out, Pair pair, const Pair* pairs) { out[0] = pair.b; })");
    const auto floats = engine->make_buffer<float>(1);
    const auto ints = engine->make_buffer<int>(1);
    const auto weights = engine->make_buffer<Weights>(1);
    const auto counts = engine->make_buffer<Counts>(1);
    engine->step([&](Frame& frame) {
        const Span<float> f = frame.span(floats);
        const Span<const Weights> w = frame.const_span(weights);
        EXPECT_REFUSED(frame.launch(kernel, 1, frame.span(ints), f, Weights{}, w),
                       "argument 1 is a Span of int (4 bytes), and the kernel takes a Span of float");
        EXPECT_REFUSED(frame.launch(kernel, 1, frame.const_span(floats), f, Weights{}, w), "make the parameter const");
        EXPECT_REFUSED(frame.launch(kernel, 1, f, frame.const_span(floats), Weights{}, w),
                       "argument 2 is a Span of const float");
        EXPECT_REFUSED(frame.launch(kernel, 1, f, f, Counts{}, w), "argument 3");
        EXPECT_REFUSED(frame.launch(kernel, 1, f, f, int2{}, w), "argument 3 is int2");
        EXPECT_REFUSED(frame.launch(kernel, 1, f, f, 1.0, w), "argument 3 is double");
        EXPECT_REFUSED(frame.launch(kernel, 1, f, f, Weights{}, frame.span(counts)), "argument 4");
        frame.launch(kernel, 1, f, f, Weights{1, 2}, w);
    });
    EXPECT_EQ(floats.read()[0], 2);
}

TEST_P(Types, AUnionIsTakenWhicheverMemberComesFirst) {
    struct Shape {
        union {
            float radius;
            float sides[2];
        };
        int kind;
    };
    const Kernel kernel = load(R"(struct Shape { union { float radius; float sides[2]; }; int kind; };
        __global__ void k(Span<Shape> shapes) { shapes[0].kind = 3; })");
    const auto shapes = engine->make_buffer<Shape>(1);
    engine->step([&](Frame& frame) { frame.launch(kernel, 1, frame.span(shapes)); });
    EXPECT_EQ(shapes.read()[0].kind, 3);
}

TEST_P(Types, ASceneConvertsNumbersAndRefusesTheRest) {
    try {
        add_scene(R"(using real = float; TUNABLE(float2, spot, (float2{100, 50})); BUFFER(int, cells, 4);
            __global__ void a(int2 spot) {}
            __global__ void b(Span<real> cells) {}
            namespace own { struct Mouse { float2 pixel; }; } __global__ void c(own::Mouse mouse) {}
            struct Body { float mass; }; struct Spring { float k; }; BUFFER(Body, all, 1); __global__ void d(Spring* all) {}
            ON_START(d, 1); ON_START(a, 1); ON_START(b, 1); ON_START(c, 1);)");
        FAIL();
    } catch (const Error& error) {
        for (const char* text :
             {":2: error: the parameter `int2 spot` of a does not match its TUNABLE, which is a float2",
              ":3: error: the parameter `Span<real> cells` of b refers to float, and its buffer holds int",
              ":4: error: the parameter `own::Mouse mouse` of c must be Heddle's Mouse",
              ":5: error: the parameter `Spring* all` of d refers to Spring, and its buffer holds Body"})
            EXPECT_NE(error.cause().find(text), std::string::npos) << error.cause();
    }
    add_scene(R"(TUNABLE(int, many, 256); TUNABLE(float, part, 2.5F); BUFFER(double, out, 2);
        __global__ void k(double* out, bool many, short part) { out[0] = many; out[1] = part; }
        ON_START(k, 1);)");
    engine->step();
    EXPECT_EQ(engine->inspector().values("out", 0, 2), (std::vector<double>{1, 2}));
}

TEST_P(Types, LayoutsAreTheCompilers) {
    add_scene(R"(#if 0
        struct Base { float mass; };
        #endif
        enum class Kind : unsigned char { a };
        struct Base { char c; double d; };
        struct Derived : Base { Kind kind; alignas(8) bool on; static constexpr int n = 2; short s[n]; __device__ int f() { return 1; } };
        template <class T, int N> struct Row { using Lane = T; Lane v[N]; };
        typedef struct { union { float f; int i; }; union { float2 p; float q[2]; }; } Either;
        class Hidden { float* p; protected: unsigned n; public: Hidden() = default; };
        struct Bits { float f; int a : 3, b : 4; };
        #pragma pack(push, 1)
        struct Packed { char c; int i; };
        #pragma pack(pop)
        struct Tag { int id; }; struct Other { short id; }; struct Both : Tag, private Other { float id; };
        BUFFER(Both, both, 1);
        struct Link { Link* next; Vertex v; uchar4 tint; };
        BUFFER(Derived, derived, 1); BUFFER(Row<Row<short, 1>, 2>, rows, 1); BUFFER(Either, either, 1); BUFFER(Hidden, hidden, 1);
        BUFFER(Bits, bits, 1); BUFFER(Packed, packed, 1); BUFFER(Link, link, 1);
        __global__ void k(Link* link) {}
        ON_START(k, 1);)");
    EXPECT_EQ(layout("derived"), "c@0:b d@8:d kind@16:B on@24:B s[0]@26:h s[1]@28:h");
    EXPECT_EQ(layout("rows"), "v[0].v[0]@0:h v[1].v[0]@2:h");
    EXPECT_EQ(layout("either"), "f@0:w q[0]@8:f q[1]@12:f");
    EXPECT_EQ(layout("hidden"), "p@0:P n@8:I");
    EXPECT_EQ(layout("both"), "Tag::id@0:i Other::id@4:h id@8:f");
    EXPECT_EQ(layout("bits"), "f@0:f byte_4@4:I");
    EXPECT_EQ(layout("packed"), "c@0:b i@1:i");
    EXPECT_EQ(layout("link"),
              "next@0:P v.position.x@16:f v.position.y@20:f v.position.z@24:f v.frame@28:n tint.x@32:c tint.y@33:c "
              "tint.z@34:c tint.w@35:c");
}

TEST_P(Types, TheHostsBuffersHaveLayoutsWithNoKernelLoaded) {
    const auto vertices = engine->make_buffer<Vertex>(1, "vertices");
    const auto cells = engine->make_buffer<int3>(1, "cells");
    const auto sizes = engine->make_buffer<std::size_t>(1, "sizes");
    EXPECT_EQ(layout("vertices"), "position.x@0:f position.y@4:f position.z@8:f frame@12:n");
    EXPECT_EQ(layout("cells"), "x@0:i y@4:i z@8:i");
    EXPECT_EQ(layout("sizes"), "@0:Q");
}

TEST_P(Types, ACheckHoldsIntegersToBeEqualInAnyStruct) {
    add_scene(R"(template <class T> struct Tagged { T id; };
        struct Body : Tagged<int> { union { float speed; int steps; }; };
        BUFFER(Body, out, 2);
        __global__ void k(Body* out) { out[0].id = out[1].steps = 1000000000; }
        __global__ void wrong(Body* out) { out[0].id = out[1].steps = 1000000050; }
        VARIANT(wrong, k); EACH_FRAME(k, 1);)");
    const Trial trial = checked({}).check.result.value().at(0);
    EXPECT_EQ(trial.buffers.at(0).differing, 2U);
    EXPECT_EQ(trial.buffers[0].first->field, "id");
}

TEST_P(Types, AReplayMovesEveryPointerAndNoNumber) {
    struct Arguments {
        unsigned long long* out;
        unsigned long long number;
    };
    const Kernel kernel =
        load(R"(template <class T> class View { T* data_; public: __device__ T& at(int i) const { return data_[i]; } };
        struct Arguments : View<unsigned long long> { unsigned long long number; };
        __global__ void k(Arguments a) { a.at(0) += 1; assert(a.number == a.at(1)); }
        union Either { int* pointer; long long number; };
        __global__ void unsure(Either e) {})");
    const auto out = engine->make_buffer<unsigned long long>(2);
    // The number is the buffer's own address.
    const KernelProfile profile = checked([&](Frame& frame) {
        const Arguments arguments{frame.span(out).data, reinterpret_cast<unsigned long long>(frame.span(out).data)};
        out.write(std::vector{arguments.number}, 1);
        frame.launch(kernel, LaunchShape{}, arguments);
    });
    for (const Trial& trial : profile.check.result.value()) EXPECT_TRUE(trial.passed()) << trial.problem;
    EXPECT_EQ(out.read()[0], 1U);

    const Kernel unsure = engine->load_kernel(scratch / "k.cu", "unsure");
    const KernelProfile left_out = checked([&](Frame& frame) {
        const struct { void* pointer; } either{frame.span(out).data};
        frame.launch(unsure, LaunchShape{}, either);
    });
    EXPECT_NE(left_out.check.left_out.at(0).find("may be a pointer or a number"), std::string::npos);
}

}  // namespace
}  // namespace heddle
