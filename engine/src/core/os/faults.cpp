#include "core/os/faults.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <vector>

namespace heddle::os {
namespace {

constexpr std::array signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// Signal handlers belong to the process, so these have to be global.
std::array<struct sigaction, NSIG> earlier_actions;
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* way_out = nullptr;

void on_fault(int signal, siginfo_t* info, void* context) {
    if (way_out != nullptr) siglongjmp(*way_out, signal);
    const struct sigaction& earlier = earlier_actions[static_cast<std::size_t>(signal)];
    if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, info, context);
    ::sigaction(signal, &earlier, nullptr);
    ::raise(signal);
}

void install_handlers() {
    struct sigaction action {};
    action.sa_sigaction = on_fault;
    // The handler never returns to unblock its signal, so it must not block it.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : signals) ::sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
}

/// Gives the handler somewhere to run when the fault is that the stack has overflowed.
class SpareStack {
public:
    SpareStack() {
        stack_t stack{};
        if (::sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
        memory_.resize(std::size_t{128} * 1024);
        stack = {memory_.data(), 0, memory_.size()};
        ::sigaltstack(&stack, nullptr);
    }
    ~SpareStack() {
        const stack_t none{nullptr, SS_DISABLE, 0};
        if (!memory_.empty()) ::sigaltstack(&none, nullptr);
    }

private:
    std::vector<char> memory_;
};

}  // namespace

Fault run_guarded(void (*work)(void*), void* state) {
    static std::once_flag installed;
    std::call_once(installed, install_handlers);
    thread_local const SpareStack spare_stack;

    sigjmp_buf here;
    const int signal = sigsetjmp(here, 0);
    if (signal == 0) {
        way_out = &here;
        work(state);
    }
    way_out = nullptr;
    if (signal == 0) return Fault::none;
    return signal == SIGFPE ? Fault::integer_division : signal == SIGILL ? Fault::bad_instruction : Fault::bad_address;
}

}  // namespace heddle::os
