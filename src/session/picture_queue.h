// Hands whole pictures to the members of a team as each becomes free, and brings their files to rank 0.
#pragma once

#include <chrono>
#include <functional>

#include "session/team.h"

namespace blitray {

struct PictureFiles {
    size_t picture = 0;
    uint64_t rays = 0;
    bool is_partial = false;
    bool is_checkpointed = false;
    std::vector<std::string> contents;  // for each output, or none; one that could not be made is empty
};

class PictureQueue {
public:
    // `take` gives the next picture, if there is one, and `deliver` takes a result. Only rank 0 calls them.
    PictureQueue(Team& team, std::function<std::optional<size_t>()> take,
                 std::function<void(const PictureFiles&)> deliver)
        : team_(team), take_(std::move(take)), deliver_(std::move(deliver)), working_(team.size() - 1) {}

    // Hands in what was done since the last call. On rank 0, the last call waits for the others.
    std::optional<size_t> next(const PictureFiles& done);

    // To be called often while rendering.
    void keep_in_touch();

private:
    void answer(const Team::Message& message);

    Team& team_;
    std::function<std::optional<size_t>()> take_;
    std::function<void(const PictureFiles&)> deliver_;
    int working_;
    std::chrono::steady_clock::time_point last_word_;
};

}  // namespace blitray
