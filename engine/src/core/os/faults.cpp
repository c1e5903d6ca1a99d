#include "core/os/faults.h"

#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>
#include <vector>

#include "core/os/division.h"

namespace heddle::os {
namespace {

// Signal handlers belong to the process, so these have to be global.
std::array<struct sigaction, NSIG> earlier_actions;
// These are in dynamic TLS, so that the library can be opened with dlopen. A thread's first use of that allocates,
// which a handler must not do. So it reads them only in a thread that has set this key.
pthread_key_t has_run_work;
thread_local sigjmp_buf* way_out = nullptr;
thread_local bool divides_like_gpu = false;
thread_local Fault last_fault;

[[noreturn]] void abandon_work(int signal, const siginfo_t& info, [[maybe_unused]] const void* context) {
    last_fault = {signal == SIGFPE || signal == SIGILL ? Fault::Kind::bad_instruction : Fault::Kind::bad_address,
                  reinterpret_cast<std::uintptr_t>(info.si_addr)};
#ifdef __x86_64__
    last_fault.instruction =
        static_cast<std::uintptr_t>(static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
#endif
    siglongjmp(*way_out, signal);
}

void on_fault(int signal, siginfo_t* info, void* context) {
    if (::pthread_getspecific(has_run_work) != nullptr) {
        if (signal == SIGFPE && info->si_code == FPE_INTDIV && divides_like_gpu && finish_division(context)) return;
        if (way_out != nullptr) abandon_work(signal, *info, context);
    }
    const struct sigaction& earlier = earlier_actions[static_cast<std::size_t>(signal)];
    if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
        ::sigaction(signal, &earlier, nullptr);
        ::raise(signal);
    } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
        earlier.sa_sigaction(signal, info, context);
    } else {
        earlier.sa_handler(signal);
        // Such a handler counts on the fault ending the program when it recurs.
        if ((static_cast<unsigned>(earlier.sa_flags) & SA_RESETHAND) != 0) ::signal(signal, SIG_DFL);
    }
}

void install_handler(int signal) {
    static std::once_flag made;
    std::call_once(made, [] { ::pthread_key_create(&has_run_work, nullptr); });
    struct sigaction action {};
    action.sa_sigaction = on_fault;
    // The handler may never return to unblock its signal, so it must not block it.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    ::sigaction(signal, &action, &earlier_actions[static_cast<std::size_t>(signal)]);
}

/// An alternate signal stack, so that the handler can run after a stack overflow.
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

void run_with_gpu_division(void (*work)(void*), void* state) {
    static std::once_flag installed;
    std::call_once(installed, install_handler, SIGFPE);
    divides_like_gpu = true;
    ::pthread_setspecific(has_run_work, &divides_like_gpu);
    work(state);
    divides_like_gpu = false;
}

Fault run_guarded(void (*work)(void*), void* state) {
    static std::once_flag installed;
    std::call_once(installed, [] {
        for (const int signal : {SIGSEGV, SIGBUS, SIGILL}) install_handler(signal);
    });
    thread_local const SpareStack spare_stack;

    sigjmp_buf here;
    const int signal = sigsetjmp(here, 0);
    if (signal == 0) {
        way_out = &here;
        run_with_gpu_division(work, state);
    }
    way_out = nullptr;
    divides_like_gpu = false;
    return signal == 0 ? Fault{} : last_fault;
}

}  // namespace heddle::os
