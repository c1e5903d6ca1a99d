#include <heddle/profile.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace heddle {

float Timing::percentile_ms(float percent) const {
    if (total_ == 0) return 0;
    std::array<float, capacity> sorted = samples_;
    const auto count = static_cast<std::ptrdiff_t>(size());
    const auto rank = static_cast<std::ptrdiff_t>(std::ceil(percent * static_cast<float>(count) / 100));
    auto* const wanted = sorted.data() + std::clamp<std::ptrdiff_t>(rank - 1, 0, count - 1);
    std::nth_element(sorted.data(), wanted, sorted.data() + count);
    return *wanted;
}

float Timing::recent_ms() const {
    std::array<float, 30> newest{};
    const std::size_t count = std::min(size(), newest.size());
    for (std::size_t i = 0; i < count; ++i) newest[i] = sample_ms(size() - 1 - i);
    std::nth_element(newest.data(), newest.data() + count / 2, newest.data() + count);
    return newest[count / 2];
}

void Timing::start_new_build(std::uint64_t frame) {
    if (total_ > 0)
        before_edit_ = basis_ == Basis::provisional ? std::nullopt : std::optional(Earlier{median_ms(), checked()});
    total_ = 0;
    first_frame_ = frame;
    set_basis(frame, Basis::real);
}

void Timing::set_basis(std::uint64_t frame, Basis basis, std::string why) {
    why_checked_ = std::move(why);
    if (std::exchange(basis_, basis) == basis) return;
    total_ = 0;
    first_frame_ = frame;
}

void Timing::add(std::uint64_t frame, float elapsed_ms, std::uint64_t items) {
    if (frame < first_frame_) return;
    note_run(frame);
    if (total_ == 0 || frame != last_frame_) {
        samples_[total_++ % capacity] = 0;
        items_ = 0;
        last_frame_ = frame;
    }
    samples_[(total_ - 1) % capacity] += elapsed_ms;
    items_ += items;
}

}  // namespace heddle
