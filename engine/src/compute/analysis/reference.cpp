#include "compute/analysis/reference.h"

#include <heddle/error.h>

#include <cmath>

#include "core/fields.h"

namespace heddle::compute {
namespace {

CompareRules rules_for(const MappedBuffer& buffer, const std::vector<detail::Rule>& declared) {
    CompareRules rules;
    for (const detail::Rule& rule : declared) {
        const std::size_t offset =
            reinterpret_cast<std::uintptr_t>(rule.first) - reinterpret_cast<std::uintptr_t>(buffer.address);
        if (offset >= buffer.size_bytes) continue;
        if (rule.kind == detail::Rule::Kind::within) {
            if (!(rule.tolerance >= 0 && rule.outliers >= 0 && rule.outliers < 1))
                throw Error(Blame::input, "compare it", "its COMPARE has a `within` that is out of range",
                            "The error cannot be negative, and the share is below 1: 0.01 is one in a hundred.");
            if (rule.tolerance > 0) rules.tolerance = rule.tolerance;
            rules.outliers = rule.outliers;
        } else {
            rules.ranges.push_back(
                {offset / buffer.element_bytes, rule.count, rule.kind == detail::Rule::Kind::ignored});
        }
    }
    return rules;
}

template <class Number>
bool looks_like(std::string_view bytes) {
    for (std::size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
        const double size = std::abs(core::load<Number>(bytes.data() + at));
        if (size != 0 && !(size > 1e-20 && size < 1e20)) return false;
    }
    return bytes.size() % sizeof(Number) == 0;
}

bool holds_pointer(std::string_view bytes, const std::vector<MappedBuffer>& buffers) {
    for (std::size_t at = 0; at + sizeof(void*) <= bytes.size(); at += sizeof(void*)) {
        const void* word = core::load<const void*>(bytes.data() + at);
        if (word != nullptr && find_buffer(buffers, word)) return true;
    }
    return false;
}

/// A variable's type is unknown. It gets a tolerance only if all of it reads as floats, or doubles, of ordinary size.
void guess_elements(MappedBuffer& variable, std::string_view bytes) {
    const Scalar scalar = looks_like<float>(bytes)    ? Scalar::float32
                          : looks_like<double>(bytes) ? Scalar::float64
                          : bytes.size() % 4 == 0     ? Scalar::int32
                                                      : Scalar::uint8;
    variable.element_bytes = scalar == Scalar::float64 ? 8 : scalar == Scalar::uint8 ? 1 : 4;
    variable.fields = {{"", 0, scalar}};
}

}  // namespace

Reference::Reference(Replay& replay, const KernelVariant& plain, std::string name, bool has_rivals)
    : name_(std::move(name)) {
    replay.restore();
    problem_ = replay.run_checked(plain, 0);
    const std::vector<detail::Rule> rules = replay.rules();
    for (std::size_t i = 0; i < replay.capture.buffers.size(); ++i) {
        MappedBuffer buffer = replay.capture.buffers[i];
        if (!buffer.writable || !replay.has(i)) continue;
        std::string bytes = replay.read(i);
        // An address differs from one copy to another.
        if (buffer.is_variable() && holds_pointer(bytes, replay.moved_buffers())) continue;
        if (buffer.is_variable()) guess_elements(buffer, bytes);
        const bool changed = bytes != replay.read_input(i);
        outputs_.push_back({buffer, i, std::move(bytes), changed, rules_for(buffer, rules)});
    }
    if (problem_.empty() && has_rivals) find_stale_outputs(replay, plain);
}

// A buffer may still hold the right answer from the last frame, and then a variant that did nothing would pass. If the
// plain kernel gives the same answer with that buffer zeroed, trials start with it zeroed too.
void Reference::find_stale_outputs(Replay& replay, const KernelVariant& plain) {
    const auto is_reproduced = [&](const Output& output) { return replay.read(output.index) == output.bytes; };
    for (Output& output : outputs_) {
        if (output.changed || output.buffer.is_variable() || output.bytes.find_first_not_of('\0') == std::string::npos)
            continue;
        zeroed_.push_back(output.index);
        replay.restore(zeroed_);
        output.changed = replay.run_checked(plain, 0).empty() && std::ranges::all_of(outputs_, is_reproduced);
        if (!output.changed) zeroed_.pop_back();
    }
}

Trial Reference::try_variant(Replay& replay, const KernelVariant& variant, unsigned block, std::string subject) const {
    replay.restore(zeroed_);
    Trial trial{std::move(subject), name_, {}, replay.run_checked(variant, block)};
    if (trial.problem.empty() && !problem_.empty()) trial.problem = "in " + name_ + ", " + problem_;
    for (const Output& output : outputs_) {
        if (!replay.has(output.index)) continue;
        const std::string bytes = replay.read(output.index);
        if (!output.changed && bytes == output.bytes) continue;
        Difference difference =
            compare(bytes, output.bytes, output.buffer.fields, output.buffer.element_bytes, output.rules);
        difference.buffer = output.buffer.name;
        if (difference.compared > 0) trial.buffers.push_back(std::move(difference));
    }
    return trial;
}

std::vector<std::string> Reference::ignored() const {
    std::vector<std::string> names;
    for (const Output& output : outputs_) {
        if (std::ranges::any_of(output.rules.ranges, &CompareRules::Range::is_ignored))
            names.push_back(output.buffer.name);
    }
    return names;
}

void add_trial(Finding<std::vector<Trial>>& check, const Trial& trial) {
    std::vector<Trial>& trials = check.result ? *check.result : check.result.emplace();
    const auto known = std::ranges::find(trials, trial.subject, &Trial::subject);
    if (known == trials.end()) return trials.push_back(trial);
    if (known->problem.empty()) known->problem = trial.problem;
    const auto badness = [](const Difference& d) { return std::pair(!d.passed, d.largest_relative); };
    for (const Difference& difference : trial.buffers) {
        const auto same = std::ranges::find(known->buffers, difference.buffer, &Difference::buffer);
        if (same == known->buffers.end())
            known->buffers.push_back(difference);
        else if (badness(difference) > badness(*same))
            *same = difference;
    }
}

}  // namespace heddle::compute
