// Everything that Heddle itself parses, behind one function, for the fuzzer and for seeded tests.
#pragma once

#include <heddle/error.h>
#include <heddle/lighting.h>
#include <heddle/presets.h>

#include <fstream>

#include "assets/assimp/assimp.h"
#include "assets/borrowed_clips.h"
#include "assets/gltf/gltf.h"
#include "assets/load_model.h"
#include "assets/unseen.h"
#include "compute/analysis/tuning_store.h"
#include "compute/printed_line.h"
#include "compute/ptx/reader.h"
#include "compute/simulator/simulator.h"
#include "compute/source/symbol_graph.h"
#include "compute/source/translate.h"
#include "core/diagnostics.h"
#include "core/text.h"
#include "platform/input_events.h"
#include "serve/access.h"
#include "serve/inbox.h"

namespace support {

inline void read_as_kernel_file(const std::string& text) {
    using namespace heddle::source;
    const auto read = [&](const std::filesystem::path& path) {
        return path == "/k.cu" ? std::optional(text) : std::nullopt;
    };
    // The text stands for what the compiler says too.
    for (const Target target : {Target::cpu, Target::nvrtc}) {
        Corrections corrections;
        translate_and_compile({"/k.cu"}, {target, 75}, Prelude({}), read, corrections, [&](const Unit&) {
            return Attempt{false, text};
        });
    }
    read_ptx(text);
    read_host_assembly(text);
}

inline void read_as_settings(const std::string& text, const std::filesystem::path& file) {
    heddle::core::Log log([](heddle::LogLevel, std::string_view) {});
    const heddle::compute::TuningStore store(file, log);
    heddle::Tunables tunables;
    tunables.declare({.name = "a.color", .type = heddle::TunableType::color, .lanes = 3});
    tunables.declare({.name = "a.count", .type = heddle::TunableType::integer});
    if (text.starts_with('{'))
        heddle::load_preset(tunables, file);
    else
        tunables.set_text("color", text);
}

inline void read_as_messages(const std::string& text) {
    heddle::core::list_errors(heddle::core::parse_diagnostics(text, {"k.cu"}, true));
    heddle::detail::PrintedLine line{
        0, 3, {heddle::detail::PrintedKind::text, heddle::detail::PrintedKind::floating}, {2, 5, ~0ULL}, {}};
    text.copy(line.text, sizeof(line.text) - 1);
    heddle::compute::format_printed(line);
}

/// Decodes each kernel, and runs it for a moment with every parameter pointing to one buffer.
inline void read_as_ptx(const std::string& text) {
    using namespace heddle::simulator;
    // The fuzzer takes a large allocation for a bug.
    std::uint64_t variable_bytes = 0;
    for (const heddle::ptx::Variable& variable : heddle::ptx::read(text).variables)
        variable_bytes += variable.size_bytes + variable.alignment_bytes;
    if (variable_bytes > 1U << 24U) return;
    Module module(text, {.heap_bytes = 4096});
    for (const heddle::ptx::Function& function : module.program().functions) {
        if (!function.is_kernel) continue;
        const Kernel kernel(module, function.name);
        std::vector<std::uint64_t> buffer(256);
        const std::vector<void*> pointers(4096, buffer.data());
        const std::vector<const void*> arguments(kernel.parameters().size(), pointers.data());
        const std::span<std::byte> bytes = std::as_writable_bytes(std::span(buffer));
        Observer observer;
        kernel.run({.grid = {2},
                    .block = {40},
                    .shared_bytes = 64,
                    .arguments = kernel.pack(arguments.data()),
                    .memory = {bytes},
                    .textures = {{1, bytes, {4, 4, 2}}},
                    .max_warp_instructions = 1,
                    .stack_bytes = 256},
                   &observer);
    }
}

/// All that is done to what assimp has converted.
inline heddle::assets::ModelData read_as_converted(const std::string& bytes, const std::filesystem::path& folder,
                                                   heddle::assets::Progress& progress) {
    heddle::assets::ModelData model = read_converted_gltf(bytes, folder, progress);
    fold_pivots(model);
    borrow_clips(model, heddle::assets::ModelData(model));
    warn_if_unseen(model);
    return model;
}

/// Each line is a message from the browser view's page, and stands for the parts of a request too.
inline void read_as_page(const std::string& text) {
    using namespace heddle::serving;
    const Access access({"proxy"});
    const std::string target = "/?token=" + access.token();
    Inbox inbox;
    heddle::Input input;
    for (const std::string_view line : heddle::core::split(text, '\n')) {
        if (!access.check(line, "localhost", {})) throw std::logic_error("a request without the token was let in");
        static_cast<void>(access.check(target, line, line));
        const Message read = read_message(line);
        if (const auto* events = std::get_if<message::Events>(&read)) inbox.add(*events);
        const auto* file = std::get_if<message::File>(&read);
        if (file != nullptr &&
            !(std::filesystem::path("/drop") / file->name).lexically_normal().string().starts_with("/drop/"))
            throw std::logic_error("a file's name leads out of its folder");
    }
    inbox.release();
    input.events = inbox.take().events;
    heddle::platform::apply_events(input);
}

/// The first byte chooses the reader. Returns whether it took the rest. Anything but a refusal escapes.
inline bool read_somehow(std::string_view bytes, const std::filesystem::path& scratch_file) try {
    if (bytes.empty()) return false;
    const std::string rest(bytes.substr(1));
    if (bytes[0] == 'e' || bytes[0] == 's') std::ofstream(scratch_file, std::ios::binary) << rest;
    heddle::assets::Progress progress;
    if (bytes[0] == 'k') read_as_kernel_file(heddle::core::source_text(rest));
    if (bytes[0] == 's') read_as_settings(rest, scratch_file);
    if (bytes[0] == 'p') read_as_ptx(rest);
    if (bytes[0] == 'w') read_as_page(rest);
    if (bytes[0] == 'd') read_as_messages(rest);
    if (bytes[0] == 'e') heddle::load_environment(scratch_file);
    if (bytes[0] == 'm')
        heddle::assets::bake_or_refuse(
            "load", progress, [&] { return heddle::assets::read_model(rest, scratch_file.parent_path(), progress); });
    if (bytes[0] == 'c')
        heddle::assets::bake_or_refuse("load", progress,
                                       [&] { return read_as_converted(rest, scratch_file.parent_path(), progress); });
    return true;
} catch (const heddle::Error& error) {
    if (error.blame() != heddle::Blame::input) throw;
    return false;
}

}  // namespace support
