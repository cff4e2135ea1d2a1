// The pictures that one command asks for: variants times frames times cameras.
#pragma once

#include <ostream>

#include "formats/asset_cache.h"
#include "formats/load.h"

namespace blitray {

struct SequenceOptions {
    std::optional<std::pair<int, int>> frames;  // the first and the last
    double frames_per_second = 0;               // zero: the scene's
    std::string animation;
    int turntable = 0;  // frames a turn
    bool all_cameras = false;
    bool all_frames = false;  // the scene's own, in place of `frames`
    bool all_variants = false;
    std::optional<std::vector<std::string>>
        spun{};  // the nodes that turn in place of the camera; empty for the product
};

constexpr size_t kMaxPictures = 1'000'000;

class Sequence {
public:
    Sequence(const std::filesystem::path& file, LoadOptions load_options, SequenceOptions options, Warnings& warnings);

    size_t size() const { return variants_.size() * frame_count() * cameras_.size(); }
    const SequenceOptions& options() const { return options_; }
    size_t frame_count() const {
        return options_.frames ? size_t{1} + (options_.frames->second - options_.frames->first) : 1;
    }
    std::optional<int> frame_of(size_t picture) const;

    const std::string& camera_of(size_t picture) const { return cameras_[picture % cameras_.size()]; }

    // As it was loaded last.
    const Scene& scene() const { return scene_; }

    // These last until the next call. The second is through the picture's camera, at another frame.
    const Scene& scene_of(size_t picture) { return scene_at(picture, frame_of(picture)); }
    const Scene& scene_at(size_t picture, std::optional<int> frame);

    // For when no other picture is wanted.
    void release();

    // Puts the frame in place of a run of #, and the camera and the variant in place of {camera} and {variant}. One
    // that is needed to tell pictures apart is added if it is missing.
    std::filesystem::path file_for(const std::filesystem::path& pattern, size_t picture, bool with_frame = true) const;

    // JSON: each picture's file, camera matrices and focal lengths. For all cameras.
    void describe_cameras(std::ostream& out, const std::filesystem::path& pattern);

private:
    size_t variant_of(size_t picture) const { return picture / cameras_.size() / frame_count(); }
    void find_variants();
    void turn_table(int frame);
    Scene load();
    void check_animation() const;

    std::filesystem::path file_;
    std::optional<std::string> text_;
    LoadOptions load_options_;
    SequenceOptions options_;
    Warnings& warnings_;
    AssetCache cache_;
    Scene scene_;
    std::optional<int> posed_frame_;
    std::optional<SceneCamera> own_camera_;  // if the loader had to make one
    std::vector<std::string> cameras_, camera_file_names_;
    std::vector<std::string> variants_{""}, variant_file_names_{""};
    size_t loaded_variant_ = SIZE_MAX;
};

}  // namespace blitray
