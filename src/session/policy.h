// What a session is in a hurry for.
#pragma once

namespace blitray {

enum class Policy {
    // The finished picture. Every call waits for its work, and passes are long.
    final,
    // The answer to the next edit. New geometry is built in the background, and passes are short and may be dropped.
    interactive
};

}  // namespace blitray
