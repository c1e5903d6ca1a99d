#include "scene/attachments.h"

#include <fmt/core.h>
#include <heddle/error.h>

#include <algorithm>

namespace heddle::scene {

std::vector<Attachments::Attachment*> Attachments::carrying(const ObjectRange& objects) {
    std::vector<Attachment*> found;
    auto next = attachments_.upper_bound(objects.begin());
    if (next != attachments_.begin() && std::prev(next)->second.children.end() > objects.begin()) --next;
    while (objects.count > 0 && next != attachments_.end() && next->first < objects.end()) {
        if (next->second.parents_lease->has_ended)
            next = attachments_.erase(next);
        else
            found.push_back(&(next++)->second);
    }
    return found;
}

bool Attachments::carries_any(const ObjectRange& children) {
    return !carrying(children).empty();
}

void Attachments::detach(const ObjectRange& children) {
    for (const Attachment* found : carrying(children)) {
        const Attachment old = std::move(attachments_.extract(found->children.begin()).mapped());
        const auto keep = [&](std::size_t from, std::size_t to) {
            if (from >= to) return;
            const std::size_t skipped = from - old.children.first;
            Attachment part = old;
            part.children = {old.children.group, from, to - from};
            if (old.parents.count > 1) part.parents = {old.parents.group, old.parents.first + skipped, to - from};
            part.first_local += skipped;
            attachments_.emplace(part.children.begin(), part);
        };
        keep(old.children.first, children.first);
        keep(children.first + children.count, old.children.first + old.children.count);
    }
}

void Attachments::detach_from(const ObjectRange& parents) {
    std::vector<ObjectRange> orphans;
    for (const auto& [first, each] : attachments_) {
        if (each.parents.group != parents.group || each.parents_lease->has_ended) continue;
        const std::size_t from = std::max(each.parents.first, parents.first),
                          to = std::min(each.parents.first + each.parents.count, parents.first + parents.count);
        if (from >= to) continue;
        const ObjectRange own{each.children.group, each.children.first + from - each.parents.first, to - from};
        orphans.push_back(each.parents.count > 1 ? own : each.children);
    }
    for (const ObjectRange& children : orphans) detach(children);
}

void Attachments::attach(const ObjectRange& children, const ObjectRange& parents, std::string_view node,
                         const Transform& offset, const std::string& attempt) {
    std::optional<unsigned> index;
    if (!node.empty()) index = parents.group->model->find_node(node, attempt + " to");
    if (children.count != parents.count)
        throw Error(Blame::input, fmt::format("attach {} objects to {}", children.count, parents.count),
                    "each needs a carrier of its own", "Use Instances::part to take as many of each.");
    add({children, parents, index, offset}, fmt::format("{} to '{}'", attempt, node));
}

void Attachments::set_parent(const ObjectRange& children, const ObjectRange& parents,
                             const interop::Pool<Transform>& locals) {
    if (parents.count != 1 && parents.count != children.count)
        throw Error(Blame::input, fmt::format("give {} objects {} parents", children.count, parents.count),
                    "there must be one, or one for each", "Use Instances::part.");
    locals.storage().write_log = writes_;
    add({children, parents, {}, identity_transform(), locals}, "give objects a parent");
}

void Attachments::add(const Attachment& attachment, const std::string& attempt) {
    if (carry_ == nullptr) carry_ = &kernels_.load_own("animation/direct.cu", "carry_objects");
    const ObjectRange& children = attachment.children;
    if (children.count == 0) return;
    // A depth-first search of the new parents' ancestors, for a cycle.
    ++walks_;
    for (std::vector<ObjectRange> ancestors{attachment.parents}; !ancestors.empty();) {
        const ObjectRange range = ancestors.back();
        ancestors.pop_back();
        if (range.begin() < children.end() && children.begin() < range.end())
            throw Error(Blame::input, attempt, "some of them would be carrying their own carriers",
                        "A chain within one Instances needs a call for each link.");
        for (Attachment* above : carrying(range)) {
            if (std::exchange(above->seen_in, walks_) != walks_) ancestors.push_back(above->parents);
        }
    }
    detach(children);
    attachments_.emplace(children.begin(), attachment);
    is_stale_ = true;
}

void Attachments::apply(const interop::Pool<Transform>& transforms) {
    std::erase_if(attachments_, [](const auto& entry) { return entry.second.parents_lease->has_ended; });
    ++walks_;
    std::vector<Attachment*> waiting;
    for (auto& entry : attachments_) {
        for (waiting.push_back(&entry.second); !waiting.empty();) {
            Attachment& next = *waiting.back();
            if (std::exchange(next.seen_in, walks_) != walks_) {
                for (Attachment* above : carrying(next.parents)) waiting.push_back(above);
                continue;
            }
            if (std::exchange(next.applied_in, walks_) != walks_) launch(next, transforms);
            waiting.pop_back();
        }
    }
    is_stale_ = false;
    writes_->clear();
}

// A node's offset depends on its object's look, so there is a launch for each segment of the parents.
void Attachments::launch(const Attachment& attachment, const interop::Pool<Transform>& transforms) {
    const detail::GroupState& group = *attachment.parents.group;
    const int rig_node = attachment.node ? group.model->nodes[*attachment.node].rig_node : -1;
    const std::size_t nodes = rig_node >= 0 ? group.model->rig()->nodes.size() : 0;
    for (std::size_t done = 0, count = 0; done < attachment.children.count; done += count) {
        ObjectRange parents = attachment.parents;
        Transform offset = attachment.offset;
        count = attachment.children.count;
        if (attachment.node) {
            parents.first += done;
            const auto& [first, segment] = *group.segment_at(parents.first);
            parents.count = count = std::min(count - done, first + segment.count - parents.first);
            offset = combine(segment.batch->offset_of(*attachment.node), offset);
        }
        kernels_.run(
            *carry_, count,
            kernels::AttachmentArgs{
                transforms.in(parents.begin(), parents.count),
                nodes > 0 ? group.characters->placed.in(parents.first_character() * nodes, count * nodes)
                          : Span<const Transform>{},
                static_cast<unsigned>(rig_node), offset,
                attachment.locals ? attachment.locals->in(attachment.first_local, count) : Span<const Transform>{},
                transforms.out(attachment.children.begin() + done, count)});
    }
}

}  // namespace heddle::scene
