// Keeps every output of a command off its inputs, and off its other outputs.
#pragma once

#include <map>

#include "scene/scene.h"

namespace blitray {

// Files are told apart by where their paths lead, so links and other spellings make no difference.
class FileClaims {
public:
    FileClaims() = default;

    // With each file that the scene was loaded from, or names.
    explicit FileClaims(const Scene& scene);

    // `role` completes "'file' is ...".
    void add_input(const std::filesystem::path& file, std::string_view role);

    // Throws if the file is taken. Any number of outputs may go to one device or pipe.
    void add_output(const std::filesystem::path& file, std::string_view role);

    // "'crate.png' is a file that the scene reads"; empty if the file is free.
    std::string conflict_over(const std::filesystem::path& file) const;

    // For a name that the user did not choose: the first of NAME, NAME_2, NAME_3 and so on that is neither taken nor
    // there.
    std::filesystem::path unused_name(const std::filesystem::path& file) const;

private:
    // The nearest file or folder that is there, and the path on from it.
    struct Identity {
        uint64_t device;
        uint64_t inode;
        std::filesystem::path rest;

        bool operator<(const Identity& other) const {
            return std::tie(device, inode, rest.native()) < std::tie(other.device, other.inode, other.rest.native());
        }
    };
    struct Claim {
        std::string file;
        std::string_view role;
        bool is_folder;
    };

    // Nothing for a device or a pipe.
    static std::optional<Identity> identify(const std::filesystem::path& file);

    std::map<Identity, Claim> claims_;
};

// Throws unless a lone output spares the scene's files and can be written.
void check_output(const std::filesystem::path& file, const Scene& scene);

// The same for a scene that is saved, which may replace its `own` file.
void check_scene_output(const std::filesystem::path& file, const Scene& scene, const std::filesystem::path& own);

// NAME.png as NAME_2.png for 2, and as it is for 1.
std::filesystem::path numbered(const std::filesystem::path& file, int number);

}  // namespace blitray
