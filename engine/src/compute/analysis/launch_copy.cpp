#include "compute/analysis/launch_copy.h"

#include <heddle/error.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <new>
#include <thread>

#include "compute/source/assembly.h"
#include "core/clock.h"
#include "core/os/machine.h"
#include "core/type_fields.h"

namespace heddle::compute {
namespace {

constexpr std::size_t page_bytes = 4096, max_run_pages = 32;

std::size_t padded(std::size_t size_bytes) {
    return (size_bytes / 256 + 1) * 256;
}

}  // namespace

LaunchCopy::LaunchCopy(const Capture& capture, Device& origin, bool takes_snapshot)
    : device(origin),
      kernel(capture.kernel.name),
      running(capture.kernel.running(capture.work).variant.function->name()),
      work(capture.work),
      pointers(capture.pointers),
      buffers(capture.buffers),
      tunables(capture.kernel.file.tunable_values()),
      textures(origin.textures),
      ready(origin.make_marker()),
      parameters_(capture.kernel.variants[0].function->parameters()),
      scene_buffers_(capture.kernel.file.running.module->buffer_sizes()) {
    for (std::size_t i = 0; i < parameters_.size(); ++i)
        arguments.emplace_back(static_cast<const char*>(capture.arguments[i]), parameters_[i]->size_bytes);
    for (const KernelVariant& variant : capture.kernel.variants) {
        const std::string& name = variant.function->name();
        if (capture.kernel.on_gpu && can_launch(variant, work))
            shapes_[name] = first_launch(capture.kernel.unguarded(variant), work,
                                         name == running ? capture.kernel.running(work).block : 0);
    }
    if (takes_snapshot && !buffers.empty()) {
        std::size_t total_bytes = 0;
        for (const MappedBuffer& buffer : buffers) total_bytes += padded(buffer.size_bytes);
        snapshot_ = origin.allocate(total_bytes, "a launch's input, for the simulator");
        char* next = static_cast<char*>(snapshot_.get().address);
        for (MappedBuffer& buffer : buffers) {
            if (buffer.size_bytes > 0) origin.copy(next, buffer.address, buffer.size_bytes);
            buffer.address = next;
            next += padded(buffer.size_bytes);
        }
    }
    ready->record();
}

void LaunchCopy::require_alike(const Module& module) const {
    const auto refusal = [](const std::string& cause, const char* remedy = "") {
        return Error(Blame::input, "simulate it", cause, remedy);
    };
    const Function* other = module.find(kernel);
    if (other == nullptr) throw refusal("#if leaves the kernel out of the GPU's build");
    const auto is_alike = [](const core::TypePtr& a, const core::TypePtr& b) { return !core::layout_change(*a, *b); };
    if (!std::ranges::equal(parameters_, other->parameters(), is_alike))
        throw refusal("its arguments have another layout in the GPU's build");
    if (module.buffer_sizes() != scene_buffers_)
        throw refusal("its file has other buffers in the GPU's build",
                      "For a smaller scene on the CPU, use count_or(GPU, CPU) and not #if.");
}

LaunchShape LaunchCopy::shape_of(const KernelVariant& variant) const {
    const auto known = shapes_.find(variant.function->name());
    return known != shapes_.end() ? known->second : first_launch(variant, work, 0);
}

Mirror::Mirror(const LaunchCopy& copy, SimulatedModule& module)
    : copy_(copy), module_(module), variables_(pair_variables(variables_among(copy.buffers), module.variables())) {
    copy.device.activate();
    while (!copy.ready->reached()) std::this_thread::sleep_for(std::chrono::microseconds(200));
    set_tunables(module, copy.tunables);
    // A log with no room makes printf return at once.
    full_log_.line_count = detail::KernelLog::max_lines;
    module.set_log(&full_log_);
    for (const VariablePair& pair : variables_)
        copy.device.read_aside(pair.to.address(), pair.from.address(), pair.to.size_bytes);
}

Mirror::~Mirror() {
    module_.set_log(nullptr);
    for (const Paged& buffer : buffers_) os::free_pages(buffer.bytes, padded(buffer.source->size_bytes));
}

// A variable that the running build lacks has its initial value. That is right for a table, and not for one that a
// kernel was meant to set.
void Mirror::require_variables(const Function& function) const {
    for (const auto& [symbol, range] : module_.variables()) {
        const std::string name = source::variable_named_by(symbol);
        const std::string_view bytes(static_cast<const char*>(range.address()), range.size_bytes);
        if (std::ranges::count(function.facts().variables, name) > 0 &&
            std::ranges::count(variables_, range, &VariablePair::to) == 0 &&
            bytes.find_first_not_of('\0') == std::string_view::npos)
            throw Error(Blame::input, "simulate it",
                        "the GPU's build uses the variable " + name + ", which the CPU's build does not have",
                        "Use it outside #if too, or set HEDDLE_CPU=simulator.");
    }
}

SimulatedLaunch Mirror::launch_of(const KernelVariant& variant) {
    require_variables(*variant.function);
    std::vector<SimulatedLaunch::Buffer> named;
    for (const MappedBuffer& source : copy_.buffers) {
        if (source.is_variable()) continue;
        auto* bytes = static_cast<std::byte*>(os::reserve_pages(padded(source.size_bytes)));
        if (bytes == nullptr) throw std::bad_alloc();
        buffers_.push_back({&source, bytes, std::vector<bool>(source.size_bytes / page_bytes + 1)});
        named.push_back({source.name, {bytes, source.size_bytes}, source.element_bytes});
    }
    std::vector<std::string> arguments = copy_.arguments;
    for (const Capture::Pointer& pointer : copy_.pointers) {
        const std::byte* moved = named[pointer.buffer].bytes.data() + pointer.buffer_offset_bytes;
        std::memcpy(arguments[pointer.argument].data() + pointer.offset_bytes, &moved, sizeof(moved));
    }
    std::vector<const void*> addresses(arguments.size());
    std::ranges::transform(arguments, addresses.begin(), [](const std::string& bytes) { return bytes.data(); });
    SimulatedLaunch simulated = module_.prepare(*variant.function, copy_.shape_of(variant), addresses.data(), named);
    simulated.launch.textures = copy_.textures.all;
    simulated.launch.pager = this;
    simulated.launch.max_cores = 1;
    return simulated;
}

// Read-ahead: a copy from a GPU takes about 10 microseconds however small it is, so a run is as long as the one before.
void Mirror::fetch_run(Paged& buffer, std::size_t page) {
    const core::Clock::time_point start = core::Clock::now();
    std::vector<bool>& is_fetched = buffer.is_fetched;
    std::size_t count = 1;
    while (count < max_run_pages && count < page && is_fetched[page - count] && is_fetched[page - count - 1] &&
           page + count < is_fetched.size() && !is_fetched[page + count])
        ++count;
    std::fill_n(is_fetched.begin() + static_cast<std::ptrdiff_t>(page), count, true);
    const std::size_t first = page * page_bytes;
    copy_.device.read_aside(buffer.bytes + first, buffer.source->address + first,
                            std::min(count * page_bytes, buffer.source->size_bytes - first));
    fetching_ms += core::elapsed_ms(start);
}

void Mirror::fetch(const simulator::Lanes& addresses, simulator::LaneMask lanes) {
    std::uint64_t last_page = 0;
    for (const unsigned lane : simulator::EachLane{lanes}) {
        if (std::exchange(last_page, addresses[lane] / page_bytes) == addresses[lane] / page_bytes) continue;
        for (Paged& buffer : buffers_) {
            const std::uint64_t offset = addresses[lane] - reinterpret_cast<std::uintptr_t>(buffer.bytes);
            if (offset < buffer.source->size_bytes && !buffer.is_fetched[offset / page_bytes])
                fetch_run(buffer, offset / page_bytes);
        }
    }
}

}  // namespace heddle::compute
