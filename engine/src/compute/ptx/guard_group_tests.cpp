#include "compute/ptx/guard_group_tests.h"

#include <heddle/span.h>

#include <cstdint>
#include <cstdlib>
#include <functional>

namespace heddle::ptx {
namespace {

constexpr std::size_t max_origins = 3;

/// Accesses at constant distances from one base. The first is the widest, and if it is aligned then all are.
struct Cluster {
    [[nodiscard]] const Member& widest() const { return *members[0]; }

    std::vector<const Member*> members;
    std::int64_t first, end;
};

bool belongs(const Member& member, const Member& widest) {
    const std::int64_t distance = member.address.offset_bytes - widest.address.offset_bytes;
    const Access &a = *member.access, &b = *widest.access;
    return member.address.base == widest.address.base && distance % a.size_bytes == 0 && std::abs(distance) < 1 << 28 &&
           a.space == b.space && a.origins == b.origins && a.is_open == b.is_open &&
           (!member.indexed || member.indexed->is_unmarked == widest.indexed->is_unmarked);
}

std::vector<Cluster> find_clusters(const std::vector<Member>& members) {
    std::vector<const Member*> sorted(members.size());
    std::ranges::transform(members, sorted.begin(), [](const Member& each) { return &each; });
    std::ranges::stable_sort(sorted, std::greater(), [](const Member* each) { return each->access->size_bytes; });
    std::vector<Cluster> clusters;
    for (const Member* member : sorted) {
        const std::int64_t offset = member->address.offset_bytes;
        const auto found =
            std::ranges::find_if(clusters, [&](const Cluster& each) { return belongs(*member, each.widest()); });
        Cluster& cluster = found != clusters.end() ? *found : clusters.emplace_back(Cluster{{}, offset, offset});
        cluster.members.push_back(member);
        cluster.first = std::min(cluster.first, offset);
        cluster.end = std::max(cluster.end, offset + member->access->size_bytes);
    }
    return clusters;
}

/// Builds one predicate that holds if every cluster is sure to be good. It may fail for some that are.
class FastTest {
public:
    FastTest(Body& body, std::string& code) : body_(body), code_(code) {}

    std::string run(const std::vector<Cluster>& clusters) {
        for (const Cluster& cluster : clusters) {
            if (cluster.widest().indexed)
                test_index(cluster);
            else
                test_address(cluster);
        }
        for (const auto& [alignment, low] : low_bits_)
            require(compute("pred", "setp.eq.u32", compute("b32", "and.b32", low, alignment - 1), 0));
        return is_good_;
    }

private:
    template <class... Operands>
    std::string compute(std::string_view type, std::string_view opcode, const Operands&... operands) {
        return body_.compute(code_, type, opcode, operands...);
    }

    void require(std::string predicate) {
        if (predicate[0] == '!') predicate = compute("pred", "not.pred", predicate.substr(1));
        is_good_ = is_good_.empty() ? predicate : compute("pred", "and.pred", is_good_, predicate);
    }

    /// The host has tested the pointer's alignment.
    void test_index(const Cluster& cluster) {
        const IndexedAddress& indexed = *cluster.widest().indexed;
        const Access& access = *cluster.widest().access;
        const std::int64_t stride = indexed.stride_bytes,
                           lowest = std::max<std::int64_t>((stride - 1 - cluster.first) / stride, 0);
        const std::string bits = indexed.is_wide ? "64" : "32";
        const std::string limit = index_limit_of(
            body_, code_,
            {access.origins[0].parameter, access.origins[0].offset_bytes,
             static_cast<unsigned>(lowest * stride + cluster.end), indexed.stride_bytes, access.size_bytes},
            indexed.is_wide);
        const std::string index =
            lowest > 0 ? compute('b' + bits, "sub.s" + bits, indexed.index, lowest) : indexed.index;
        for (const std::string& predicate : indexed.is_unmarked) require(predicate);
        require(compute("pred", "setp.lt.u" + bits, index, limit));
    }

