// What the program says on standard error.
#pragma once

#include <string>

#include "session/scheduler.h"

namespace blitray {

// Control characters, which a name from a file could use to drive the terminal, are shown as escapes.
std::string printable(std::string_view text);

void print_line(std::string_view text);
void print_warning(const Warning& warning);
void print_error(const Location& location, std::string_view cause);
inline void print_error(const Error& error) { print_error(error.location(), error.cause()); }

// A bar that redraws itself on a terminal; elsewhere a plain line now and then.
class ProgressDisplay {
public:
    explicit ProgressDisplay(const SamplingPlan& plan);
    ProgressDisplay(const ProgressDisplay&) = delete;
    ProgressDisplay& operator=(const ProgressDisplay&) = delete;
    ~ProgressDisplay();

    void show(const SamplingProgress& progress);

private:
    std::string of_total_;  // empty if only time or noise limits the samples
    bool is_adaptive_;
    bool on_terminal_;
    double next_line_seconds_ = 2;
};

}  // namespace blitray
