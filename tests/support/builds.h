// Live builds with no engine, by each compiler that this machine has. NVRTC needs no GPU.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>

#include "compute/live/build_cache.h"
#include "support/nvrtc.h"
#include "support/private_home.h"

namespace support {

class BuildTest : public testing::TestWithParam<heddle::source::Target> {
protected:
    void SetUp() override {
        if (!on_cpu()) {
            SKIP_WITHOUT_NVRTC();
        }
        cache.emplace(on_cpu() ? heddle::compute::make_host_compiler() : heddle::compute::make_nvrtc_compiler(80));
    }

    /// Builds `text` as k.cu, beside whatever the test has written.
    heddle::compute::Build build(const std::string& text, heddle::BuildMode mode = heddle::BuildMode::checked,
                                 heddle::source::Request request = {}) {
        request.path = home.folder.write("k.cu", text);
        return cache->build({request, {}, mode}, std::atomic(false));
    }

    static bool on_cpu() { return GetParam() == heddle::source::Target::cpu; }

    PrivateHome home;
    std::optional<heddle::compute::BuildCache> cache;
};

}  // namespace support

#define WITH_EACH_COMPILER(Suite)                                                             \
    INSTANTIATE_TEST_SUITE_P(                                                                 \
        , Suite, testing::Values(heddle::source::Target::cpu, heddle::source::Target::nvrtc), \
        [](const auto& each) { return each.param == heddle::source::Target::cpu ? "cpu" : "nvrtc"; })