    void test_address(const Cluster& cluster) {
        const Address& address = cluster.widest().address;
        const Access& access = *cluster.widest().access;
        const std::string bits = address.is_wide ? "64" : "32", type = 'b' + bits, subtract = "sub.s" + bits,
                          is_below = "setp.lt.u" + bits;
        std::string is_inside;
        for (const Origin& origin : access.origins) {
            const auto span_bytes = static_cast<unsigned>(cluster.end - cluster.first);
            const std::string limit = limit_of(body_, code_, origin, span_bytes, address.is_wide);
            std::string start = start_of(body_, code_, origin, access.space, address.is_wide);
            if (cluster.first != 0) start = compute(type, subtract, start, cluster.first);
            const std::string fits = compute("pred", is_below, compute(type, subtract, address.base, start), limit);
            is_inside = is_inside.empty() ? fits : compute("pred", "or.pred", is_inside, fits);
        }
        require(is_inside);

        if (access.size_bytes == 1) return;
        std::string low = address.is_wide ? compute("b32", "cvt.u32.u64", address.base) : address.base;
        if (address.offset_bytes % access.size_bytes != 0) low = compute("b32", "add.s32", low, address.offset_bytes);
        std::string& all = low_bits_[access.size_bytes];
        all = all.empty() ? low : compute("b32", "or.b32", all, low);
    }

    Body& body_;
    std::string& code_;
    std::string is_good_;
    std::map<unsigned, std::string> low_bits_;  ///< By alignment: the union of the addresses that need it.
};

/// All the calls come before the first load, so that they do not have to keep its result in registers.
void write_exact_path(Body& body, std::string& code, const std::vector<Member>& members,
                      const std::vector<Cluster>& clusters) {
    std::map<const Member*, std::pair<std::string, unsigned>> verdicts;  // A register and a bit of it.
    for (const Cluster& cluster : clusters) {
        Address address = cluster.widest().address;
        if (cluster.widest().indexed) {
            for (const std::string& predicate : cluster.widest().indexed->is_unmarked) {
                const bool is_negated = predicate[0] == '!';
                const std::string mark =
                    body.compute(code, "b64", "selp.b64", is_negated ? detail::outside_span : 0,
                                 is_negated ? 0 : detail::outside_span, predicate.substr(is_negated ? 1 : 0));
                address.base = body.compute(code, "b64", "add.s64", address.base, mark);
            }
        }
        std::vector<Neighbour> accesses(cluster.members.size());
        std::ranges::transform(cluster.members, accesses.begin(), [&](const Member* each) {
            return Neighbour(each->access, each->address.offset_bytes - address.offset_bytes);
        });
        const std::string passed = test_exactly(body, code, address, accesses);
        for (std::size_t i = 0; i < accesses.size(); ++i)
            verdicts[cluster.members[i]] = {passed, 1U << (accesses.size() - 1 - i)};
    }
    for (const Member& member : members) {
        const auto& [passed, bit] = verdicts[&member];
        const std::string passes =
            body.compute(code, "pred", "setp.ne.u32", body.compute(code, "b32", "and.b32", passed, bit), 0);
        for (const auto& [name, variable] : member.results) code += clear(name, *variable);
        code += fmt::format("@{} {}", passes, member.instruction);
    }
}

}  // namespace

void write_group(Body& body, std::string& code, const std::vector<Member>& members) {
    const std::vector<Cluster> clusters = find_clusters(members);
    const auto is_traced = [](const Member& each) {
        return !each.access->origins.empty() && each.access->origins.size() <= max_origins;
    };
    if (!body.module.options.has_fast_paths || !std::ranges::all_of(members, is_traced))
        return write_exact_path(body, code, members, clusters);
    const std::string is_good = FastTest(body, code).run(clusters), hot = body.add_label(), end = body.add_label();
    code += fmt::format("@{} bra {};\n", is_good, hot);
    write_exact_path(body, code, members, clusters);
    code += fmt::format("bra {};\n{}:\n", end, hot);
    for (const Member& member : members) code += member.instruction;
    code += end + ":\n";
}

}  // namespace heddle::ptx
