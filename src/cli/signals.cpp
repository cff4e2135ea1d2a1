#include "cli/signals.h"

#include <atomic>
#include <csignal>

namespace blitray {
namespace {

std::atomic<int> last_signal = 0;

}  // namespace

void catch_signals() {
    // Schedulers may send theirs more than once, and a terminal that closes sends SIGHUP.
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXCPU}) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        if (number == SIGHUP && action.sa_handler == SIG_IGN) continue;  // under nohup
        action.sa_handler = [](int received) { last_signal = received; };
        action.sa_flags = static_cast<int>(SA_RESTART | (number == SIGINT ? SA_RESETHAND : 0));
        sigaction(number, &action, nullptr);
    }
}

int received_signal() { return last_signal; }

}  // namespace blitray
