// A precompiled header of the prelude, which is otherwise more than half of a quick build's time.
#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "core/handle.h"
#include "core/os/files.h"

namespace heddle::compute {

/// It is kept in the cache folder, where programs may share it, and is made in the background.
class PrecompiledPrelude : core::NonCopyable {
public:
    struct Recipe {
        std::vector<std::string> command;  ///< The compiler and its flags.
        std::string text;                  ///< What the unit starts with.
        os::Path file;                     ///< Its name changes with all of the rest.
    };

    ~PrecompiledPrelude() { cancelled_ = true; }

    /// `unit` is the text of a translation unit, and `identity` the compiler's.
    static Recipe recipe_for(std::vector<std::string> command, std::string_view unit, const std::string& identity,
                             const os::Path& folder);
    /// The flags that use it. None if it has not been made.
    static std::vector<std::string> flags(const Recipe& recipe, bool is_gcc);
    /// Whether a build that failed with `log` did so because of it, in which case it has been deleted.
    static bool was_at_fault(const Recipe& recipe, std::string_view log);

    /// Starts to make it, unless another is being made.
    void make_later(Recipe recipe);

private:
    std::atomic<bool> cancelled_ = false;
    std::future<void> making_;
};

}  // namespace heddle::compute
