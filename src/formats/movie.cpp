#include "formats/movie.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <fstream>
#include <regex>
#include "formats/child_process.h"
#include "formats/files.h"
#include "formats/output_file.h"
#include "scene/text.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

void run_ffmpeg(std::vector<std::string> arguments, const fs::path& movie) {
    arguments.insert(arguments.begin(), {"ffmpeg", "-nostdin", "-loglevel", "error"});
    const Descriptor output(memfd_create("ffmpeg", MFD_CLOEXEC));
    try {
        if (run_child(std::move(arguments), output.number(), kFar) == 0) return;
    } catch (const std::system_error&) {
        throw Error({movie.string()}, "a film needs ffmpeg: install it, or write the frames as PNG");
    }
    throw Error({movie.string()},
                "ffmpeg failed: " + shortened(read_text(fmt::format("/proc/self/fd/{}", output.number())), 300));
}

}  // namespace

bool is_movie(const fs::path& file) { return extension_of(file) == ".mp4"; }

void require_ffmpeg(const fs::path& movie) { run_ffmpeg({"-version"}, movie); }

void encode_movie(const MovieFrames& frames, const fs::path& movie) {
    // With this in front, no name is taken for a flag or a protocol.
    const std::string folder = "file:" + fs::absolute(frames.folder).string();
    run_ffmpeg(
        {"-y",
         "-f",
         "image2",
         "-framerate",
         fmt::format("{}", frames.frames_per_second),
         "-start_number",
         std::to_string(frames.first),
         "-i",
         std::regex_replace(folder, std::regex("%"), "%%") + "/" + frames.name,
         "-frames:v",
         std::to_string(frames.count),
         "-vf",
         "format=gbrap,premultiply=inplace=1,pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
         "-colorspace",
         "bt709",
         "-color_primaries",
         "bt709",
         "-color_trc",
         "iec61966-2-1",
         "-c:v",
         "libx264",
         "-crf",
         "16",
         "-movflags",
         "+faststart",
         "-f",
         "mp4",
         folder + "/film.part"},
        movie);
    replace_file(
        movie, [&](std::ostream& out) { out << std::ifstream(frames.folder / "film.part", std::ios::binary).rdbuf(); });
    fs::remove(frames.folder / "film.part");
}

}  // namespace blitray
