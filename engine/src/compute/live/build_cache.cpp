#include "compute/live/build_cache.h"

#include "core/hash.h"
#include "core/os/folders.h"
#include "core/resources.h"
#include "core/text.h"

namespace heddle::compute {
namespace {

constexpr std::string_view prelude_folder = "cuda/include/";
constexpr std::size_t field_bytes = 16;

// An entry is the binary, so that it can be loaded in place; a line of symbols; the log; the binary's size; and a hash
// of all of that.
std::string encode(const Compiled& compiled) {
    const std::string bytes = compiled.binary + core::join(compiled.instance_symbols, " ") + '\n' + compiled.log +
                              fmt::format("{:16}", compiled.binary.size());
    return bytes + core::Hash().add(bytes).hex();
}

std::optional<Compiled> decode(std::string_view bytes) {
    if (bytes.size() < 2 * field_bytes ||
        !bytes.ends_with(core::Hash().add(bytes.substr(0, bytes.size() - field_bytes)).hex()))
        return std::nullopt;
    const auto size = static_cast<std::size_t>(
        core::parse_number(bytes.substr(bytes.size() - 2 * field_bytes, field_bytes)).value_or(0));
    const std::string_view rest = bytes.substr(size, bytes.size() - size - 2 * field_bytes);
    const std::vector<std::string_view> symbols = core::split(rest.substr(0, rest.find('\n')), ' ');
    return Compiled{std::string(bytes.substr(0, size)),
                    std::string(rest.substr(rest.find('\n') + 1)),
                    {symbols.begin(), symbols.end()}};
}

}  // namespace

BuildCache::BuildCache(std::unique_ptr<Compiler> compiler) : compiler_(std::move(compiler)) {
    core::Hash hash;
    for (const detail::EmbeddedFile& file : core::resources()) {
        if (file.path.starts_with(prelude_folder)) hash.add(file.path).add(file.bytes);
    }
    prelude_hash_ = hash.add(HEDDLE_VERSION).hex();
}

void BuildCache::unpack_prelude() const {
    for (const detail::EmbeddedFile& file : core::resources()) {
        if (!file.path.starts_with(prelude_folder)) continue;
        const os::Path path = folder_ / prelude_hash_ / file.path.substr(prelude_folder.size());
        if (os::stamp_of(path).size_bytes == std::ssize(file.bytes)) continue;
        std::filesystem::create_directories(path.parent_path());
        os::write_file(path, file.bytes, os::Durability::none);
    }
}

void BuildCache::prune() const {
    std::error_code ignored;
    std::vector<std::pair<std::filesystem::file_time_type, os::Path>> entries;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
        if (entry.path().extension() == ".bin") entries.emplace_back(entry.last_write_time(ignored), entry.path());
    }
    std::sort(entries.rbegin(), entries.rend());
    for (std::size_t i = max_entries; i < entries.size(); ++i) std::filesystem::remove(entries[i].second, ignored);
}

Build BuildCache::build(const BuildJob& job, const std::atomic<bool>& cancelled) {
    // Found again each time, since the user may empty the cache while Heddle runs.
    folder_ = os::make_private_folder(os::Keeping::cache, "builds");
    std::vector<std::string> defines = job.defines;
    defines.emplace_back("HEDDLE_LIVE_BUILD");
    if (job.mode != BuildMode::fast) defines.emplace_back("HEDDLE_CHECKED");
    const std::vector<source::GeneratedFile> files = source::rewrite(job.sources, compiler_->target(), defines);

    core::Hash key;
    key.add(compiler_->identity()).add(prelude_hash_).add(to_string(job.mode));
    for (const os::Path& folder : job.include_folders) key.add(folder.string());
    for (const source::GeneratedFile& file : files) key.add(file.text);
    const os::Path path = folder_ / (key.hex() + ".bin");

    if (std::optional<Compiled> cached = decode(os::try_read_file(path).value_or(""))) {
        std::error_code ignored;
        std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
        return {std::move(*cached), path, true};
    }
    unpack_prelude();
    Compiled compiled = compiler_->compile(job, files, folder_ / prelude_hash_, cancelled);
    if (!compiled.binary.empty()) {
        os::write_file(path, encode(compiled), os::Durability::none);
        prune();
    }
    return {std::move(compiled), path, false};
}

}  // namespace heddle::compute
