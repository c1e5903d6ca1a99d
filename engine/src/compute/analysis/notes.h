// How a study says what it left out.
#pragma once

#include <heddle/error.h>

#include <algorithm>
#include <functional>
#include <new>
#include <string>
#include <vector>

#include "compute/device.h"

namespace heddle::compute {

inline void note(std::vector<std::string>& left_out, const std::string& text) {
    if (std::ranges::count(left_out, text) == 0) left_out.push_back(text);
}

inline std::string cause_and_remedy(const Error& error) {
    return error.cause() + (error.remedy().empty() ? "" : ". " + error.remedy());
}

/// Runs `study`, and notes why if it cannot be done. Only a fault of the device throws.
inline void attempt(Device& device, const std::string& what, std::vector<std::string>& left_out,
                    const std::function<void()>& study) try {
    study();
} catch (const Error& error) {
    if (device.has_faulted()) throw;
    note(left_out, what + ": " + cause_and_remedy(error));
} catch (const std::bad_alloc&) {
    note(left_out, what + ": this machine has too little memory for the copies");
}

}  // namespace heddle::compute
