// What COST and COMPARE evaluate to. Each becomes a kernel of one thread, with the parameters of the kernel that it
// describes, so it can use those, the buffers behind them and the file's tunables.
#pragma once

#include <heddle/span.h>

namespace heddle::detail {

/// Any kind of number, so that a designated initialiser does not narrow.
struct Amount {
    template <class Number>
    HEDDLE_FN constexpr Amount(Number number) : value(static_cast<double>(number)) {}
    double value;
};

struct Cost {
    Amount items = -1;  ///< Below zero: as many as were launched. The rest are for one item.
    Amount bytes = 0;
    Amount operations = 0;
    Amount double_operations = 0;
};

struct Rule {
    enum class Kind : unsigned { none, unordered, within, ignored };
    static constexpr unsigned long long to_the_end = ~0ULL;

    Kind kind = Kind::none;
    const void* first = nullptr;
    unsigned long long count = 0;
    double tolerance = 0;
    double outliers = 0;
};

struct Rules {
    Rule all[16];
};

template <class T>
HEDDLE_FN Rule make_rule(Rule::Kind kind, Span<T> span) {
    return {kind, span.data, span.size};
}
template <class T>
HEDDLE_FN Rule make_rule(Rule::Kind kind, T* pointer) {
    return {kind, pointer, Rule::to_the_end};
}

/// The first `count` elements are a set.
template <class Buffer>
HEDDLE_FN Rule unordered(Buffer buffer, unsigned long long count = Rule::to_the_end) {
    Rule rule = make_rule(Rule::Kind::unordered, buffer);
    if (count < rule.count) rule.count = count;
    return rule;
}

/// Values may differ by that relative error, and the share `outliers` of the elements by any.
template <class Buffer>
HEDDLE_FN Rule within(Buffer buffer, double tolerance, double outliers = 0) {
    Rule rule = make_rule(Rule::Kind::within, buffer);
    rule.tolerance = tolerance;
    rule.outliers = outliers;
    return rule;
}

template <class Buffer>
HEDDLE_FN Rule ignored(Buffer buffer) {
    return make_rule(Rule::Kind::ignored, buffer);
}

}  // namespace heddle::detail
