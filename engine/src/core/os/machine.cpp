#include "core/os/machine.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <mutex>
#include <random>

#include "core/clock.h"
#include "core/os/files.h"
#include "core/os/sanitizer.h"
#include "core/text.h"

namespace heddle::os {
namespace {

std::mutex environment_mutex;

/// What follows `key` and any colon, on the first line that starts with it.
std::string field(const char* file, std::string_view key) {
    const std::string text = try_read_file(file).value_or("");
    for (std::string_view line : core::split(text, '\n')) {
        if (!line.starts_with(key)) continue;
        line = core::trim(line.substr(key.size()));
        return std::string(core::trim(line.substr(line.starts_with(':') ? 1 : 0)));
    }
    return {};
}

std::optional<double> size_field(const char* file, std::string_view key) {
    const std::string text = field(file, key);
    const std::optional<double> number = core::parse_number(text.substr(0, text.find(' ')));
    return number && text.ends_with("kB") ? *number * 1024 : number;
}

constexpr std::size_t guard_bytes = 65536;

/// Part of a 47-bit address space that neither the system nor a sanitizer fills.
struct Zone {
    std::uintptr_t start, size_bytes;
};
constexpr Zone sparse_zone{0x1800'0000'0000, 0x0800'0000'0000}, dense_zone{0x2000'0000'0000, 0x2f00'0000'0000};

/// Tries random slots of 128 GiB, and smaller ones as those run out. The gaps are not reserved, so they cost nothing.
void* map_apart(std::size_t size_bytes, int flags, Zone zone) {
    std::minstd_rand random(static_cast<std::uint32_t>(core::Clock::now().time_since_epoch().count()));
    for (unsigned tries = 0;; ++tries) {
        const std::uintptr_t slot_bytes = std::uintptr_t{1} << (37 - tries / 4 * 2);
        const std::uintptr_t slot = zone.start + random() % (zone.size_bytes / slot_bytes) * slot_bytes;
        // An offset of its own keeps each slot's pages from sharing the sets of caches and the TLB.
        const std::uintptr_t wanted = slot + slot % 509 * 4096;
        void* got = ::mmap(reinterpret_cast<void*>(wanted),  // NOLINT(performance-no-int-to-ptr)
                           size_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
        if (got == MAP_FAILED || reinterpret_cast<std::uintptr_t>(got) == wanted || tries == 20) return got;
        ::munmap(got, size_bytes);
    }
}

void* map_pages(std::size_t size_bytes, int flags, int advice, Zone zone) {
    void* whole = map_apart(size_bytes + 2 * guard_bytes, flags, zone);
    if (whole == MAP_FAILED) return nullptr;
    void* pages = static_cast<char*>(whole) + guard_bytes;
    if (::mprotect(pages, size_bytes, PROT_READ | PROT_WRITE) != 0) {
        free_pages(pages, size_bytes);
        return nullptr;
    }
    ::madvise(pages, size_bytes, advice);
    return pages;
}

}  // namespace

std::string environment(const char* name) {
    const std::scoped_lock lock(environment_mutex);
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::vector<std::string> whole_environment() {
    const std::scoped_lock lock(environment_mutex);
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
    return variables;
}

std::string temporary_files_folder() {
    const std::scoped_lock lock(environment_mutex);
    std::error_code ignored;
    return std::filesystem::temp_directory_path(ignored);
}

ScopedEnvironment::ScopedEnvironment(const char* name, const char* value) : name_(name) {
    const std::scoped_lock lock(environment_mutex);
    if (const char* old = std::getenv(name)) old_ = old;
    ::setenv(name, value, 1);
}

ScopedEnvironment::~ScopedEnvironment() {
    if (name_ == nullptr) return;
    const std::scoped_lock lock(environment_mutex);
    if (old_)
        ::setenv(name_, old_->c_str(), 1);
    else
        ::unsetenv(name_);
}

std::string cpu_name() {
    const std::string name = field("/proc/cpuinfo", "model name");
    return name.empty() ? "CPU" : name;
}

std::size_t cache_bytes() {
    const long size = std::max(::sysconf(_SC_LEVEL3_CACHE_SIZE), ::sysconf(_SC_LEVEL2_CACHE_SIZE));
    return size > 0 ? static_cast<std::size_t>(size) : 8U << 20U;
}

std::size_t total_memory_bytes() {
    return static_cast<std::size_t>(size_field("/proc/meminfo", "MemTotal").value_or(0));
}

std::size_t available_memory_bytes() {
    double available = size_field("/proc/meminfo", "MemAvailable").value_or(0x1p46);
    if (const auto limit = size_field("/sys/fs/cgroup/memory.max", ""))
        available = std::min(available, *limit - size_field("/sys/fs/cgroup/memory.stat", "anon ").value_or(0));
    rlimit address_space{};
    if (::getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY) {
        const double used = size_field("/proc/self/status", "VmSize").value_or(0);
        available = std::min(available, static_cast<double>(address_space.rlim_cur) - used);
    }
    return static_cast<std::size_t>(std::max(available, 0.0));
}

void* allocate_pages(std::size_t size_bytes) {
    auto* pages = static_cast<char*>(map_pages(size_bytes, 0, MADV_HUGEPAGE, dense_zone));
    if (pages != nullptr) ASAN_POISON_MEMORY_REGION(pages + size_bytes, guard_bytes);
    return pages;
}

void* reserve_pages(std::size_t size_bytes) {
    return map_pages(size_bytes, MAP_NORESERVE, MADV_NOHUGEPAGE, sparse_zone);
}

void prefer_huge_pages(void* memory, std::size_t size_bytes) {
    constexpr std::size_t huge_bytes = 2U << 20U;
    if (std::align(huge_bytes, huge_bytes, memory, size_bytes) != nullptr)
        ::madvise(memory, size_bytes / huge_bytes * huge_bytes, MADV_HUGEPAGE);
}

void free_pages(void* pages, std::size_t size_bytes) {
    ASAN_UNPOISON_MEMORY_REGION(pages, size_bytes + guard_bytes);
    ::munmap(static_cast<char*>(pages) - guard_bytes, size_bytes + 2 * guard_bytes);
}

std::vector<Mapping> readable_mappings() {
    std::vector<Mapping> all;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        void *start = nullptr, *end = nullptr;
        char read = 0, write = 0;
        if (std::sscanf(line.c_str(), "%p-%p %c%c", &start, &end, &read, &write) == 4 && read == 'r')
            all.push_back({{static_cast<std::byte*>(start), static_cast<std::byte*>(end)}, write == 'w'});
    }
    return all;
}

bool is_readable(const void* address) {
    char byte = 0;
    const iovec to{&byte, 1}, from{const_cast<void*>(address), 1};
    return ::process_vm_readv(::getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

void set_spare_segment([[maybe_unused]] const void* address) {
#ifdef __x86_64__
    constexpr int arch_set_gs = 0x1001;
    ::syscall(SYS_arch_prctl, arch_set_gs, address);
#endif
}

bool has_display() {
    return !environment("DISPLAY").empty() || !environment("WAYLAND_DISPLAY").empty();
}

bool is_wsl() {
    return core::contains(core::to_lower(field("/proc/sys/kernel/osrelease", "")), "microsoft");
}

bool has_nvidia_hardware() {
    std::error_code ignored;
    for (const auto& device : std::filesystem::directory_iterator("/sys/bus/pci/devices", ignored)) {
        const bool is_display = field((device.path() / "class").c_str(), "").starts_with("0x03");
        if (is_display && field((device.path() / "vendor").c_str(), "") == "0x10de") return true;
    }
    return false;
}

}  // namespace heddle::os
