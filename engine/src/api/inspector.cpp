// The public Inspector: lists, reads, summarises and compares buffers.
#include <fmt/core.h>

#include "api/engine_state.h"
#include "assets/arrays/buffer_file.h"
#include "compute/analysis/compare.h"
#include "compute/embedded.h"
#include "core/buffer_contents.h"
#include "core/fields.h"
#include "core/npy.h"
#include "core/os/machine.h"
#include "core/text.h"
#include "core/type_fields.h"

namespace heddle {
namespace {

struct Named {
    std::string name;
    std::shared_ptr<interop::Storage> storage;
};

std::vector<Named> name_buffers(const detail::EngineState& engine) {
    std::vector<Named> all;
    std::set<std::string> taken;
    std::map<std::string_view, int> last_numbers;
    for (const auto& storage : engine.buffers->all()) {
        if (storage.use_count() == 1) continue;
        std::string name = storage->name;
        int& number = last_numbers.try_emplace(storage->name, 1).first->second;
        while (!taken.insert(name).second) name = fmt::format("{} {}", storage->name, ++number);
        all.push_back({name, storage});
    }
    return all;
}

Named find_buffer(detail::EngineState& engine, std::string_view name) {
    engine.enter_between_frames("inspect a buffer");
    std::vector<std::string> names;
    for (const Named& buffer : name_buffers(engine)) {
        if (buffer.name == name) return buffer;
        names.push_back(buffer.name);
    }
    throw Error(Blame::input, fmt::format("inspect '{}'", name), "there is no buffer of that name",
                names.empty() ? "" : "Choose from: " + core::join(names, ", "));
}

core::TypePtr layout_of(const detail::EngineState& engine, const interop::Storage& storage) {
    if (storage.layout) return storage.layout;
    std::vector<const compute::Module*> modules;
    for (const compute::KernelFile& file : engine.kernels->library.files) {
        if (file.running.module) modules.push_back(file.running.module.get());
    }
    return compute::find_layout(storage.host_type(), modules);
}

BufferInfo describe(const detail::EngineState& engine, const Named& buffer) {
    const interop::Storage& storage = *buffer.storage;
    const std::size_t count = storage.used_bytes / storage.element_bytes;
    const std::vector<Field> fields = core::fields_of(*layout_of(engine, storage));
    return {buffer.name, storage.owner, core::short_name(storage.type), count, storage.element_bytes,
            fields,      storage.shape};
}

void read_elements(interop::Storage& storage, std::size_t first, std::size_t count, char* bytes) {
    storage.manager->read(storage, {first * storage.element_bytes, (first + count) * storage.element_bytes}, bytes);
}

}  // namespace

std::vector<BufferInfo> Inspector::buffers() const {
    engine_.require_thread();
    std::vector<BufferInfo> all;
    for (const Named& buffer : name_buffers(engine_)) all.push_back(describe(engine_, buffer));
    return all;
}

BufferInfo Inspector::buffer(std::string_view name) const {
    return describe(engine_, find_buffer(engine_, name));
}

std::vector<double> Inspector::values(std::string_view name, std::size_t first, std::size_t count) const {
    const Named found = find_buffer(engine_, name);
    const BufferInfo info = describe(engine_, found);
    first = std::min(first, info.count);
    count = std::min(count, info.count - first);
    std::string bytes(count * info.element_bytes, '\0');
    read_elements(*found.storage, first, count, bytes.data());
    std::vector<double> values;
    for (std::size_t at = 0; at < bytes.size(); at += info.element_bytes) {
        for (const Field& field : info.fields) values.push_back(core::value_of(&bytes[at], field));
    }
    return values;
}

std::vector<FieldSummary> Inspector::summarise(std::string_view name) const {
    const Named found = find_buffer(engine_, name);
    std::string bytes;
    return core::summarise(describe(engine_, found), [&](std::size_t first, std::size_t count) -> std::string_view {
        bytes.resize(count * found.storage->element_bytes);
        read_elements(*found.storage, first, count, bytes.data());
        return bytes;
    });
}

std::string Inspector::name_of(const SceneFile& file, const std::string& buffer) const {
    engine_.enter_between_frames("inspect a buffer");
    std::vector<std::string> names;
    for (const auto& each : engine_.scene.files()) {
        if (each != file.state.lock()) continue;
        for (const Named& named : name_buffers(engine_)) {
            const auto own = each->buffers().find(named.storage->name);
            if (own == each->buffers().end() || own->second != named.storage) continue;
            if (own->first == buffer) return named.name;
            names.push_back(own->first);
        }
    }
    throw Error(Blame::input, fmt::format("inspect '{}'", buffer), "the scene has no buffer of that name",
                names.empty() ? "" : "Choose from: " + core::join(names, ", "));
}

void Inspector::save_npy(std::string_view name, const std::filesystem::path& path) const {
    find_buffer(engine_, name);
    os::check_writable(path);
    os::write_file(path, to_npy(name));
}

std::string Inspector::to_npy(std::string_view name) const {
    const Named found = find_buffer(engine_, name);
    const BufferInfo info = describe(engine_, found);
    compute::require_memory(static_cast<double>(found.storage->used_bytes), os::available_memory_bytes(),
                            "a copy of " + info.name, "this machine");
    std::string bytes = core::npy_header(*layout_of(engine_, *found.storage), found.storage->dimensions());
    const std::size_t header_bytes = bytes.size();
    bytes.resize(header_bytes + info.count * info.element_bytes);
    read_elements(*found.storage, 0, info.count, bytes.data() + header_bytes);
    return bytes;
}

void Inspector::load(std::string_view name, const std::filesystem::path& path) const {
    const Named found = find_buffer(engine_, name);
    interop::Storage& storage = *found.storage;
    engine_.files_in_use.add_input(path, "loaded into a buffer");
    for (const auto& file : engine_.scene.files()) {
        if (file->load(storage, path)) return;
    }
    const std::string bytes =
        assets::read_buffer_file(path, {found.name, layout_of(engine_, storage), storage.dimensions()});
    engine_.buffers->write(storage, {0, bytes.size()}, bytes.data());
}

std::function<Difference()> Inspector::expect(std::string_view name, const std::filesystem::path& path) const {
    const Named found = find_buffer(engine_, name);
    const auto expected = std::make_shared<const std::string>(
        assets::read_buffer_file(path, {found.name, layout_of(engine_, *found.storage), found.storage->dimensions()}));
    return [this, expected, own_name = found.name] {
        const Named now = find_buffer(engine_, own_name);
        return compare_bytes({now.storage, 0, now.storage->used_bytes}, std::as_bytes(std::span(*expected)), {});
    };
}

FieldData Inspector::data(std::string_view name, const std::string& member) const {
    const Named found = find_buffer(engine_, name);
    return fields::data_of(found.storage, *layout_of(engine_, *found.storage), member);
}

Difference Inspector::compare_bytes(const detail::BufferBytes& bytes, std::span<const std::byte> expected,
                                    std::optional<double> tolerance) const {
    const interop::Storage& storage = interop::storage_of(bytes);
    engine_.enter();
    if (expected.size() != bytes.size)
        throw Error(Blame::input, "compare " + storage.name,
                    fmt::format("it has {} elements, and {} are expected", bytes.size / storage.element_bytes,
                                expected.size() / storage.element_bytes));
    std::string held(bytes.size, '\0');
    bytes.read(held.data());
    Difference difference = compute::compare(held, {reinterpret_cast<const char*>(expected.data()), expected.size()},
                                             core::fields_of(*layout_of(engine_, storage)), storage.element_bytes,
                                             {.tolerance = tolerance});
    difference.buffer = storage.name;
    return difference;
}

std::vector<MemoryUse> Inspector::memory() const {
    engine_.require_thread();
    std::vector<MemoryUse> all;
    for (const auto& entry : engine_.device->memory_tracker.entries()) all.push_back(entry.second);
    std::ranges::stable_sort(all, [](const MemoryUse& a, const MemoryUse& b) {
        return std::tie(a.owner, b.size_bytes) < std::tie(b.owner, a.size_bytes);
    });
    return all;
}

}  // namespace heddle
