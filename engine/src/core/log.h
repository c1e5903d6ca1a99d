#pragma once

#include <heddle/options.h>

#include <set>
#include <string>

namespace heddle::core {

class Log {
public:
    explicit Log(LogCallback callback = {});

    void write(LogLevel level, std::string_view message) const { callback_(level, message); }
    /// Says nothing if it has said this before, or after a thousand different messages.
    void once(LogLevel level, const std::string& message);

private:
    LogCallback callback_;
    std::set<std::string> said_;
};

}  // namespace heddle::core
