#include "api/kernel_report.h"

#include <cmath>

namespace heddle::api {
namespace {

using core::Json;

/// JSON has no NaN or infinity, so those become strings.
Json number(double value) {
    return std::isfinite(value) ? Json(value) : std::isnan(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

Json to_json(const Occupancy& o) {
    return {{"registers", o.registers},
            {"shared_bytes", o.shared_bytes},
            {"local_bytes", o.local_bytes},
            {"theoretical", o.theoretical},
            {"limited_by", to_string(o.limit)},
            {"resident_threads", o.resident_threads},
            {"waves", o.waves}};
}

Json to_json(const Prediction& p) {
    return {{"items", p.items},
            {"bytes", p.bytes},
            {"operations", p.operations},
            {"double_operations", p.double_operations},
            {"memory_ms", p.memory_ms},
            {"arithmetic_ms", p.arithmetic_ms},
            {"launch_ms", p.launch_ms},
            {"predicted_ms", p.predicted_ms},
            {"measured_ms", p.measured_ms},
            {"bound", to_string(p.bound)},
            {"share_of_ceiling", p.share_of_ceiling}};
}

Json to_json(const Counters& c) {
    Json json{{"items", c.items}};
    const auto add = [&](const char* name, std::optional<double> value) {
        if (value) json[name] = *value;
    };
    add("ms", c.elapsed_ms);
    add("dram_bytes", c.dram_bytes);
    add("l1_hit_rate", c.l1_hit_rate);
    add("l2_hit_rate", c.l2_hit_rate);
    add("achieved_occupancy", c.achieved_occupancy);
    add("active_threads_per_warp", c.active_threads_per_warp);
    add("sectors_per_load", c.sectors_per_load);
    add("sectors_per_store", c.sectors_per_store);
    return json;
}

Json to_json(const Sweep::Point& point) {
    return {{"variant", point.choice.variant}, {"block", point.choice.block}, {"ms", point.median_ms}};
}

Json to_json(const Sweep& sweep) {
    Json points = Json::array();
    for (const Sweep::Point& point : sweep.points) points.push_back(to_json(point));
    return {{"items", sweep.items},
            {"untuned", to_json(sweep.untuned)},
            {"winner", to_json(sweep.winner)},
            {"points", points}};
}

Json to_json(const Difference& d) {
    Json json{{"name", d.buffer},
              {"passed", d.passed},
              {"unordered", d.unordered},
              {"compared", d.compared},
              {"differing", d.differing},
              {"largest_error", number(d.largest_error)},
              {"largest_relative", number(d.largest_relative)}};
    if (d.first)
        json["first"] = {{"index", d.first->index},
                         {"field", d.first->field},
                         {"value", number(d.first->value)},
                         {"expected", number(d.first->expected)}};
    return json;
}

Json to_json(const std::vector<Trial>& trials) {
    Json all = Json::array();
    for (const Trial& trial : trials) {
        Json buffers = Json::array();
        for (const Difference& difference : trial.buffers) buffers.push_back(to_json(difference));
        all.push_back({{"subject", trial.subject},
                       {"reference", trial.reference},
                       {"passed", trial.passed()},
                       {"buffers", buffers}});
        if (!trial.problem.empty()) all.back()["problem"] = trial.problem;
    }
    return {{"trials", all}};
}

Json to_json(const SourceLine& place) {
    return {{"file", place.file.string()}, {"line", place.line}};
}

Json to_json(const std::vector<Examination>& examinations) {
    Json all = Json::array();
    for (const Examination& each : examinations) {
        Json defects = Json::array();
        for (const Defect& defect : each.defects) {
            defects.push_back({{"kind", to_string(defect.kind)},
                               {"is_error", defect.is_error()},
                               {"place", to_json(defect.place)},
                               {"message", defect.message},
                               {"advice", defect.advice}});
            if (defect.other_place.line > 0) defects.back()["other_place"] = to_json(defect.other_place);
        }
        all.push_back({{"subject", each.subject},
                       {"launches", each.launches},
                       {"blocks", each.blocks},
                       {"blocks_run", each.blocks_run},
                       {"defects", defects}});
    }
    return {{"forms", all}};
}

Json to_json(const WarpCounts& c) {
    return {{"warp_instructions", c.warp_instructions},
            {"active_lanes", c.active_lanes()},
            {"working_lanes", c.working_lanes()},
            {"operations", c.operations},
            {"double_operations", c.double_operations},
            {"divergent_branches", c.divergent_branches},
            {"global_requests", c.global_requests},
            {"requested_bytes", c.requested_bytes},
            {"sectors", c.sectors},
            {"ideal_sectors", c.ideal_sectors},
            {"local_bytes", c.local_bytes},
            {"shared_requests", c.shared_requests},
            {"bank_conflicts", c.bank_conflicts()},
            {"atomic_requests", c.atomic_requests},
            {"atomic_contention", c.atomic_contention()}};
}

Json to_json(const Explanation& e) {
    Json lines = Json::array(), hot_spots = Json::array();
    for (const LineCounts& line : e.lines)
        lines.push_back({{"place", to_json(line.place)}, {"share", line.share}, {"counts", to_json(line.counts)}});
    for (const HotSpot& spot : e.hot_spots)
        hot_spots.push_back({{"kind", to_string(spot.kind)},
                             {"place", to_json(spot.place)},
                             {"label", spot.label},
                             {"cause", spot.cause},
                             {"cure", spot.cure},
                             {"waste", spot.waste}});
    return {{"subject", e.subject},
            {"blocks", e.blocks},
            {"blocks_run", e.blocks_run},
            {"complete", e.is_complete},
            {"distinct_read_bytes", e.distinct_read_bytes},
            {"distinct_written_bytes", e.distinct_written_bytes},
            {"total", to_json(e.total)},
            {"hot_spots", hot_spots},
            {"lines", lines}};
}

template <class Result>
void add_finding(Json& entry, const char* name, const Finding<Result>& finding) {
    if (finding.result) entry[name] = to_json(*finding.result);
    if (!finding.left_out.empty()) entry[name]["left_out"] = finding.left_out;
}

}  // namespace

void add_profile(Json& entry, const KernelProfile& kernel) {
    const auto lanes = [](Dim3 d) { return Json{d.x, d.y, d.z}; };
    entry["launch"] = {{"count", kernel.launches},
                       {"grid", lanes(kernel.shape.grid)},
                       {"block", lanes(kernel.shape.block)},
                       {"variant", kernel.running},
                       {"forms", kernel.forms},
                       {"chosen_by", to_string(kernel.chosen_by)}};
    if (kernel.occupancy) entry["occupancy"] = to_json(*kernel.occupancy);
    if (kernel.prediction) entry["model"] = to_json(*kernel.prediction);
    entry["verdict"] = kernel.verdict;
    entry["advice"] = kernel.advice;
    add_finding(entry, "counters", kernel.counters);
    add_finding(entry, "tuning", kernel.sweep);
    add_finding(entry, "explanation", kernel.explanation);
    if (kernel.h100_occupancy) entry["h100_occupancy"] = to_json(*kernel.h100_occupancy);
    add_finding(entry, "check", kernel.check);
    if (kernel.check_outcome() == KernelProfile::CheckOutcome::none) return;
    Json& check = entry["check"];
    check["outcome"] = to_string(kernel.check_outcome());
    add_finding(check, "simulation", kernel.examinations);
}

}  // namespace heddle::api
