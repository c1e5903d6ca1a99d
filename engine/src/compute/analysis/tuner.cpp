#include "compute/analysis/tuner.h"

#include <fmt/core.h>

#include <bit>

#include "compute/analysis/reference.h"

namespace heddle::compute {
namespace {

/// The kernel time that each of the two stages may use.
constexpr double budget_ms = 700;
/// A smaller gain than this is noise, and the default stays.
constexpr double min_gain = 0.01;

struct Candidate {
    const KernelVariant* variant;
    unsigned block;
    std::vector<double> samples_ms = {};

    [[nodiscard]] Sweep::Point point() const { return {{variant->function->name(), block}, median(samples_ms)}; }
};

class Tuner {
public:
    Tuner(Replay& replay, Probe& probe, std::vector<std::string>& left_out)
        : replay_(replay), probe_(probe), left_out_(left_out) {}

    Sweep run() {
        for (const KernelVariant& variant : kernel_.variants) add_candidates(variant);
        std::vector<Candidate*> contenders;
        for (Candidate& candidate : candidates_) contenders.push_back(&candidate);
        rank(contenders, 5);

        // Many are within noise of each other, so the leaders run again, beside the default.
        Candidate* const untuned = find_default();
        contenders.resize(std::min<std::size_t>(contenders.size(), 6));
        if (std::ranges::count(contenders, untuned) == 0) contenders.push_back(untuned);
        rank(contenders, 25);

        Sweep result{work_.items, {}, untuned->point(), untuned->point()};
        for (const Candidate& candidate : candidates_) result.points.push_back(candidate.point());
        const auto wins = [&](const Candidate* c) {
            return c->point().median_ms < result.untuned.median_ms * (1 - min_gain) && is_right(*c->variant, c->block);
        };
        if (const auto winner = std::ranges::find_if(contenders, wins); winner != contenders.end())
            result.winner = (*winner)->point();
        return result;
    }

private:
    bool is_right(const KernelVariant& variant, unsigned block) {
        const std::string subject =
            variant.function->name() + (block != 0 ? fmt::format(" in blocks of {}", block) : "");
        if (reference_.try_variant(replay_, variant, block, subject).passed()) return true;
        left_out_.push_back(subject + ": its answer differs from the plain form's. `heddle check` shows how");
        return false;
    }

    [[nodiscard]] unsigned default_block(const KernelVariant& variant) const {
        const auto block = static_cast<unsigned>(volume(shape_for(variant, work_, 0).block));
        return takes_block(variant, work_, block) ? block : 0;
    }

    void add_candidates(const KernelVariant& variant) {
        const std::string& name = variant.function->name();
        if (!can_launch(variant, work_)) return left_out_.push_back(name + ": this launch is too large for it");
        if (!variant.is_plain && !is_right(variant, 0)) return;
        if (default_block(variant) == 0) {
            candidates_.push_back({&variant, 0});
            left_out_.push_back("block sizes of " + name + ": " +
                                (!kernel_.on_gpu ? "they mean nothing on the CPU"
                                 : work_.shape   ? "its launch states one"
                                                 : "it has __shared__ memory, or never reads blockDim"));
            return;
        }
        const bool is_slow = time_ms({&variant, 0}) * 32 > budget_ms;
        for (const unsigned block : block_sizes(variant, work_)) {
            if (!is_slow || std::has_single_bit(block) || block == default_block(variant))
                candidates_.push_back({&variant, block});
        }
    }

    /// The candidate that runs with no tuning, or the nearest to it that gave the right answer.
    Candidate* find_default() {
        const auto suits = [&](const Candidate& c) { return kernel_.on_gpu || c.variant->suits_cpu; };
        const KernelVariant* variant = std::find_if(candidates_.rbegin(), candidates_.rend(), suits)->variant;
        return &*std::ranges::find_if(candidates_, [&](const Candidate& c) {
            return c.variant == variant && c.block == default_block(*variant);
        });
    }

    double time_ms(const Candidate& candidate) {
        double elapsed_ms = 0;
        replay_.clear_for_measuring(*candidate.variant, candidate.block);
        replay_.restore();
        probe_.evict_caches();
        replay_.run(kernel_.unguarded(*candidate.variant), candidate.block,
                    [&](const auto& launch) { elapsed_ms = probe_.time_ms(launch); });
        return elapsed_ms;
    }

    /// Times them, and puts the fastest first. They take turns, so that a drift in clock speed affects them all alike.
    void rank(std::vector<Candidate*>& contenders, int rounds) {
        double spent_ms = 0;
        for (int round = 0; round < rounds && spent_ms < budget_ms; ++round) {
            for (Candidate* candidate : contenders) spent_ms += candidate->samples_ms.emplace_back(time_ms(*candidate));
        }
        std::ranges::stable_sort(contenders, {}, [](const Candidate* c) { return median(c->samples_ms); });
    }

    Replay& replay_;
    const KernelState& kernel_ = replay_.capture.kernel;
    const Work& work_ = replay_.capture.work;
    Probe& probe_;
    std::vector<std::string>& left_out_;
    Reference reference_{replay_, kernel_.variants[0], kernel_.name, kernel_.variants.size() > 1};
    std::vector<Candidate> candidates_;
};

}  // namespace

Sweep sweep(Replay& replay, Probe& probe, std::vector<std::string>& left_out) {
    return Tuner(replay, probe, left_out).run();
}

}  // namespace heddle::compute
