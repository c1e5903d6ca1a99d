#pragma once

#include <heddle/error.h>

#include "scene/objects.h"

namespace heddle::scene {

/// An invisible object that is attached to another, so that the device knows where a light or an emitter is without
/// the host reading anything back. It must not outlive its Objects.
class Anchor : core::NonCopyable {
public:
    Anchor(Objects& objects, const Instances& carrier, std::string_view node, const std::string& attempt)
        : objects_(objects) {
        const ObjectRange parent = objects.find(carrier, attempt);
        if (parent.count != 1)
            throw Error(Blame::input, attempt, "it needs exactly one carrier", "Choose one with `part(index, 1)`.");
        range_ = {&objects.add_anchor(), 0, 1};
        try {
            objects.attachments.attach(range_, parent, node, identity_transform(), attempt);
        } catch (...) {
            objects.remove_anchor(range_);
            throw;
        }
    }
    ~Anchor() { objects_.remove_anchor(range_); }

    [[nodiscard]] const interop::Pool<Transform>& pool() const { return objects_.transforms; }
    [[nodiscard]] std::size_t index() const { return range_.begin(); }

private:
    Objects& objects_;
    ObjectRange range_{};
};

}  // namespace heddle::scene
