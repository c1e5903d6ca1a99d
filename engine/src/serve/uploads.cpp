#include "uploads.h"

#include <heddle/error.h>
#include <heddle/files.h>

#include <cstdlib>
#include <system_error>
#include <utility>

#include "bounds.h"

namespace heddle::serving {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& cause, const std::string& remedy = {}) {
    throw Error(Blame::input, "take the dropped files", cause, remedy);
}

}  // namespace

Uploads::~Uploads() {
    std::error_code ignored;
    if (!folder_.empty() && !holds_only_copy_) fs::remove_all(folder_, ignored);
}

void Uploads::begin_file(const message::File& file) {
    if (bytes_left_ > 0) refuse("one is incomplete");
    if (file.size_bytes > max_upload_bytes - kept_bytes_ - arriving_bytes_ ||
        kept_files_ + arriving_.size() >= max_upload_files)
        refuse("a run takes at most 4 GiB, in 4,096 files", "Copy them to that machine, and open them there.");
    if (folder_.empty()) {
        std::string name = fs::temp_directory_path() / "heddle-uploads-XXXXXX";
        if (::mkdtemp(name.data()) == nullptr) refuse("no temporary folder can be made", "Check TMPDIR.");
        folder_ = name;
    }
    const fs::path path = drop_folder(drops_.size()) / file.name;
    std::error_code error;
    if (fs::exists(path, error)) refuse("two are named " + file.name);
    fs::create_directories(path.parent_path(), error);
    file_ = std::ofstream(path, std::ios::binary);
    arriving_.push_back(path);
    arriving_bytes_ += bytes_left_ = file.size_bytes;
    if (!file_) refuse(file.name + " cannot be written");
}

void Uploads::append(std::string_view bytes) {
    if (bytes.empty() || bytes.size() > bytes_left_) refuse("one is not of the size that was announced");
    bytes_left_ -= bytes.size();
    if (!file_.write(bytes.data(), std::ssize(bytes)).flush())
        refuse("writing to " + folder_.string() + " failed", "Make room there, or set TMPDIR.");
}

std::vector<fs::path> Uploads::finish_drop() {
    if (bytes_left_ > 0 || arriving_.empty()) refuse("one is incomplete");
    file_ = {};
    drops_.push_back(stamps_in(drop_folder(drops_.size())));
    kept_bytes_ += std::exchange(arriving_bytes_, 0);
    kept_files_ += arriving_.size();
    return std::exchange(arriving_, {});
}

void Uploads::abandon_drop() {
    file_ = {};
    std::error_code ignored;
    if (!arriving_.empty()) fs::remove_all(drop_folder(drops_.size()), ignored);
    arriving_.clear();
    bytes_left_ = arriving_bytes_ = 0;
}

Uploads::Stamps Uploads::stamps_in(const fs::path& folder) {
    Stamps stamps;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
        stamps[entry->path()] = entry->last_write_time(error);
    return stamps;
}

std::vector<fs::path> Uploads::keep_edited() {
    std::vector<fs::path> kept;
    for (std::size_t number = 0; number < drops_.size(); ++number) {
        const Stamps now = stamps_in(drop_folder(number));
        if (now.empty() || now == drops_[number]) continue;
        const fs::path copy = user_data_folder() / "uploads" / folder_.filename() / std::to_string(number);
        std::error_code error;
        fs::create_directories(copy, error);
        if (!error) fs::permissions(copy.parent_path(), fs::perms::owner_all, error);
        if (!error) fs::copy(drop_folder(number), copy, fs::copy_options::recursive, error);
        if (error) holds_only_copy_ = true;
        kept.push_back(error ? drop_folder(number) : copy);
    }
    return kept;
}

}  // namespace heddle::serving
