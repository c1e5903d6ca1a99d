// Sparse shadow memory: for each word that a kernel touches, the few accesses that a later one could race with.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace heddle::compute::check {

/// One thread's access: the Time of its warp's request times 32, plus its lane. Zero is none.
using Stamp = std::uint32_t;

/// Stands for a set of accesses: the latest, and one that is not ordered before it, from as far away as possible.
/// Whoever races with any of the set nearly always races with one of these.
struct Witnesses {
    Stamp latest = 0, other = 0;
};

struct Writes {
    Stamp change = 0;   ///< The last plain store that changed the bytes.
    Witnesses repeats;  ///< Stores since then that left them as they were.
};

class ShadowMemory {
public:
    /// Small, since a gather touches a word here and there.
    static constexpr std::uint64_t page_bytes = 128;

    /// Each array is empty until an access of its kind, and then has an entry for each cell.
    struct Page {
        [[nodiscard]] std::size_t cell_of(std::uint64_t address) const { return address % page_bytes >> cell_shift; }
        [[nodiscard]] Stamp last_change(std::size_t cell) const {
            return std::max(writes.empty() ? 0 : writes[cell].change, updates.empty() ? 0 : updates[cell].latest);
        }

        std::vector<Witnesses> reads;
        std::vector<Writes> writes;
        std::vector<Witnesses> updates;  ///< Atomic and volatile changes.
        unsigned cell_shift = 2;         ///< A cell is a word, until a narrower access makes it a byte.
    };

    Page& page_for(std::uint64_t address, std::uint32_t size_bytes) {
        if (address / page_bytes != last_number_) {
            last_number_ = address / page_bytes;
            last_ = &pages_[last_number_];
        }
        if (size_bytes < 4 && last_->cell_shift != 0) {
            split(last_->reads);
            split(last_->writes);
            split(last_->updates);
            last_->cell_shift = 0;
        }
        return *last_;
    }

    /// `cells` is one of the page's arrays.
    template <class Cell>
    Cell& make(const Page& page, std::vector<Cell>& cells, std::size_t cell) {
        if (cells.empty()) {
            cells.resize(page_bytes >> page.cell_shift);
            cell_bytes_ += cells.size() * sizeof(Cell);
        }
        return cells[cell];
    }

    [[nodiscard]] std::uint64_t size_bytes() const { return cell_bytes_ + pages_.size() * (sizeof(Page) + 64); }

private:
    template <class Cell>
    void split(std::vector<Cell>& words) {
        std::vector<Cell> bytes(words.size() * 4);
        for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = words[i / 4];
        cell_bytes_ += 3 * words.size() * sizeof(Cell);
        words.swap(bytes);
    }

    std::unordered_map<std::uint64_t, Page> pages_;
    std::uint64_t last_number_ = UINT64_MAX, cell_bytes_ = 0;
    Page* last_ = nullptr;
};

}  // namespace heddle::compute::check
