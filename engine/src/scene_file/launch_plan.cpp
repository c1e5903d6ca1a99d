#include "scene_file/launch_plan.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>

#include "compute/launch_checks.h"
#include "core/type_fields.h"

namespace heddle::scene_file {
namespace {

using detail::SceneItem, detail::SceneItemKind, detail::TypeRole;
using Source = Binding::Source;

constexpr std::pair<const char*, Source> given_names[] = {
    {"time", Source::time},     {"dt", Source::dt},       {"frame", Source::frame}, {"seed", Source::seed},
    {"count", Source::count},   {"n", Source::count},     {"N", Source::count},     {"width", Source::width},
    {"height", Source::height}, {"depth", Source::depth}, {"mouse", Source::mouse}, {"camera", Source::camera},
};

struct LaunchPlanner {
    [[nodiscard]] static compute::Work work_of(const SceneItem& item, const PlannedLaunch& launch,
                                               const source::CodeFacts& facts) {
        Dim3 block{item.block.x, item.block.y, item.block.z};
        if (item.is_spelled_out)
            return compute::Work::of({{item.grid.x, item.grid.y, item.grid.z}, block, item.shared_bytes});
        const auto cover = [](long long items, unsigned threads) {
            return static_cast<unsigned>((items + threads - 1) / std::max(threads, 1U));
        };
        const auto count = static_cast<std::uint64_t>(launch.width * launch.height * launch.depth);
        if (item.rank == 3) {
            if (block.z == 0 && facts.suits_any_shape()) return {count};
            if (block.z == 0) block = {32, 4, 2};
            if (launch.height * launch.depth > 1 && facts.reads_position && !facts.calls_items && !facts.may_read_y)
                throw Mistake{"these are three sizes, but " + launch.kernel +
                              " never reads a y or a z. Give it one count"};
            const Dim3 grid{cover(launch.width, block.x), cover(launch.height, block.y), cover(launch.depth, block.z)};
            return {count, 0, LaunchShape{grid, block, item.shared_bytes}};
        }
        const bool is_flat = item.extent[1] == 0 || (facts.suits_any_shape() && block.y <= 1);
        if (!is_flat && launch.height > 1 && facts.reads_position && !facts.calls_items && !facts.may_read_y) {
            throw Mistake{
                fmt::format("{0}, {1} is a width and a height, but {2} never reads a y. For <<<{0}, {1}>>>, write "
                            "dim3({0}), dim3({1})",
                            launch.width, launch.height, launch.kernel)};
        }
        if (block.z == 0) return {count, is_flat ? 0 : static_cast<unsigned>(launch.height)};
        if (is_flat && block.y != 1) throw Mistake{"this launch has one dimension, so its blocks are one thread high"};
        const Dim3 grid = is_flat ? Dim3{cover(launch.width * launch.height, block.x)}
                                  : Dim3{cover(launch.width, block.x), cover(launch.height, block.y)};
        return {count, 0, LaunchShape{grid, block, item.shared_bytes}};
    }

    /// Refuses an ambiguous size parameter, since a wrong size would send the kernel's raw pointers out of range.
    static std::optional<Mistake> size_mistake(Source source, const std::string& name, const SceneItem& item,
                                               const source::KernelEntry& kernel) {
        if (source < Source::count || source > Source::depth) return std::nullopt;
        if (item.is_spelled_out)
            return Mistake{fmt::format("{} takes `{}`, which a grid and a block do not give. ", kernel.name, name) +
                           "Launch it with a count, or a width and a height, and then blocks_of(...)"};
        if (item.extent[1] > 0 && (name == "n" || name == "N"))
            return Mistake{fmt::format("in a launch of {} dimensions, `{}` could be a side or the total: ",
                                       item.rank == 3 ? "three" : "two", name) +
                               "name it width, height or count",
                           &kernel};
        if (source == Source::depth && item.rank < 3)
            return Mistake{kernel.name + " takes `depth`, which only a launch of three sizes gives", &kernel};
        return std::nullopt;
    }

