// Hardware counters through CUPTI's range profiler. Heddle replays the kernel itself for each pass, since CUPTI's own
// replay would save and restore all of the device's memory.
#include <heddle/error.h>

#include "compute/cuda/cuda_device.h"
#include "compute/nvrtc/toolkit.h"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fmt/core.h>

#include "compute/counter_metrics.h"
#include "compute/cuda_advice.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

// clang-format off
#define HEDDLE_CUPTI_FUNCTIONS(X) \
    X(cuptiGetResultString) X(cuptiProfilerInitialize) X(cuptiDeviceGetChipName) X(cuptiProfilerGetCounterAvailability) \
    X(cuptiProfilerHostInitialize) X(cuptiProfilerHostDeinitialize) X(cuptiProfilerHostConfigAddMetrics) \
    X(cuptiProfilerHostGetConfigImageSize) X(cuptiProfilerHostGetConfigImage) X(cuptiProfilerHostEvaluateToGpuValues) \
    X(cuptiRangeProfilerEnable) X(cuptiRangeProfilerDisable) X(cuptiRangeProfilerGetCounterDataSize) \
    X(cuptiRangeProfilerCounterDataImageInitialize) X(cuptiRangeProfilerSetConfig) X(cuptiRangeProfilerStart) \
    X(cuptiRangeProfilerStop) X(cuptiRangeProfilerDecodeData)
// clang-format on

/// Declares one of CUPTI's parameter structs, zeroed but for the size that tells its version.
#define HEDDLE_PARAMETERS(kind, name) \
    CUpti_##kind##_Params name{};     \
    (name).structSize = CUpti_##kind##_Params_STRUCT_SIZE

struct Cupti {
    Cupti() {
        const std::string name = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
        for (const os::Path& file : toolkit_libraries(toolkit_roots(), {name})) {
            if (!library) library = os::Library(file, os::Library::Unload::never);
        }
        bool complete = true;
        HEDDLE_CUPTI_FUNCTIONS(HEDDLE_FIND)
        if (!complete) {
            throw Error(Blame::system, "read hardware counters",
                        "CUPTI (" + name + ") was not found, or is older than 12.6",
                        "Install the CUDA toolkit, or set CUDA_HOME to it.");
        }
    }

    void check(CUptiResult result) const {
        if (result == CUPTI_SUCCESS) return;
        const char* text = "an unknown error";
        cuptiGetResultString(result, &text);
        const bool forbidden = result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES ||
                               result == CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES;
        const Advice advice = advise_on_counters(text, forbidden, os::is_wsl());
        throw Error(Blame::system, "read hardware counters", advice.problem, advice.remedy);
    }

    os::Library library;
    HEDDLE_CUPTI_FUNCTIONS(HEDDLE_DECLARE)
};

class CuptiReader final : public CounterReader {
public:
    explicit CuptiReader(CudaContext& cuda) : cuda_(cuda) {
        HEDDLE_PARAMETERS(Profiler_Initialize, start);
        api_.check(api_.cuptiProfilerInitialize(&start));
        describe_chip();
        // A refusal may leave a host object half configured, so each question has its own.
        names_ = choose_metrics([&](const char* name) { return add_metrics(open_host(), {name}) == CUPTI_SUCCESS; });
        if (names_.empty())
            throw Error(Blame::system, "read hardware counters", "this GPU has none of those that Heddle reads");
        host_ = open_host();
        api_.check(add_metrics(host_, names_));
        make_configuration();
    }

    Counters read(const std::function<void()>& prepare, const std::function<void()>& launch) override {
        HEDDLE_PARAMETERS(RangeProfiler_Enable, enable);
        enable.ctx = cuda_.context.get();
        api_.check(api_.cuptiRangeProfilerEnable(&enable));
        const Session session(api_, enable.pRangeProfilerObject, [](Cupti& api, CUpti_RangeProfiler_Object* object) {
            HEDDLE_PARAMETERS(RangeProfiler_Disable, disable);
            disable.pRangeProfilerObject = object;
            api.cuptiRangeProfilerDisable(&disable);
        });
        std::vector<std::uint8_t> data = make_data_image(session);
        configure(session, data);
        for (int pass = 0;; ++pass) {
            if (pass == 64) api_.check(CUPTI_ERROR_MAX_LIMIT_REACHED);
            prepare();
            if (run_pass(session, launch)) break;
        }
        HEDDLE_PARAMETERS(RangeProfiler_DecodeData, decode);
        decode.pRangeProfilerObject = session.get();
        api_.check(api_.cuptiRangeProfilerDecodeData(&decode));
        return to_counters(names_, evaluate(data));
    }

private:
    using Session = core::Handle<Cupti, CUpti_RangeProfiler_Object*>;
    using Host = core::Handle<Cupti, CUpti_Profiler_Host_Object*>;

    void describe_chip() {
        HEDDLE_PARAMETERS(Device_GetChipName, chip);
        chip.deviceIndex = static_cast<std::size_t>(cuda_.device);
        api_.check(api_.cuptiDeviceGetChipName(&chip));
        chip_name_ = chip.pChipName;
        HEDDLE_PARAMETERS(Profiler_GetCounterAvailability, query);
        query.ctx = cuda_.context.get();
        api_.check(api_.cuptiProfilerGetCounterAvailability(&query));
        availability_.resize(query.counterAvailabilityImageSize);
        query.pCounterAvailabilityImage = availability_.data();
        api_.check(api_.cuptiProfilerGetCounterAvailability(&query));
    }

