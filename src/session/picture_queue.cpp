#include "session/picture_queue.h"

#include <sstream>

#include <fmt/format.h>

namespace blitray {
namespace {

std::string serialised(const PictureFiles& done) {
    std::string bytes = fmt::format("{} {} {:d} {:d} ", done.picture, done.rays, done.is_partial, done.is_checkpointed);
    for (const std::string& contents : done.contents)
        bytes.append(std::to_string(contents.size()) + " ").append(contents);
    return bytes;
}

PictureFiles parsed(const std::string& bytes) {
    std::istringstream in(bytes);
    PictureFiles done;
    in >> done.picture >> done.rays >> done.is_partial >> done.is_checkpointed;
    for (size_t length = 0; in >> length;)
        in.ignore().read(done.contents.emplace_back(length, '\0').data(), static_cast<std::streamsize>(length));
    return done;
}

}  // namespace

// An empty message only says that its sender is alive, and an empty answer that nothing is left.
void PictureQueue::answer(const Team::Message& message) {
    if (message.bytes.empty()) return;
    const std::optional<size_t> picture = take_();
    team_.send(message.from, picture ? std::to_string(*picture) : "");
    working_ -= picture ? 0 : 1;
    deliver_(parsed(message.bytes));
}

std::optional<size_t> PictureQueue::next(const PictureFiles& done) {
    if (team_.rank() != 0) {
        team_.send(0, serialised(done));
        const std::string reply = team_.receive(true)->bytes;
        return reply.empty() ? std::nullopt : std::optional(std::stoul(reply));
    }
    deliver_(done);
    const std::optional<size_t> picture = take_();
    keep_in_touch();
    while (!picture && working_ > 0) answer(*team_.receive(true));
    return picture;
}

void PictureQueue::keep_in_touch() {
    const auto now = std::chrono::steady_clock::now();
    if (team_.rank() == 0) {
        while (const std::optional<Team::Message> message = team_.receive(false)) answer(*message);
    } else if (now - last_word_ > std::chrono::seconds(1)) {
        team_.send(0, "");
        last_word_ = now;
    }
}

}  // namespace blitray
