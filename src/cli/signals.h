// Turning the signals that would end a render into a request to stop.
#pragma once

namespace blitray {

// A second Ctrl-C still ends the program at once.
void catch_signals();

// Zero until one has come. From any thread.
int received_signal();

}  // namespace blitray
