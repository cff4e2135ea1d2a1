#include "cli/delivery.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "console/console.h"
#include "formats/movie.h"
#include "session/output_names.h"

namespace blitray {

size_t deliver(std::vector<Delivery> outputs, const GivesUp& gives_up) {
    std::stable_partition(outputs.begin(), outputs.end(), [](const Delivery& output) {
        std::error_code ignored;
        return !std::filesystem::is_fifo(output.file, ignored);
    });
    size_t written = 0;
    for (const Delivery& output : outputs) {
        try {
            replace_file(output.file, output.write, gives_up);
            print_line("wrote " + output.file.string());
            ++written;
        } catch (const std::exception&) {
            print_error(current_error_at({output.file.string()}));
        }
    }
    return written;
}

void rescue(const Delivery& output) {
    std::error_code error;
    std::string folder = std::filesystem::temp_directory_path(error) / "blitray-rescued-XXXXXX";
    if (error || mkdtemp(folder.data()) == nullptr) return;
    print_line("trying another place, so that the picture is not lost");
    if (deliver({{folder / output.file.filename(), output.write}}) == 0) std::filesystem::remove(folder, error);
}

void deliver_movies(const Sequence& sequence, const std::filesystem::path& pattern) {
    namespace fs = std::filesystem;
    const fs::path frames = frames_of_movie(pattern);
    for (size_t picture = 0; picture < sequence.size(); ++picture) {
        if (sequence.frame_of(picture) != sequence.frame_of(0)) continue;
        const fs::path movie = sequence.file_for(pattern, picture, false);
        const fs::path numbered = sequence.file_for(fs::path(frames).replace_filename("%06d.png"), picture, false);
        try {
            encode_movie({numbered.parent_path(), numbered.filename(), *sequence.frame_of(0),
                          static_cast<int>(sequence.frame_count()), sequence.options().frames_per_second},
                         movie);
        } catch (const Error& error) {
            throw Error(error.location(),
                        fmt::format("{}; the frames stay in {}", error.cause(), numbered.parent_path().string()));
        }
        print_line("wrote " + movie.string());
    }
    std::error_code kept;
    for (size_t picture = 0; picture < sequence.size(); ++picture) {
        fs::remove(sequence.file_for(frames, picture), kept);
        fs::remove(sequence.file_for(frames, picture).parent_path(), kept);
    }
}

}  // namespace blitray
