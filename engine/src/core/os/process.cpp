#include "core/os/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <heddle/error.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "core/clock.h"
#include "core/os/descriptor.h"
#include "core/os/machine.h"
#include "core/text.h"

namespace heddle::os {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(),
                           [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    return pointers;
}

pid_t spawn(const std::vector<std::string>& words, int output, int input = -1) {
    std::vector<std::string> variables = whole_environment();
    std::erase_if(variables, [](const std::string& variable) { return variable.starts_with("LC_ALL="); });
    variables.emplace_back("LC_ALL=C");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child = 0;
    const int error = ::posix_spawn(&child, words.at(0).c_str(), &actions, &attributes, pointers_to(words).data(),
                                    pointers_to(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw Error(Blame::system, "run " + words[0], std::generic_category().message(error));
    return child;
}

bool succeeds(pid_t child) {
    int status = 0;
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
}

}  // namespace

std::optional<Path> find_program(const std::string& name) {
    const std::string search = core::contains(name, "/") ? "" : environment("PATH");
    for (const std::string_view folder : core::split(search, ':')) {
        const Path candidate = Path(folder) / name;
        if (std::error_code ignored; candidate.has_parent_path() && ::access(candidate.c_str(), X_OK) == 0 &&
                                     std::filesystem::is_regular_file(candidate, ignored))
            return candidate;
    }
    return std::nullopt;
}

Finished run_program(const std::vector<std::string>& words, const std::atomic<bool>& cancelled, int limit_seconds) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw Error(Blame::system, "run " + words.at(0), std::generic_category().message(errno));
    Descriptor reader(ends[0]), writer(ends[1]);
    const pid_t child = spawn(words, writer.get());
    writer.close();

    Finished finished;
    const core::Clock::time_point deadline = core::Clock::now() + std::chrono::seconds(limit_seconds);
    std::array<char, 4096> block{};
    for (;;) {
        if (cancelled || core::Clock::now() > deadline) {
            ::kill(-child, SIGKILL);
            finished.output = fmt::format("{} was stopped: the limit is {} seconds", words[0], limit_seconds);
            break;
        }
        pollfd waiting{reader.get(), POLLIN, 0};
        if (::poll(&waiting, 1, 20) <= 0) continue;
        const ssize_t got = ::read(reader.get(), block.data(), block.size());
        if (got == 0) break;
        if (got > 0 && finished.output.size() < (1U << 20U))
            finished.output.append(block.data(), static_cast<std::size_t>(got));
    }
    finished.succeeded = succeeds(child);
    return finished;
}

// A socket, unlike a pipe, can be written to without the risk of SIGPIPE.
FedProgram::FedProgram(const std::vector<std::string>& words, const Path& log) {
    std::array<int, 2> ends{};
    const Descriptor output(::open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    if (output.get() < 0 || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Error(Blame::system, "run " + words.at(0), std::generic_category().message(errno));
    const Descriptor theirs(ends[0]), ours(ends[1]);
    child_ = spawn(words, output.get(), theirs.get());
    input_ = ::fcntl(ours.get(), F_DUPFD_CLOEXEC, 0);
}

FedProgram::~FedProgram() {
    if (child_ == 0) return;
    ::kill(-child_, SIGKILL);
    finish();
}

bool FedProgram::feed(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    }
    return true;
}

bool FedProgram::finish() {
    ::close(std::exchange(input_, -1));
    return succeeds(std::exchange(child_, 0));
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
    std::string pattern = parent / "work-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr)
        throw Error(Blame::system, "make a folder in " + parent.string(), std::generic_category().message(errno));
    path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace heddle::os