    Host open_host() {
        HEDDLE_PARAMETERS(Profiler_Host_Initialize, host);
        host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
        host.pChipName = chip_name_.c_str();
        host.pCounterAvailabilityImage = availability_.data();
        api_.check(api_.cuptiProfilerHostInitialize(&host));
        return {api_, host.pHostObject, [](Cupti& api, CUpti_Profiler_Host_Object* object) {
                    HEDDLE_PARAMETERS(Profiler_Host_Deinitialize, close);
                    close.pHostObject = object;
                    api.cuptiProfilerHostDeinitialize(&close);
                }};
    }

    CUptiResult add_metrics(const Host& host, MetricNames names) {
        HEDDLE_PARAMETERS(Profiler_Host_ConfigAddMetrics, add);
        add.pHostObject = host.get();
        add.ppMetricNames = names.data();
        add.numMetrics = names.size();
        return api_.cuptiProfilerHostConfigAddMetrics(&add);
    }

    void make_configuration() {
        HEDDLE_PARAMETERS(Profiler_Host_GetConfigImageSize, size);
        size.pHostObject = host_.get();
        api_.check(api_.cuptiProfilerHostGetConfigImageSize(&size));
        configuration_.resize(size.configImageSize);
        HEDDLE_PARAMETERS(Profiler_Host_GetConfigImage, image);
        image.pHostObject = host_.get();
        image.configImageSize = configuration_.size();
        image.pConfigImage = configuration_.data();
        api_.check(api_.cuptiProfilerHostGetConfigImage(&image));
    }

    std::vector<std::uint8_t> make_data_image(const Session& session) {
        HEDDLE_PARAMETERS(RangeProfiler_GetCounterDataSize, size);
        size.pRangeProfilerObject = session.get();
        size.pMetricNames = names_.data();
        size.numMetrics = names_.size();
        size.maxNumOfRanges = size.maxNumRangeTreeNodes = 1;
        api_.check(api_.cuptiRangeProfilerGetCounterDataSize(&size));
        std::vector<std::uint8_t> data(size.counterDataSize);
        HEDDLE_PARAMETERS(RangeProfiler_CounterDataImage_Initialize, image);
        image.pRangeProfilerObject = session.get();
        image.counterDataSize = data.size();
        image.pCounterData = data.data();
        api_.check(api_.cuptiRangeProfilerCounterDataImageInitialize(&image));
        return data;
    }

    void configure(const Session& session, std::vector<std::uint8_t>& data) {
        HEDDLE_PARAMETERS(RangeProfiler_SetConfig, set);
        set.pRangeProfilerObject = session.get();
        set.configSize = configuration_.size();
        set.pConfig = configuration_.data();
        set.counterDataImageSize = data.size();
        set.pCounterDataImage = data.data();
        set.range = CUPTI_AutoRange;
        set.replayMode = CUPTI_UserReplay;
        set.maxRangesPerPass = set.numNestingLevels = set.minNestingLevel = set.targetNestingLevel = 1;
        api_.check(api_.cuptiRangeProfilerSetConfig(&set));
    }

    /// Returns whether it was the last.
    bool run_pass(const Session& session, const std::function<void()>& launch) {
        HEDDLE_PARAMETERS(RangeProfiler_Start, start);
        start.pRangeProfilerObject = session.get();
        api_.check(api_.cuptiRangeProfilerStart(&start));
        launch();
        HEDDLE_PARAMETERS(RangeProfiler_Stop, stop);
        stop.pRangeProfilerObject = session.get();
        api_.check(api_.cuptiRangeProfilerStop(&stop));
        return stop.isAllPassSubmitted != 0;
    }

    std::vector<double> evaluate(const std::vector<std::uint8_t>& data) {
        std::vector<double> values(names_.size());
        HEDDLE_PARAMETERS(Profiler_Host_EvaluateToGpuValues, read);
        read.pHostObject = host_.get();
        read.pCounterDataImage = data.data();
        read.counterDataImageSize = data.size();
        read.ppMetricNames = names_.data();
        read.numMetrics = names_.size();
        read.pMetricValues = values.data();
        api_.check(api_.cuptiProfilerHostEvaluateToGpuValues(&read));
        if (std::none_of(values.begin(), values.end(), [](double value) { return value > 0; }))
            throw Error(Blame::system, "read hardware counters", "CUPTI recorded nothing", "Close any other profiler.");
        return values;
    }

    CudaContext& cuda_;
    Cupti api_;
    std::string chip_name_;
    MetricNames names_;
    std::vector<std::uint8_t> availability_, configuration_;
    Host host_;
};

}  // namespace

std::unique_ptr<CounterReader> open_cupti(CudaContext& cuda) {
    return std::make_unique<CuptiReader>(cuda);
}

}  // namespace heddle::compute

#else

std::unique_ptr<heddle::compute::CounterReader> heddle::compute::open_cupti(CudaContext& /*cuda*/) {
    throw Error(Blame::system, "read hardware counters", "Heddle was built without CUPTI's range profiler",
                "Build it with CUDA toolkit 12.6 or later.");
}

#endif
