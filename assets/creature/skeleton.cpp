#include <algorithm>

#include "creature.h"

namespace creature {

Skeleton::Skeleton() {
    const auto add = [&](const std::string& name, const std::string& parent, vec3 position) {
        joints.push_back({name, joints.empty() ? 0 : find(parent), position});
    };
    add("hips", "", {0, 1.0F, -0.42F});
    add("waist", "hips", {0, 1.0F, -0.12F});
    add("chest", "waist", {0, 1.0F, 0.2F});
    add("neck_base", "chest", {0, 1.08F, 0.44F});
    add("neck", "neck_base", {0, 1.32F, 0.6F});
    add("head", "neck", {0, 1.56F, 0.7F});
    add("tail_base", "hips", {0, 1.1F, -0.62F});
    add("tail", "tail_base", {0, 1.16F, -0.8F});
    add("tail_tip", "tail", {0, 1.12F, -0.98F});
    for (const float side : {1.0F, -1.0F}) {
        const std::string suffix = side > 0 ? ".L" : ".R";
        add("ear" + suffix, "head", {0.07F * side, 1.64F, 0.69F});
        legs.push_back({joints.size(), true, side});
        add("shoulder" + suffix, "chest", {0.13F * side, 0.95F, 0.36F});
        add("elbow" + suffix, "shoulder" + suffix, {0.135F * side, 0.66F, 0.26F});
        add("wrist" + suffix, "elbow" + suffix, {0.125F * side, 0.37F, 0.33F});
        add("front_hoof" + suffix, "wrist" + suffix, {0.12F * side, 0.09F, 0.32F});
        legs.push_back({joints.size(), false, side});
        add("thigh" + suffix, "hips", {0.125F * side, 0.98F, -0.46F});
        add("knee" + suffix, "thigh" + suffix, {0.145F * side, 0.69F, -0.36F});
        add("hock" + suffix, "knee" + suffix, {0.135F * side, 0.43F, -0.57F});
        add("hind_hoof" + suffix, "hock" + suffix, {0.13F * side, 0.09F, -0.53F});
    }
}

std::size_t Skeleton::find(const std::string& name) const {
    return static_cast<std::size_t>(
        std::find_if(joints.begin(), joints.end(), [&](const Joint& j) { return j.name == name; }) - joints.begin());
}

}  // namespace creature
