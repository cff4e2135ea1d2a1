#include "console/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <fmt/format.h>

namespace blitray {
namespace {

constexpr std::string_view kClearLine = "\r\x1b[K";

// Nothing can be done about a closed standard error, and the picture should still be written.
void write_out(std::string_view text) { static_cast<void>(fwrite(text.data(), 1, text.size(), stderr)); }

std::string format_duration(double seconds) {
    const auto whole = static_cast<int64_t>(std::ceil(seconds));
    if (whole < 60) return fmt::format("{} s", whole);
    return whole < 3600 ? fmt::format("{} min {:02} s", whole / 60, whole % 60)
                        : fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

int terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string printable(std::string_view text) {
    std::string shown;
    for (size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<uint8_t>(text[i]);
        // U+0080 to U+009F are controls too.
        const bool wide_control = byte == 0xc2 && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
        if (byte < 0x20 || byte == 0x7f || wide_control) {
            shown += fmt::format("\\x{:02x}", wide_control ? static_cast<uint8_t>(text[++i]) : byte);
        } else {
            shown += text[i];
        }
    }
    return shown;
}

void print_line(std::string_view text) { write_out(printable(text) + "\n"); }

void print_warning(const Warning& warning) {
    print_line(location_prefix(warning.location) + "warning: " + warning.message);
}

void print_error(const Location& location, std::string_view cause) {
    print_line(fmt::format("{}error: {}", location.file.empty() ? "blitray: " : location_prefix(location), cause));
}

ProgressDisplay::ProgressDisplay(const SamplingPlan& plan)
    : of_total_(plan.end == kMaxSamples ? "" : fmt::format("/{}", plan.end - plan.first)),
      is_adaptive_(plan.noise > 0 && plan.seconds == 0),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressDisplay::~ProgressDisplay() {
    if (on_terminal_) write_out(kClearLine);
}

void ProgressDisplay::show(const SamplingProgress& progress) {
    // There is no telling how long the last pixels will take.
    const double done = is_adaptive_ ? std::max(1 - progress.share_active, progress.share_done) : progress.share_done;
    const std::string left = is_adaptive_ || done == 0
                                 ? fmt::format("{:.1f}% of the pixels", 100 * progress.share_active)
                                 : format_duration(progress.seconds * (1 - done) / done);
    const std::string status =
        fmt::format("{:3}%  {}{} samples  {} left", static_cast<int>(100 * done), progress.samples, of_total_, left);
    if (on_terminal_) {
        const int width = std::clamp(terminal_columns() - 62, 0, 40);
        const auto filled = static_cast<size_t>(done * width);
        write_out(fmt::format("{}[{:<{}}] {}", kClearLine, std::string(filled, '#'), width, status));
    } else if (progress.seconds >= next_line_seconds_ && done < 1) {
        print_line(status);
        next_line_seconds_ = progress.seconds + std::clamp(progress.seconds / 2, 2.0, 60.0);
    }
}

}  // namespace blitray
