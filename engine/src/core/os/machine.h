#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/handle.h"

namespace heddle::os {

/// Empty if unset.
std::string environment(const char* name);
/// As NAME=VALUE. These functions and ScopedEnvironment share a lock, since a model may load while an engine starts.
std::vector<std::string> whole_environment();
/// TMPDIR, or /tmp.
std::string temporary_files_folder();

/// Sets an environment variable, and puts back what was there unless `keep` is called.
class ScopedEnvironment : core::NonCopyable {
public:
    ScopedEnvironment(const char* name, const char* value);
    ~ScopedEnvironment();
    void keep() { name_ = nullptr; }

private:
    const char* name_;
    std::optional<std::string> old_;
};

std::string cpu_name();
/// The size of the last-level cache; 8 MiB if the system does not say.
std::size_t cache_bytes();
std::size_t total_memory_bytes();
/// What can be allocated without swapping, within any container or address-space limit.
std::size_t available_memory_bytes();

/// Zeroed, page-aligned memory between two guard pages; null on failure. Where the address space has room, it is so
/// far from any other that a 32-bit index cannot reach from one to the next.
void* allocate_pages(std::size_t size_bytes);
/// The same, for sparsely used memory: it reserves no swap, and takes no huge pages.
void* reserve_pages(std::size_t size_bytes);
void free_pages(void* pages, std::size_t size_bytes);
/// A hint, for the whole huge pages within any memory.
void prefer_huge_pages(void* memory, std::size_t size_bytes);

struct Mapping {
    std::span<std::byte> bytes;
    bool is_writable;
};
/// The parts of the process's address space that can be read.
std::vector<Mapping> readable_mappings();

/// Whether a read of that byte would not fault. True if the system will not say.
bool is_readable(const void* address);

/// Sets the base of the calling thread's segment register GS, which Linux on x86-64 leaves unused.
void set_spare_segment(const void* address);

bool has_display();
bool is_wsl();
/// Whether an NVIDIA GPU is on the bus, with or without a driver.
bool has_nvidia_hardware();

}  // namespace heddle::os
