// Films, which ffmpeg makes of PNG frames.
#pragma once

#include <filesystem>

namespace blitray {

bool is_movie(const std::filesystem::path& file);

// Throws at the film unless there is an ffmpeg.
void require_ffmpeg(const std::filesystem::path& movie);

struct MovieFrames {
    std::filesystem::path folder;
    std::string name;  // with %06d in place of the number
    int first, count;
    double frames_per_second;
};

// As H.264. What is transparent becomes black. If this throws, a file that was there stays.
void encode_movie(const MovieFrames& frames, const std::filesystem::path& movie);

}  // namespace blitray