    [[nodiscard]] PlannedLaunch run(const Item& item) const {
        if (item.kernel.empty()) throw Mistake{item.mistake};
        PlannedLaunch launch{item.kernel,
                             item.kind == SceneItemKind::start,
                             false,
                             item.extent[0],
                             item.rank == 3 ? item.extent[1] : std::max(item.extent[1], 1LL),
                             item.rank == 3 ? item.extent[2] : 1,
                             {},
                             {}};
        compute::Function* function = module.find(launch.kernel);
        const source::KernelEntry& kernel = function->entry();
        if (item.extent[0] < 0 || item.extent[1] < 0 || item.extent[2] < 0 || item.extent[0] > max_count ||
            item.count() > max_count)
            throw Mistake{fmt::format("a launch has 0 to {} items", max_count)};
        launch.work = work_of(item, launch, function->facts());
        try {
            if (launch.work.items > 0 || launch.work.shape)
                compute::check_shape(*function, compute::shape_for({function}, launch.work, 0));
        } catch (const Error& error) {
            throw Mistake{error.what()};
        }
        if (kernel.parameters.size() != function->parameters().size())
            throw Mistake{"the parameters of " + kernel.name +
                              " are filled by name, so it cannot take a pack, and its overloads must name them alike",
                          &kernel};
        for (std::size_t i = 0; i < kernel.parameters.size(); ++i)
            launch.bindings.push_back(bind(item, kernel, kernel.parameters[i], function->parameters()[i]));
        return launch;
    }

    /// If several have that name, it takes the one in the nearest namespace around the kernel.
    [[nodiscard]] const compute::Module::Variable* find_tunable(const source::KernelEntry& kernel,
                                                                const std::string& name) const {
        std::string scope = source::template_of(kernel.qualified_name.empty() ? kernel.name : kernel.qualified_name);
        do {
            scope.erase(scope.rfind("::") == std::string::npos ? 0 : scope.rfind("::"));
            for (const compute::Module::Variable& tunable : module.tunables) {
                if (tunable.name == (scope.empty() ? name : fmt::format("{}::{}", scope, name))) return &tunable;
            }
        } while (!scope.empty());
        return nullptr;
    }

    [[nodiscard]] Binding bind(const Item& item, const source::KernelEntry& kernel, const source::Parameter& parameter,
                               const core::TypePtr& type) const {
        const std::string& name = parameter.name;
        const auto refuse = [&](const std::string& why) {
            return Mistake{fmt::format("the parameter `{} {}` of {} {}", parameter.type, name, kernel.name, why),
                           &kernel};
        };
        if (type->refers()) {
            const auto buffer = plan.buffers.find(name);
            if (buffer == plan.buffers.end())
                throw refuse("is not named after a BUFFER (" + buffer_names(plan) + "). EVERY_FRAME can pass it any");
            const core::Type& held = *buffer->second.element;
            const bool is_untyped = type->element->kind == core::TypeKind::unknown;
            if (!is_untyped &&
                (core::layout_change(*type->element, held) || (!held.is_number() && held.name != type->element->name)))
                throw refuse(fmt::format("refers to {}, and its buffer holds {}", type->element->name, held.name));
            return {Source::buffer, name, type};
        }

        if (const compute::Module::Variable* tunable = find_tunable(kernel, name)) {
            const std::size_t lanes = tunable->info.lanes;
            if (lanes == 1 ? !type->is_number()
                           : type->scalars != std::string(lanes, 'f') || type->size_bytes != 4 * lanes)
                throw refuse(fmt::format("does not match its TUNABLE, which is a {}",
                                         lanes == 1 ? "number" : fmt::format("float{}", lanes)));
            return {Source::tunable, tunable->name, type};
        }
        const auto constant = item.constants.find(name);
        for (const auto& [given, source] : given_names) {
            if (name != given) continue;
            if (const std::optional<Mistake> mistake = size_mistake(source, name, item, kernel)) {
                if (constant != item.constants.end()) break;
                throw Mistake(*mistake);
            }
            if (source == Source::mouse && type->role != TypeRole::mouse) throw refuse("must be Heddle's Mouse");
            if (source == Source::camera && type->role != TypeRole::viewpoint)
                throw refuse("must be Heddle's Viewpoint");
            if (source != Source::mouse && source != Source::camera && !type->is_number())
                throw refuse("must be a number");
            return {source, name, type};
        }
        if (constant != item.constants.end()) return {Source::constant, constant->second, type};
        throw refuse(
            "has nothing to fill it. Name it after a TUNABLE or a constant, or time, dt, frame, seed, count, n, width, "
            "height, depth, mouse or camera. Or launch it from EVERY_FRAME, with any arguments");
    }

    const compute::Module& module;
    const ScenePlan& plan;
};

}  // namespace

PlannedLaunch plan_launch(const Item& item, const compute::Module& module, const ScenePlan& plan) {
    return LaunchPlanner{module, plan}.run(item);
}

}  // namespace heddle::scene_file
