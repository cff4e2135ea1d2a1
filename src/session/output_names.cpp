#include "session/output_names.h"

#include <algorithm>

#include <fmt/format.h>

#include "scene/fields.h"
#include "session/checkpoint.h"
#include "session/picture_files.h"

namespace blitray {

namespace fs = std::filesystem;

OutputNames::OutputNames(OutputPatterns patterns, const Sequence& sequence, Warnings& warnings)
    : patterns_(std::move(patterns)), sequence_(sequence), claims_(sequence.scene()) {
    const auto claim = [&](const fs::path& file, std::string_view role, bool is_written) {
        claims_.add_output(file, role);
        if (is_written) check_writable(file);
    };
    for (size_t picture = 0; !patterns_.checkpoint.empty() && picture < sequence.size(); ++picture) {
        const fs::path file = sequence.file_for(patterns_.checkpoint, picture);
        require_checkpoint_or_nothing(file);
        claim(file, "the checkpoint", !is_skipped(picture));
    }
    if (!patterns_.stats.empty()) claim(patterns_.stats, "the statistics", true);
    if (patterns_.has_default_picture) choose_default_picture(warnings);
    for (size_t picture = 0; picture < sequence.size(); ++picture) {
        for (const fs::path& file : files_of(picture)) claim(file, "a picture", !is_skipped(picture));
    }
    for (size_t picture = 0; picture < sequence.size(); ++picture) {
        for (size_t i = 0; i < patterns_.movies.size() && sequence.frame_of(picture) == sequence.frame_of(0); ++i)
            claim(sequence.file_for(patterns_.movies[i], picture, false), "a film", true);
    }
    if (patterns_.cameras.empty()) return;
    choose_cameras(warnings);
    claim(patterns_.cameras, "the list of cameras", true);
}

// With `spares_others`, any file that blitray did not render is in the way too.
std::string OutputNames::conflict_over_pattern(const fs::path& pattern, bool spares_others) const {
    for (size_t picture = 0; picture < sequence_.size(); ++picture) {
        const fs::path file = sequence_.file_for(pattern, picture);
        if (std::string conflict = claims_.conflict_over(file); !conflict.empty()) return conflict;
        if (spares_others && stamp_of(file) != FileStamp{} && !is_blitray_picture(file)) return file.string();
    }
    return "";
}

void OutputNames::choose_default_picture(Warnings& warnings) {
    fs::path& pattern = patterns_.pictures[0];
    const std::string conflict = conflict_over_pattern(pattern, false);
    if (conflict.empty()) return;
    const fs::path other = pattern.stem().string() + "_render" + pattern.extension().string();
    for (int number = 1; number == 1 || !conflict_over_pattern(pattern, true).empty(); ++number)
        pattern = numbered(other, number);
    warnings.add({},
                 fmt::format("{}, so the picture is named '{}'", conflict, sequence_.file_for(pattern, 0).string()));
}

void OutputNames::choose_cameras(Warnings& warnings) {
    fs::path& file = patterns_.cameras = files_of(0)[0].replace_filename(patterns_.cameras);
    const std::string conflict = claims_.conflict_over(file);
    if (conflict.empty()) return;
    file = claims_.unused_name(file);
    warnings.add({}, fmt::format("{}, so the list of cameras is named '{}'", conflict, file.string()));
}

std::vector<fs::path> OutputNames::files_of(size_t picture) const {
    std::vector<fs::path> files;
    files.reserve(patterns_.pictures.size());
    for (const fs::path& pattern : patterns_.pictures) files.push_back(sequence_.file_for(pattern, picture));
    return files;
}

bool OutputNames::is_skipped(size_t picture) const {
    const auto is_there = [](const fs::path& file) { return stamp_of(file).size > 0; };
    return patterns_.skips_existing && std::ranges::all_of(files_of(picture), is_there);
}

fs::path OutputNames::partial_name(fs::path file) const {
    if (sequence_.size() == 1 && !patterns_.skips_existing) return file;
    file.replace_extension(".partial" + file.extension().string());
    return claims_.conflict_over(file).empty() ? file : claims_.unused_name(file);
}

std::vector<fs::path> outputs_of(const RenderSettings& settings, const fs::path& scene_file) {
    std::vector<fs::path> files;
    const fs::path folder = fs::weakly_canonical(fs::absolute(scene_file).parent_path());
    for (const std::string& name : lines_of(settings.output)) {
        const fs::path inside = fs::weakly_canonical(folder / name).lexically_relative(folder);
        if (inside.empty() || *inside.begin() == "..")
            throw Error({scene_file.string()},
                        fmt::format("its output '{}' lies outside its own folder; name such a file with -o", name));
        files.push_back(scene_file.parent_path() / name);
    }
    return files;
}

}  // namespace blitray
