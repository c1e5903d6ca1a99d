#pragma once

#include <map>
#include <memory>
#include <utility>

#include "core/handle.h"

namespace heddle::core {

/// Interning: gives everyone who asks for one key the same value, which lasts only as long as someone holds it. The
/// cache must outlive its values.
template <class Key, class T>
class SharedCache : NonCopyable {
public:
    /// Null if nobody holds a value for the key.
    [[nodiscard]] std::shared_ptr<T> find(const Key& key) const {
        const auto found = values_.find(key);
        return found != values_.end() ? found->second.lock() : nullptr;
    }

    /// Finds the value, or else constructs it from `arguments`.
    template <class... Arguments>
    std::shared_ptr<T> get(const Key& key, Arguments&&... arguments) {
        if (std::shared_ptr<T> found = find(key)) return found;
        auto made = std::make_unique<T>(std::forward<Arguments>(arguments)...);
        const auto entry = values_.try_emplace(key).first;
        std::shared_ptr<T> shared(made.release(), [this, entry](T* value) {
            const std::unique_ptr<T> owned(value);
            values_.erase(entry);
        });
        entry->second = shared;
        return shared;
    }

private:
    std::map<Key, std::weak_ptr<T>> values_;
};

}  // namespace heddle::core
