#include "particles/point_sets.h"

#include <fmt/core.h>
#include <heddle/error.h>
#include <heddle/random.h>

namespace heddle::particles {

Points PointSets::add_points(const PointsOptions& options) {
    const std::string name = fmt::format("{} points", options.count);
    const bool has_velocities = PointMaterial::of(options.look).style == PointStyle::streak;
    buffers_.require_room(0, static_cast<double>(options.count) * sizeof(float4) * (has_velocities ? 2 : 1), name);
    UserPoints points{
        {buffers_, name, interop::Role::to_gl, options.count}, {}, std::make_shared<PointLook>(options.look)};
    if (has_velocities)
        points.velocities.emplace(buffers_, "velocities of " + name, interop::Role::to_gl, options.count);
    points_by_look_[points.look.get()] = user_points_.insert(user_points_.end(), points);
    count_ += options.count;
    return points.handle();
}

Particles PointSets::add_particles(const ParticlesOptions& options, const scene::Objects* objects) {
    if (!scales_) scales_.emplace(tunables_);
    const auto added = systems_.emplace(systems_.end(), buffers_, kernels_, *scales_, objects, options,
                                        Random(seed_, systems_added_).bits());
    systems_by_address_[&*added] = added;
    ++systems_added_;
    count_ += added->count();
    return added->handle();
}

void PointSets::remove(const Points& points) {
    const auto found = points_by_look_.extract(&points.look());
    if (!found) throw Error(Blame::input, "remove points", "they are not part of this engine's scene");
    count_ -= points.count();
    batches.clear();
    sorts_.erase(found.mapped()->positions.storage().id);
    user_points_.erase(found.mapped());
}

ParticleSystem& PointSets::find(const Particles& particles, const std::string& attempt) {
    if (!systems_by_address_.contains(particles.controls()->system))
        throw Error(Blame::input, attempt, "they are not part of this engine's scene",
                    "Use what `add_particles` returned, until it is removed.");
    return *particles.controls()->system;
}

void PointSets::remove(const Particles& particles) {
    const ParticleSystem& system = find(particles, "remove particles");
    count_ -= system.count();
    batches.clear();
    for (const Particles::Page& page : particles.controls()->pages)
        sorts_.erase((page.packed.size() > 0 ? page.packed.bytes() : page.positions.bytes()).state->id);
    systems_.erase(systems_by_address_.extract(&system).mapped());
}

std::vector<Points> PointSets::user_points() const {
    std::vector<Points> all;
    for (const UserPoints& points : user_points_) all.push_back(points.handle());
    return all;
}

std::vector<Particles> PointSets::systems() const {
    std::vector<Particles> all;
    for (const ParticleSystem& system : systems_) all.push_back(system.handle());
    return all;
}

void PointSets::restart() {
    for (ParticleSystem& system : systems_) system.restart();
}

void PointSets::plan(float dt) {
    batches.clear();
    for (const UserPoints& points : user_points_) {
        if (points.look->style == PointStyle::streak && !points.velocities)
            throw Error(Blame::input, "draw points as streaks", "they have no velocities", "Add them in that style.");
        if (points.positions.size() == 0) continue;
        batches.push_back({&points.positions.storage(), static_cast<unsigned>(points.positions.size()),
                           PointMaterial::of(*points.look),
                           points.velocities ? &points.velocities->storage() : nullptr});
    }
    for (ParticleSystem& system : systems_) system.plan(dt, batches);
}

void PointSets::update() {
    bool is_left_to_splatter = false;
    for (PointBatch& batch : batches) {
        if (batch.mover == nullptr) continue;
        if (batch.page == 0) is_left_to_splatter = batch.mover->update(batch.is_splatted && batch.is_plain_glow());
        if (!is_left_to_splatter) batch.mover = nullptr;
    }
}

void PointSets::make_room_to_sort() {
    for (PointBatch& batch : batches) {
        if (batch.material.style != PointStyle::blended) continue;
        if (bin_by_depth_ == nullptr) bin_by_depth_ = &kernels_.load_own("particles/depth_bins.cu", "bin_by_depth");
        const auto entry = sorts_.try_emplace(batch.points->id, buffers_, kernels_, "sprite", batch.count,
                                              kernels::DepthBinArgs::bin_count, interop::Role::to_gl);
        batch.order = &entry.first->second.order.storage();
    }
}

void PointSets::sort(const kernels::Projection& projection) {
    for (const PointBatch& batch : batches) {
        if (batch.order == nullptr) continue;
        scene::CountingSort& sort = sorts_.at(batch.points->id);
        const kernels::Binning binning = sort.start(batch.count);
        kernels_.run(*bin_by_depth_, batch.count, kernels::DepthBinArgs{projection, batch.view(), binning});
        sort.finish(binning);
    }
}

}  // namespace heddle::particles
