#pragma once

#include <fstream>
#include <map>

#include "messages.h"

namespace heddle::serving {

/// Files that are dropped on the page. Each drop gets a folder of its own, within one that only this user can enter.
class Uploads {
public:
    Uploads() = default;
    Uploads(const Uploads&) = delete;
    Uploads& operator=(const Uploads&) = delete;
    ~Uploads();

    // These throw an Error if a limit is passed, the order is wrong or the disk is full.
    void begin_file(const message::File& file);
    void append(std::string_view bytes);
    /// Returns the drop's files.
    std::vector<std::filesystem::path> finish_drop();

    /// Removes what has arrived of an unfinished drop.
    void abandon_drop();
    /// Copies each drop that has been edited since into the user's data folder, and returns those copies. If that
    /// fails, the drop is left and returned where it is.
    std::vector<std::filesystem::path> keep_edited();

private:
    using Stamps = std::map<std::filesystem::path, std::filesystem::file_time_type>;

    [[nodiscard]] std::filesystem::path drop_folder(std::size_t number) const {
        return folder_ / std::to_string(number);
    }
    static Stamps stamps_in(const std::filesystem::path& folder);

    std::filesystem::path folder_;
    std::vector<Stamps> drops_;
    std::vector<std::filesystem::path> arriving_;
    std::ofstream file_;
    std::uint64_t bytes_left_ = 0, arriving_bytes_ = 0, kept_bytes_ = 0;
    std::size_t kept_files_ = 0;
    bool holds_only_copy_ = false;
};

}  // namespace heddle::serving
