#include <numeric>

#include "frame/services.h"
#include "interop/pool.h"
#include "support/engines.h"

namespace heddle::interop {
namespace {

class BufferManagers : public testing::TestWithParam<Mode> {
protected:
    void SetUp() override {
        SKIP_UNLESS_MACHINE_HAS(GetParam());
        state.emplace(support::options_for(GetParam(), Display::headless));
    }

    std::vector<unsigned> seen_by_gl(const Pool<unsigned>& pool) {
        std::vector<unsigned> values(pool.size());
        state->context->api().GetNamedBufferSubData(pool.gl_name(), 0, values.size() * 4, values.data());
        return values;
    }

    std::optional<frame::Services> state;
};
IN_ALL_MODES(BufferManagers);

TEST_P(BufferManagers, CarryMoreThanARingfulToGl) {
    std::vector<unsigned> values(19'000'001);
    std::iota(values.begin(), values.end(), 1U);
    const Pool<unsigned> pool(*state->buffers, "big", Role::to_gl, values.size());
    state->buffers->phase([&] { state->device->upload(pool.out().data, values.data(), values.size() * 4); });
    EXPECT_TRUE(seen_by_gl(pool) == values);
    EXPECT_EQ(state->buffers->take_host_bytes(), GetParam() == Mode::shared ? 0 : values.size() * 4);
}

TEST_P(BufferManagers, CarryWhatGlWroteToKernels) {
    const Pool<unsigned> pool(*state->buffers, "depth", Role::from_gl, 3);
    const std::vector<unsigned> written{4, 5, 6};
    state->context->api().NamedBufferSubData(pool.gl_name(), 0, 12, written.data());
    state->buffers->phase([&] { EXPECT_EQ(pool.read(0, 3), written); });
}

TEST_P(BufferManagers, KeepContentsAsAPoolGrows) {
    Pool<unsigned> pool(*state->buffers, "pool", Role::to_gl);
    std::vector<unsigned> all;
    for (unsigned i = 0; i < 40; ++i) {
        const std::vector<unsigned> more(i, i);
        EXPECT_EQ(pool.append(more), all.size());
        all.insert(all.end(), more.begin(), more.end());
        if (i % 3 == 0) state->buffers->phase([] {});
    }
    EXPECT_EQ(pool.read(0, pool.size()), all);
    EXPECT_EQ(seen_by_gl(pool), all);
}

TEST(Ranges, CoverAllThatWasAddedEvenWhenFull) {
    Ranges ranges;
    ranges.add({0, 4});
    ranges.add({8, 12});
    const auto covers = [&](std::size_t byte) {
        return std::any_of(ranges.begin(), ranges.end(), [&](Range r) { return r.begin <= byte && byte < r.end; });
    };
    EXPECT_FALSE(covers(4));
    for (std::size_t i = 0; i < 100; ++i) ranges.add({i * 8, i * 8 + 4});
    for (std::size_t i = 0; i < 100; ++i) EXPECT_TRUE(covers(i * 8 + 3));
    for (std::size_t i = 0; i < 100; ++i) ranges.add({1'000'000 - i * 8, 1'000'001 - i * 8});
    EXPECT_TRUE(covers(0) && covers(1'000'000 - 99 * 8));
    EXPECT_FALSE(covers(500'000));
}

}  // namespace
}  // namespace heddle::interop
