#include "compute/cuda_advice.h"
#include "core/text.h"
#include "interop/mode.h"
#include "support/checks.h"

namespace heddle {
namespace {

using core::contains;

SystemInfo with_gl(const char* renderer, const char* version, bool software = false) {
    SystemInfo info;
    info.device = "RTX 4060";
    info.gl_renderer = renderer;
    info.gl_version = version;
    info.software_gl = software;
    return info;
}

TEST(Advice, TellsApartTheReasonsThatSharingFails) {
    const Advice laptop = interop::advise_on_sharing(with_gl("Mesa Intel(R) Xe", "4.6 Mesa"), "error", false);
    EXPECT_TRUE(contains(laptop.problem, "Intel") && contains(laptop.problem, "RTX 4060") &&
                contains(laptop.remedy, "PRIME"));
    EXPECT_TRUE(contains(interop::advise_on_sharing(with_gl("llvmpipe", "4.5 Mesa", true), "error", false).problem,
                         "software"));
    EXPECT_TRUE(
        contains(interop::advise_on_sharing(with_gl("D3D12 (NVIDIA)", "4.6 Mesa"), "error", true).problem, "WSL2"));
    const Advice two_cards =
        interop::advise_on_sharing(with_gl("RTX 3060", "4.5.0 NVIDIA 580"), "GL runs on CUDA device 1", false);
    EXPECT_TRUE(contains(two_cards.problem, "device 1") && contains(two_cards.remedy, "--device"));
}

TEST(Advice, TellsApartTheReasonsThatCudaFails) {
    const Advice old = compute::advise_on_old_driver(12040, 13000, false);
    EXPECT_TRUE(contains(old.problem, "12.4") && contains(old.problem, "13.0") && contains(old.remedy, "toolkit 12.4"));
    EXPECT_FALSE(contains(compute::advise_on_old_driver(11080, 13000, false).remedy, "toolkit"));
    EXPECT_TRUE(contains(compute::advise_on_missing_driver(true, false).remedy, "in Windows"));
    EXPECT_TRUE(contains(compute::advise_on_missing_driver(false, true).remedy, "nvidia-driver"));
}

TEST(Advice, SaysHowToAllowCounters) {
    EXPECT_NE(compute::advise_on_counters("", true, false).remedy.find("NVreg_RestrictProfilingToAdminUsers=0"),
              std::string::npos);
    EXPECT_NE(compute::advise_on_counters("", true, true).remedy.find("Control Panel"), std::string::npos);
    EXPECT_NE(compute::advise_on_counters("CUPTI_ERROR_BUSY", false, false).problem.find("CUPTI_ERROR_BUSY"),
              std::string::npos);
}

}  // namespace
}  // namespace heddle
