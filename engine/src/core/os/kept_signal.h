#pragma once

#include <csignal>

#include "core/handle.h"

namespace heddle::os {

/// For a library that borrows a signal, and puts its handler back without the flags. This puts those back too.
class KeptSignal : core::NonCopyable {
public:
    explicit KeptSignal(int signal) : signal_(signal) { ::sigaction(signal_, nullptr, &kept_); }
    ~KeptSignal() {
        struct sigaction now {};
        if (::sigaction(signal_, nullptr, &now) == 0 && now.sa_handler == kept_.sa_handler)
            ::sigaction(signal_, &kept_, nullptr);
    }

private:
    int signal_;
    struct sigaction kept_ {};
};

}  // namespace heddle::os
