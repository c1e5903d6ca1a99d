#include "compute/analysis/replay.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>
#include <cstring>

#include "compute/live/findings.h"
#include "core/os/machine.h"

namespace heddle::compute {
namespace {

/// Each copy has a redzone of this size on both sides, filled with `redzone_byte`, which reveals a write out of bounds.
constexpr std::size_t redzone_bytes = 16384;
constexpr char redzone_byte = 0x5A;

std::string download(Device& device, const char* address, const MappedBuffer& buffer) {
    require_memory(static_cast<double>(buffer.used_bytes), os::available_memory_bytes(), "a copy of " + buffer.name,
                   "this machine");
    std::string bytes(buffer.used_bytes, '\0');
    if (!bytes.empty()) device.download(bytes.data(), address, bytes.size());
    return bytes;
}

}  // namespace

Replay::Replay(const Capture& captured, Device& origin, Device& device, Module& module, detail::KernelLog* console_log,
               FaultGuard* guard)
    : capture(captured), origin_(origin), device_(device), module_(module), console_log_(console_log), guard_(guard) {
    for (std::size_t i = 0; i < capture.buffers.size(); ++i) add_copy(i);
    for (std::size_t i = 0; i < capture.arguments.size(); ++i) {
        const std::size_t size_bytes = capture.kernel.variants[0].function->parameters()[i]->size_bytes;
        std::vector<Chunk>& bytes = argument_bytes_.emplace_back(size_bytes / sizeof(Chunk) + 1);
        std::memcpy(bytes.data(), capture.arguments[i], size_bytes);
        arguments_.push_back(bytes.data());
    }
    for (const Capture::Pointer& pointer : capture.pointers) {
        const char* moved = addresses_[pointer.buffer] + pointer.buffer_offset_bytes;
        std::memcpy(reinterpret_cast<char*>(argument_bytes_[pointer.argument].data()) + pointer.offset_bytes, &moved,
                    sizeof(moved));
    }
    log_ = device.allocate(sizeof(detail::KernelLog), "a replay's log");
    if (console_log_ != nullptr || &device != &origin) module.set_log(log());
    if (Module* unguarded = capture.kernel.file.running.unguarded.get(); unguarded != nullptr && &device == &origin) {
        capture.kernel.file.copy_tunables(*unguarded);
        if (unguarded->manifest.prints()) unguarded->set_log(log());
    }

    std::vector<MemoryRange> ranges;
    for (const MappedBuffer& copy : moved_buffers()) {
        if (!copy.is_variable()) ranges.push_back({reinterpret_cast<std::uintptr_t>(copy.address), copy.size_bytes});
    }
    std::ranges::sort(ranges, {}, &MemoryRange::start);
    real_ranges_ = std::exchange(device.guards.buffers, ranges);
    // Capture has made sure that the arguments lead to nothing else.
    if (&device != &origin) device.guards.knows_all_memory = true;
}

Replay::~Replay() {
    device_.guards.buffers = std::move(real_ranges_);
    try {
        restore_variables(module_);
        if (console_log_ != nullptr) module_.set_log(console_log_);
        device_.finish();
    } catch (const Error&) {
        // The device has faulted, and its next use says so.
    }
}

void Replay::add_copy(std::size_t buffer) {
    const MappedBuffer& real = capture.buffers[buffer];
    const std::size_t margin_bytes = real.is_variable() ? 0 : redzone_bytes;
    copies_.push_back(device_.allocate(real.size_bytes + 2 * margin_bytes, "a copy of " + real.name));
    addresses_.push_back(static_cast<char*>(copies_.back().get().address) + margin_bytes);
    copy_input(buffer, addresses_.back());
    if (!real.is_variable()) return fill_redzones(buffer);
    addresses_.back() = nullptr;
    for (const VariablePair& pair : pair_variables(variables_among(capture.buffers), module_.variables())) {
        if (pair.from.address() == real.address) addresses_.back() = static_cast<char*>(pair.to.address());
    }
}

void Replay::restore_variables(const Module& module) {
    if (capture.buffers.empty() || !capture.buffers.back().is_variable()) return;
    std::vector<MappedBuffer> saved = capture.buffers;
    for (std::size_t i = 0; i < saved.size(); ++i) saved[i].address = static_cast<char*>(copies_[i].get().address);
    for (const VariablePair& pair : pair_variables(variables_among(saved), module.variables()))
        device_.copy(pair.to.address(), pair.from.address(), pair.to.size_bytes);
}

std::vector<MappedBuffer> Replay::moved_buffers() const {
    std::vector<MappedBuffer> moved = capture.buffers;
    for (std::size_t i = 0; i < moved.size(); ++i) moved[i].address = addresses_[i];
    return moved;
}

std::array<char*, 2> Replay::redzones_of(std::size_t buffer) const {
    return {addresses_[buffer] - redzone_bytes, addresses_[buffer] + capture.buffers[buffer].size_bytes};
}

void Replay::fill_redzones(std::size_t buffer) {
    const std::string whole(redzone_bytes, redzone_byte);
    for (char* redzone : redzones_of(buffer)) device_.upload(redzone, whole.data(), redzone_bytes);
}

void Replay::copy_input(std::size_t buffer, void* target) {
    const MappedBuffer& real = capture.buffers[buffer];
    if (real.size_bytes == 0) return;
    if (&device_ == &origin_)
        device_.copy(target, real.address, real.size_bytes);
    else
        origin_.download(target, real.address, real.size_bytes);
}

void Replay::restore(std::span<const std::size_t> zeroed) {
    for (std::size_t i = 0; i < copies_.size(); ++i) {
        if (capture.buffers[i].writable && !capture.buffers[i].is_variable()) copy_input(i, addresses_[i]);
    }
    restore_variables(module_);
    if (const Module* unguarded = capture.kernel.file.running.unguarded.get();
        unguarded != nullptr && &device_ == &origin_)
        restore_variables(*unguarded);
    for (const std::size_t i : zeroed) device_.clear(addresses_[i], capture.buffers[i].size_bytes);
    device_.clear(log(), offsetof(detail::KernelLog, lines));
    device_.store(&log()->launch, 1);
}

void Replay::run(const KernelVariant& variant, unsigned block,
                 const std::function<void(const std::function<void()>&)>& around) {
    const LaunchShape shape = shape_for(variant, capture.work, block);
    ArgumentAddresses addresses = addresses_of(arguments_);
    const auto launch = [&] { variant.function->launch(shape, addresses.data()); };
    if (guard_ != nullptr) guard_->enter(++runs_ << 16U | capture.kernel.id);
    // A measured run must be a single launch, and `launch_variant` may make two.
    around ? around(launch) : launch_variant(variant, capture.work, block, addresses.data());
    if (guard_ != nullptr) guard_->leave();
}

std::string Replay::find_overrun() {
    std::string problem, bytes(redzone_bytes, '\0');
    for (std::size_t i = 0; i < copies_.size() && !capture.buffers[i].is_variable(); ++i) {
        for (const char* redzone : redzones_of(i)) {
            device_.download(bytes.data(), redzone, redzone_bytes);
            if (bytes.find_first_not_of(redzone_byte) == std::string::npos) continue;
            problem =
                fmt::format("it wrote {} of the buffer {}",
                            redzone < addresses_[i] ? "before the start" : "past the end", capture.buffers[i].name);
            fill_redzones(i);
        }
    }
    return problem;
}

std::string Replay::read_log(const KernelVariant& variant) {
    const auto entries = std::make_unique<detail::KernelLog>();
    device_.download(entries.get(), log(), sizeof(detail::KernelLog));
    for (const detail::GuardFinding& finding : entries->findings) {
        if (finding.kind == detail::FindingKind::none || finding.kind == detail::FindingKind::unknown_memory) continue;
        variant.function->resume();
        return with_place(describe(finding, module_, variant.function->entry().place, moved_buffers(),
                                   device_.guards.deadline_seconds));
    }
    for (const auto& line : std::span(entries->lines, std::min(entries->line_count, detail::KernelLog::max_lines))) {
        if (std::string_view(line.text).starts_with("line %d: assertion failed"))
            return fmt::format("the assertion on line {} failed", line.values[0]);
    }
    return {};
}

std::string Replay::run_checked(const KernelVariant& variant, unsigned block) {
    try {
        run(variant, block);
    } catch (const Error&) {
        // Only the CPU can go on after a fault.
        const bool is_cpu = &device_ != &origin_ || !capture.kernel.on_gpu;
        const std::optional<std::string> fault = is_cpu ? device_.take_fault() : std::nullopt;
        if (!fault) throw;
        if (guard_ != nullptr) guard_->leave();
        return *fault;
    }
    for (const std::string& problem : {read_log(variant), variant.function->take_problem(), find_overrun()}) {
        if (!problem.empty()) return problem;
    }
    return {};
}

void Replay::clear_for_measuring(const KernelVariant& variant, unsigned block) {
    if (!module_.manifest.is_guarded || cleared_.contains({variant.function, block})) return;
    restore();
    if (const std::string problem = run_checked(variant, block); !problem.empty())
        throw Error(Blame::input, "measure it", "it cannot run without its guards: " + problem);
    cleared_.emplace(variant.function, block);
}

std::string Replay::read(std::size_t buffer) const {
    return download(device_, addresses_[buffer], capture.buffers[buffer]);
}

std::string Replay::read_input(std::size_t buffer) const {
    if (capture.buffers[buffer].is_variable())
        return download(device_, static_cast<char*>(copies_[buffer].get().address), capture.buffers[buffer]);
    return download(origin_, capture.buffers[buffer].address, capture.buffers[buffer]);
}

std::vector<detail::Rule> Replay::rules() {
    Function* companion = module_.find(module_.find(capture.kernel.name)->entry().compare);
    if (companion == nullptr) return {};
    const Device::Memory result = device_.allocate(sizeof(detail::Rules), "a COMPARE's rules");
    void* address = result.get().address;
    companion->launch({}, addresses_of(arguments_, &address).data());
    detail::Rules declared;
    device_.download(&declared, address, sizeof(declared));

    const std::vector<MappedBuffer> moved = moved_buffers();
    std::vector<detail::Rule> rules;
    for (detail::Rule rule : declared.all) {
        const std::optional<std::size_t> holder = find_buffer(moved, rule.first);
        if (rule.kind == detail::Rule::Kind::none || !holder) continue;
        rule.first = capture.buffers[*holder].address + (static_cast<const char*>(rule.first) - moved[*holder].address);
        rules.push_back(rule);
    }
    return rules;
}

}  // namespace heddle::compute
