#pragma once

#include "scene/group.h"

namespace heddle::scene {

/// The transform hierarchy: keeps each attached object at its parent, or at a node of its parent. The kernel is in
/// animation/direct.cu.
class Attachments {
public:
    explicit Attachments(compute::Kernels& kernels) : kernels_(kernels) {}

    /// If `node` is empty, they follow the parents' origins.
    void attach(const ObjectRange& children, const ObjectRange& parents, std::string_view node, const Transform& offset,
                const std::string& attempt);
    /// There is one parent for all the children, or one for each.
    void set_parent(const ObjectRange& children, const ObjectRange& parents, const interop::Pool<Transform>& locals);
    void detach(const ObjectRange& children);
    /// Detaches whatever they carry. That happens by itself when a whole group is removed.
    void detach_from(const ObjectRange& parents);
    [[nodiscard]] bool carries_any(const ObjectRange& children);

    /// Whether an attachment has been made, or its local transforms written, since `apply`.
    [[nodiscard]] bool is_stale() const { return is_stale_ || !writes_->empty(); }
    /// Within a phase, after every character is posed. A parent moves before its children.
    void apply(const interop::Pool<Transform>& transforms);

private:
    struct Attachment {
        ObjectRange children, parents;
        std::optional<unsigned> node;
        Transform offset;
        std::optional<interop::Pool<Transform>> locals = {};  ///< If set, they take the place of `offset`.
        std::size_t first_local = 0;
        /// Once it has ended, `parents` dangles, and the attachment only waits to be erased.
        std::shared_ptr<const detail::Lease> parents_lease = parents.group->lease;
        std::uint64_t seen_in = 0, applied_in = 0;  ///< The last walks of the hierarchy that did so.
    };

    void add(const Attachment& attachment, const std::string& attempt);
    /// Those that move any of the objects.
    std::vector<Attachment*> carrying(const ObjectRange& objects);
    void launch(const Attachment& attachment, const interop::Pool<Transform>& transforms);

    compute::Kernels& kernels_;
    compute::KernelState* carry_ = nullptr;
    std::map<std::size_t, Attachment> attachments_;  ///< By first child. No object is the child of two.
    std::shared_ptr<interop::Ranges> writes_ = std::make_shared<interop::Ranges>();
    std::uint64_t walks_ = 0;
    bool is_stale_ = false;
};

}  // namespace heddle::scene
