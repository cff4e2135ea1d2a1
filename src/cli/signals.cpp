#include "cli/signals.h"

#include <atomic>
#include <csignal>
#include <ctime>

namespace blitray {
namespace {

std::atomic<int> last_signal = 0;
std::atomic<int64_t> first_interrupt_milliseconds = 0;

// `timeout` and other wrappers pass one Ctrl-C on twice, which is not the user insisting.
bool is_second_interrupt() {
    constexpr int64_t kQuickestHand = 200;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
    int64_t first = 0;
    return !first_interrupt_milliseconds.compare_exchange_strong(first, milliseconds) &&
           milliseconds - first > kQuickestHand;
}

void on_signal(int number) {
    last_signal = number;
    if (number != SIGINT || !is_second_interrupt()) return;
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
}

}  // namespace

void catch_signals() {
    // Schedulers may send theirs more than once, and a terminal that closes sends SIGHUP.
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXCPU}) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
        action.sa_handler = on_signal;
        action.sa_flags = SA_RESTART;
        sigaction(number, &action, nullptr);
    }
}

int received_signal() { return last_signal; }

}  // namespace blitray
