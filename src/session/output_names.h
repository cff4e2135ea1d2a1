// The names of all files that a render writes, checked against its inputs and each other before any work.
#pragma once

#include "formats/file_claims.h"
#include "session/sequence.h"

namespace blitray {

// As the user gave them. Sequence::file_for makes the names of pictures and checkpoints.
struct OutputPatterns {
    std::vector<std::filesystem::path> pictures;
    bool has_default_picture = false;
    std::filesystem::path checkpoint, stats;  // may be empty
    std::filesystem::path cameras;            // its name alone, if a list of cameras is wanted
    bool skips_existing = false;
    std::vector<std::filesystem::path> movies{};
};

// The files that a scene's `render.output` names. Throws for one that is not beneath its folder, since a scene may come
// from anywhere.
std::vector<std::filesystem::path> outputs_of(const RenderSettings& settings, const std::filesystem::path& scene_file);

class OutputNames {
public:
    // Throws for an output that would replace an input or another output, or cannot be written. A name that the user
    // did not choose gives way, with a warning.
    OutputNames(OutputPatterns patterns, const Sequence& sequence, Warnings& warnings);

    const std::filesystem::path& first_pattern() const { return patterns_.pictures[0]; }
    const std::filesystem::path& cameras() const { return patterns_.cameras; }
    std::vector<std::filesystem::path> files_of(size_t picture) const;
    bool is_skipped(size_t picture) const;

    // For a picture that was interrupted, and must not pass for a finished one.
    std::filesystem::path partial_name(std::filesystem::path file) const;

private:
    std::string conflict_over_pattern(const std::filesystem::path& pattern, bool spares_others) const;
    void choose_default_picture(Warnings& warnings);
    void choose_cameras(Warnings& warnings);

    OutputPatterns patterns_;
    const Sequence& sequence_;
    FileClaims claims_;
};

}  // namespace blitray
