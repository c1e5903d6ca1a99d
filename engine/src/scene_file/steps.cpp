#include "scene_file/steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "compute/live/findings.h"
#include "core/type_fields.h"
#include "scene/columns.h"

namespace heddle::scene_file {
namespace {

using detail::DataStep, detail::LaunchStep, detail::StepHeader, detail::StepKind;

void require(bool holds, const char* attempt, const std::string& otherwise) {
    if (!holds) throw Error(Blame::input, attempt, otherwise);
}

bool overlap(detail::StepBytes a, detail::StepBytes b) {
    const auto *first = static_cast<const char*>(a.first), *second = static_cast<const char*>(b.first);
    return first < second + b.size_bytes && second < first + a.size_bytes;
}

}  // namespace

Steps::Steps(interop::BufferManager& manager, compute::Kernels& kernels, compute::KernelFile& file, Scene scene)
    : manager_(manager), kernels_(kernels), file_(file), scene_(scene) {}

// A pointer can reach a kernel in many ways, so every buffer counts as written.
void Steps::fill_slots() {
    slots_.assign(file_.running.module->scene_items.size(), {});
    for (const auto& [name, storage] : scene_.buffers) {
        detail::StepSlot& slot = slots_[scene_.plan.buffers.at(name).number];
        slot.buffer = {manager_.address(*storage, {0, storage->used_bytes}, true),
                       static_cast<unsigned>(storage->used_bytes / storage->element_bytes), 0};
        slot.memory = {slot.buffer.data, storage->used_bytes};
    }
    for (const auto& [number, resource] : scene_.resources) {
        slots_[number].number = static_cast<unsigned>(number);
        if (resource->texture) slots_[number].texture = resource->texture->description.handle;
        if (resource->grid) slots_[number].grid = resource->grid->view(0);
    }
}

template <class Visit>
void Steps::for_each_command(const Visit& visit) const {
    for (std::span<const char> rest = recorder_.commands(); !rest.empty();) {
        const auto& header = *reinterpret_cast<const StepHeader*>(rest.data());
        const bool is_launch = header.kind == StepKind::launch;
        require(header.size_bytes >= (is_launch ? sizeof(LaunchStep) : sizeof(DataStep)) &&
                    header.size_bytes <= rest.size() &&
                    (!is_launch || reinterpret_cast<const LaunchStep&>(header).kernel < states_.size()),
                "run the steps", "a stray write has damaged their commands");
        visit(header);
        rest = rest.subspan(header.size_bytes);
    }
}

bool Steps::run(const std::string& block, const detail::StepContext& inputs, Commands commands) {
    fill_slots();
    std::optional<Diagnostic> mistake;
    profile::trace(kernels_.profiler, "record steps", [&] { mistake = recorder_.record(block, inputs, slots_); });
    const source::Manifest& manifest = file_.running.module->manifest;
    const source::Place own = manifest.find(block)->place;
    source::Place place = own;
    const core::Clock::time_point start = core::Clock::now();
    float next_question_ms = 100;
    try {
        for_each_command([&](const StepHeader& header) {
            const StepKind kind = header.kind;
            place = {kind == StepKind::launch && header.file < manifest.files.size() ? header.file : own.file,
                     header.line};
            const auto& step = reinterpret_cast<const DataStep&>(header);
            if (kind == StepKind::copy_to_symbol) return copy_to_symbol(step);
            if (commands == Commands::only_symbols) return;
            // Each launch has its own deadline, but together they may still take too long to wait for.
            if (const float ms = core::elapsed_ms(start); ms > next_question_ms) {
                require(!manager_.device().guards.should_interrupt(ms / 1000), "finish the steps",
                        "they were interrupted");
                next_question_ms = ms + 20;
            }
            if (kind == StepKind::launch) return launch(reinterpret_cast<const LaunchStep&>(header));
            if (kind == StepKind::fill || kind == StepKind::copy) return move_bytes(step);
            kind == StepKind::copy_to_texture || kind >= StepKind::build_grid ? use_resource(step)
                                                                              : run_primitive(step);
        });
        place = own;
        if (!mistake && commands == Commands::all) follow_swaps();
    } catch (const Error& error) {
        if (error.blame() != Blame::input) throw;
        std::string message = error.what();
        if (message.ends_with('.')) message.pop_back();
        mistake = {manifest.files[place.file], place.line, false, message};
    }
    if (mistake) stop(*mistake);
    return !mistake;
}

void Steps::stop(const Diagnostic& reason) {
    file_.steps_stopped = reason;
    file_.running.has_findings = file_.last_edit_was_bad = true;
    kernels_.console.add_problem(compute::steps_name, reason.message, compute::with_place(reason));
}

std::set<std::string> Steps::launched() const {
    std::set<std::string> names;
    for_each_command([&](const StepHeader& header) {
        if (header.kind == StepKind::launch)
            names.insert(
                file_.running.module->manifest.kernels[reinterpret_cast<const LaunchStep&>(header).kernel].name);
    });
    return names;
}

void Steps::launch(const LaunchStep& step) {
    const compute::Function& function = *file_.running.module->functions[step.kernel];
    compute::KernelState*& state = states_[step.kernel];
    if (state == nullptr) state = kernels_.swapper.kernel_in(file_, function.name()).get();
    std::array<const void*, detail::max_parameters> arguments{};
    const char* next = reinterpret_cast<const char*>(&step + 1);
    for (std::size_t i = 0; i < function.parameters().size(); ++i)
        arguments[i] = std::exchange(next, next + detail::step_bytes(function.parameters()[i]->size_bytes));
    const LaunchShape shape{
        {step.grid.x, step.grid.y, step.grid.z}, {step.block.x, step.block.y, step.block.z}, step.shared_bytes};
    kernels_.launcher.launch_matched(*state, compute::Work::of(shape),
                                     std::span(arguments).first(function.parameters().size()));
}

Steps::Operand Steps::operand(detail::StepBytes bytes, bool has_whole_elements) const {
    const interop::Storage* found = nullptr;
    std::size_t offset = 0;
    for (const auto& [name, storage] : scene_.buffers) {
        const std::size_t own =
            reinterpret_cast<std::uintptr_t>(bytes.first) - reinterpret_cast<std::uintptr_t>(storage->address);
        if (own < storage->used_bytes || (own == storage->used_bytes && found == nullptr))
            std::tie(found, offset) = std::pair(storage.get(), own);
    }
    require(found != nullptr, "use that memory",
            "it is not in a buffer. Steps run before the device does, so they cannot read results back: use a kernel");
    const std::size_t each = found->element_bytes;
    if (bytes.size_bytes > found->used_bytes - offset ||
        (has_whole_elements && (offset % each != 0 || bytes.size_bytes % each != 0)))
        throw Error(Blame::input, fmt::format("use {} bytes at offset {} of {}", bytes.size_bytes, offset, found->name),
                    fmt::format("it has {} elements of {} bytes", found->used_bytes / each, each));
    const core::Type& type = *found->layout;
    return {{found->address + offset, static_cast<unsigned>(bytes.size_bytes / each), static_cast<unsigned>(each),
             type.is_number() ? scene::column_type(core::fields_of(type)[0].scalar) : kernels::Column::Type::none},
            found};
}

void Steps::move_bytes(const DataStep& step) {
    compute::Device& device = manager_.device();
    const std::size_t size_bytes = step.to.size_bytes;
    const Operand to = operand(step.to, false);
    const bool is_fill = step.header.kind == StepKind::fill;
    const char* from = reinterpret_cast<const char*>(&step + 1);
    if (!is_fill && !step.has_bytes) {
        const Operand source = operand(step.from, false);
        if (step.from.size_bytes != size_bytes || overlap(step.from, step.to))
            throw Error(Blame::input, fmt::format("copy {} to {}", source.buffer->name, to.buffer->name),
                        step.from.size_bytes != size_bytes ? "they differ in size" : "they overlap");
        from = source.first;
    }
    if (size_bytes == 0) return;
    kernels_.timer.time(
        kernels_.profiler.timing(is_fill ? "steps' clears" : "steps' copies", TimingKind::kernel), size_bytes, [&] {
            if (is_fill) return device.fill(to.first, static_cast<unsigned char>(step.number), size_bytes);
            step.has_bytes ? device.upload(to.first, from, size_bytes) : device.copy(to.first, from, size_bytes);
        });
}

void Steps::copy_to_symbol(const DataStep& step) {
    const std::size_t size_bytes = step.from.size_bytes;
    if (step.number > step.to.size_bytes || size_bytes > step.to.size_bytes - step.number)
        throw Error(Blame::input, fmt::format("copy {} bytes to offset {} of that symbol", size_bytes, step.number),
                    fmt::format("it has {}", step.to.size_bytes));
    const auto variable = recorder_.find_variable(step.to.first);
    require(variable.has_value(), "copy to that symbol", "it is not a __constant__ or __device__ variable");
    symbols_.try_emplace(variable->first);
    if (size_bytes == 0) return;
    char* to = variable->second + step.number;
    step.has_bytes ? manager_.device().upload(to, &step + 1, size_bytes)
                   : manager_.device().copy(to, operand(step.from, false).first, size_bytes);
}

void Steps::use_resource(const DataStep& step) {
    const Resource& resource = *scene_.resources.at(step.number);
    const Operand from = operand(step.from);
    const std::string& name = from.buffer->name;
    const core::Type& type = *from.buffer->layout;
    if (step.header.kind == StepKind::copy_to_texture) {
        if (type.scalars != resource.scalars || step.from.size_bytes != resource.texture->size_bytes())
            throw Error(Blame::input, fmt::format("copy {} to the texture {}", name, resource.name),
                        "they differ in type or size");
        return kernels_.timer.time(kernels_.profiler.timing("steps' copies", TimingKind::kernel), step.from.size_bytes,
                                   [&] { resource.texture->write(from.first); });
    }
    detail::GridState& grid = *resource.grid;
    if (step.header.kind == StepKind::build_grid) {
        if (type.scalars != "ffff" || from.count > grid.sorted.size())
            throw Error(Blame::input, fmt::format("build {} from {} of {}", resource.name, from.count, type.name),
                        fmt::format("it takes up to {} of float4", grid.sorted.size()));
        return grid.build({reinterpret_cast<const float4*>(from.first), from.count, 0});
    }
    const Operand to = operand(step.to);
    const std::size_t words = step.to.size_bytes / 4;
    if (from.count != grid.count || to.count != grid.count || from.element_bytes != to.element_bytes ||
        from.element_bytes % 4 != 0 || overlap(step.from, step.to) || words > 0x7FFFFFFF)
        throw Error(
            Blame::input, fmt::format("reorder {} into {}", name, to.buffer->name),
            fmt::format("they must be apart, under 8 GiB, and each have the {} elements that the grid was last built "
                        "from, of one size that is a multiple of 4 bytes",
                        grid.count));
    grid.reorder({reinterpret_cast<const unsigned*>(from.first), static_cast<unsigned>(words), 0},
                 {reinterpret_cast<unsigned*>(to.first), static_cast<unsigned>(words), 0});
}

void Steps::run_primitive(const DataStep& step) {
    using Type = kernels::Column::Type;
    const StepKind kind = step.header.kind;
    const char* attempt = kind == StepKind::sort ? "sort" : kind <= StepKind::inclusive_scan ? "scan" : "reduce";
    const Operand from = operand(step.from);
    const std::optional<Operand> to = step.to.first != nullptr ? std::optional(operand(step.to)) : std::nullopt;
    const auto refuse = [&](const std::string& cause) {
        return Error(Blame::input, fmt::format("{} {}", attempt, from.buffer->name), cause);
    };
    if (from.type == Type::none) throw refuse(fmt::format("it holds {}, and not single numbers", from.buffer->type));
    if (to && kind <= StepKind::inclusive_scan && to->count != from.count)
        throw refuse(fmt::format("it has {} elements, and {} has {}", from.count, to->buffer->name, to->count));
    if (to && kind <= StepKind::inclusive_scan && overlap(step.from, step.to) &&
        (kind == StepKind::sort || from.first != to->first))
        throw refuse("the two overlap");
    if (kind == StepKind::sort) {
        if (from.element_bytes < 4 || (to && to->element_bytes % 4 != 0) ||
            std::max(step.from.size_bytes, step.to.size_bytes) >= 8ULL << 30U)
            throw refuse("keys must have 4 or 8 bytes, and values a multiple of 4, and each must be under 8 GiB");
        return primitives_.sort(from, to);
    }
    if (!to || to->type == Type::none || (from.column().is_real() && !to->column().is_real()) ||
        (!from.column().is_real() && to->column().is_real()) || (to->count == 0 && kind > StepKind::inclusive_scan))
        throw refuse(fmt::format("the result needs room for {}",
                                 from.column().is_real() ? "a float or a double" : "an integer"));
    if (kind <= StepKind::inclusive_scan) return primitives_.scan(from, *to, kind == StepKind::inclusive_scan);
    primitives_.reduce(
        from, *to, static_cast<kernels::Reduction>(static_cast<unsigned>(kind) - static_cast<unsigned>(StepKind::sum)));
}

// Steps swap only their own pointers. Afterwards, each name's buffer takes over what its pointer then points to.
void Steps::follow_swaps() {
    struct Moved {
        interop::Storage* buffer;
        const void *held, *wanted;
    };
    std::vector<Moved> moved;
    for (const auto& [name, storage] : scene_.buffers) {
        const detail::StepSlot& slot = slots_[scene_.plan.buffers.at(name).number];
        if (slot.buffer.data != slot.memory.first)
            moved.push_back({storage.get(), slot.memory.first, slot.buffer.data});
    }
    for (auto each = moved.begin(); each != moved.end(); ++each) {
        const auto holder = std::ranges::find(each, moved.end(), each->wanted, &Moved::held);
        if (holder == moved.end() || holder->buffer->used_bytes != each->buffer->used_bytes)
            throw Error(Blame::input, "finish the steps",
                        each->buffer->name + " no longer points to a whole buffer of its own size, or shares one",
                        "Only exchange buffers of one type and size, as `swap` does.");
        if (holder == each) continue;
        primitives_.swap(*each->buffer, *holder->buffer);
        std::swap(each->held, holder->held);
    }
}

void Steps::keep_symbols() {
    for (const auto& [name, range] : file_.running.module->variables()) {
        const auto kept = symbols_.find(name);
        // If the running build has not run yet, what was kept from the one before it still holds.
        if (kept == symbols_.end() || !kept->second.empty()) continue;
        kept->second.resize(range.size_bytes);
        manager_.device().download(kept->second.data(), range.address(), range.size_bytes);
    }
}

void Steps::follow_build() {
    states_.assign(file_.running.module->functions.size(), nullptr);
    for (const auto& [name, range] : file_.running.module->variables()) {
        const auto kept = symbols_.find(name);
        if (kept != symbols_.end() && kept->second.size() == range.size_bytes && range.size_bytes > 0)
            manager_.device().upload(range.address(), kept->second.data(), range.size_bytes);
    }
    for (auto& entry : symbols_) entry.second.clear();
    if (!kernels_.checkpoint.follows(file_)) return;
    // A swap can spoil a buffer that no kernel writes in this frame.
    for (const compute::MappedBuffer& buffer : kernels_.guards.list_buffers()) {
        if (std::ranges::any_of(scene_.buffers, [&](const auto& own) { return own.second->id == buffer.id; }))
            kernels_.checkpoint.save(buffer, 0, buffer.used_bytes);
    }
}

}  // namespace heddle::scene_file
