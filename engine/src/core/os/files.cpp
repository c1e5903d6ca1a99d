#include "core/os/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <heddle/error.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "core/large_arrays.h"
#include "core/os/descriptor.h"
#include "core/text.h"

namespace heddle::os {
namespace {

std::string last_error() {
    return core::to_lower(std::generic_category().message(errno));
}

[[noreturn]] void fail_write(const Path& path) {
    const Blame blame = errno == ENOSPC || errno == EIO || errno == EDQUOT ? Blame::system : Blame::input;
    const std::string cause = errno == ENOENT ? "its folder does not exist" : last_error();
    throw Error(blame, "write " + path.string(), cause, "Choose a folder that exists, is writable and has room.");
}

[[noreturn]] void abandon_write(const Path& part, const Path& path) {
    const int cause = errno;
    ::unlink(part.c_str());
    errno = cause;
    fail_write(path);
}

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
        if (pollfd room{descriptor, POLLOUT, 0}; written < 0 && errno == EAGAIN)
            ::poll(&room, 1, -1);
        else if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
}

/// For a path whose folder has no links in it.
std::optional<int> descriptor_at(const Path& path) {
    std::error_code ignored;
    if (!std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
    return core::to_number<int>(path.filename().string());
}

}  // namespace

bool exists(const Path& path) {
    return ::access(path.c_str(), F_OK) == 0;
}

Path destination(const Path& path) {
    constexpr int max_links = 40;
    std::error_code error;
    Path at = std::filesystem::absolute(path, error);
    for (int links = 0; links < max_links; ++links) {
        const Path folder = std::filesystem::canonical(at.parent_path(), error);
        if (error) break;
        at = folder / at.filename();
        const Path target = std::filesystem::read_symlink(at, error);
        if (error || descriptor_at(at)) break;
        at = folder / target;
    }
    return at;
}

bool is_stream(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_other(path, ignored) || descriptor_at(destination(path));
}

bool is_same_file(const Path& a, const Path& b) {
    std::error_code ignored;
    if (os::exists(a) || os::exists(b))
        return std::filesystem::is_regular_file(a, ignored) && std::filesystem::equivalent(a, b, ignored);
    const Path first = destination(a), second = destination(b);
    return first.filename() == second.filename() &&
           std::filesystem::equivalent(first.parent_path(), second.parent_path(), ignored);
}

std::string read_file(const Path& path, std::size_t limit_bytes) {
    const auto fail = [&](const std::string& cause) {
        return Error(Blame::input, "read " + path.string(), cause, "Check the path.");
    };
    // Opening a pipe that has no writer would otherwise wait for ever.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status {};
    if (!file || ::fstat(file.get(), &status) != 0) throw fail(last_error());
    if (!S_ISREG(status.st_mode)) throw fail(S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
    const auto require_small = [&](std::size_t size_bytes) {
        if (size_bytes > limit_bytes)
            throw fail("it is larger than the limit of " + core::format_bytes(static_cast<double>(limit_bytes)));
    };
    require_small(static_cast<std::size_t>(status.st_size));

    std::string bytes;
    core::reserve_large(bytes, static_cast<std::size_t>(status.st_size));
    std::array<char, 65536> block;
    for (;;) {
        const ssize_t got = ::read(file.get(), block.data(), block.size());
        if (got == 0) return bytes;
        if (got < 0 && errno != EINTR) throw fail(last_error());
        // A file of /proc gives its size as zero, and may never end.
        if (got > 0) require_small(bytes.size() + static_cast<std::size_t>(got));
        if (got > 0) bytes.append(block.data(), static_cast<std::size_t>(got));
    }
}

std::optional<std::string> try_read_file(const Path& path, std::size_t limit_bytes) try {
    return read_file(path, limit_bytes);
} catch (const Error&) {
    return std::nullopt;
}

void write_file(const Path& path, std::string_view bytes, Durability durability) {
    check_writable(path);
    const Path target = destination(path);
    // If the shell sent it to a file, a rename would discard what has been written there already.
    if (const std::optional<int> descriptor = descriptor_at(target)) {
        if (!write_all(*descriptor, bytes)) fail_write(path);
        return;
    }
    struct stat old {};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        const Descriptor stream(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
        if (!stream || !write_all(stream.get(), bytes)) fail_write(path);
        return;
    }

    const Path temporary = target.parent_path() / fmt::format(".heddle-{}-{}.tmp", ::getpid(), ::gettid());
    const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666));
    if (!file) fail_write(path);
    if (exists) ::fchmod(file.get(), old.st_mode);
    if (!write_all(file.get(), bytes) || (durability == Durability::synced && ::fsync(file.get()) != 0) ||
        ::rename(temporary.c_str(), target.c_str()) != 0)
        abandon_write(temporary, path);
}

void create_file(const Path& path, std::string_view bytes) {
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file && errno == EEXIST)
        throw Error(Blame::input, "write " + path.string(), "it already exists", "Choose another name.");
    if (!file) fail_write(path);
    if (!write_all(file.get(), bytes)) abandon_write(path, path);
}

void check_writable(const Path& path) {
    const Path target = destination(path);
    struct stat status {};
    if (const std::optional<int> descriptor = descriptor_at(target)) {
        const int flags = ::fcntl(*descriptor, F_GETFL);
        if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
            throw Error(Blame::input, "write " + path.string(), "it is not open for writing");
        return;
    }
    const bool exists = ::stat(path.c_str(), &status) == 0;
    if (!exists && errno != ENOENT) fail_write(path);
    errno = EISDIR;
    if (exists && (S_ISDIR(status.st_mode) || ::access(path.c_str(), W_OK) != 0)) fail_write(path);
    if ((!exists || S_ISREG(status.st_mode)) && ::access(target.parent_path().c_str(), W_OK) != 0) fail_write(path);
}

}  // namespace heddle::os
