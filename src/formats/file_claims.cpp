#include "formats/file_claims.h"

#include <sys/stat.h>

#include <fmt/format.h>

#include "formats/output_file.h"

namespace blitray {

namespace fs = std::filesystem;

FileClaims::FileClaims(const Scene& scene) {
    if (scene.sources == nullptr) return;
    for (const fs::path& file : *scene.sources) add_input(file, "a file that the scene reads");
}

std::optional<FileClaims::Identity> FileClaims::identify(const fs::path& file) {
    const fs::path destination = destination_of(file);
    fs::path existing = destination;
    struct stat status = {};
    while (stat(existing.c_str(), &status) != 0 && existing.has_relative_path()) existing = existing.parent_path();
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return std::nullopt;
    return Identity{status.st_dev, status.st_ino, destination.lexically_relative(existing)};
}

void FileClaims::add_input(const fs::path& file, std::string_view role) {
    try {
        if (const std::optional<Identity> identity = identify(file))
            claims_.try_emplace(*identity, Claim{file.string(), role, false});
    } catch (const Error&) {
        return;  // its links lead nowhere, so no output can reach it either
    }
}

std::string FileClaims::conflict_over(const fs::path& file) const {
    std::optional<Identity> identity = identify(file);
    // The folders that would be made for it may be shared, but not with a file.
    for (bool is_folder = false; identity && !identity->rest.empty(); is_folder = true) {
        const auto claim = claims_.find(*identity);
        if (claim != claims_.end() && !(is_folder && claim->second.is_folder))
            return fmt::format("'{}' is {}",
                               fs::path(claim->second.file).lexically_proximate(fs::current_path()).string(),
                               claim->second.role);
        identity->rest = identity->rest.parent_path();
    }
    return "";
}

void FileClaims::add_output(const fs::path& file, std::string_view role) {
    if (const std::string conflict = conflict_over(file); !conflict.empty())
        throw Error({file.string()}, fmt::format("{} cannot go here, because {}; choose another name", role, conflict));
    std::optional<Identity> identity = identify(file);
    for (bool is_folder = false; identity && !identity->rest.empty(); is_folder = true) {
        claims_.try_emplace(*identity, Claim{file.string(), role, is_folder});
        identity->rest = identity->rest.parent_path();
    }
}

fs::path FileClaims::unused_name(const fs::path& file) const {
    for (int number = 1;; ++number) {
        fs::path name = numbered(file, number);
        if (stamp_of(name) == FileStamp{} && conflict_over(name).empty()) return name;
    }
}

void check_output(const fs::path& file, const Scene& scene) {
    FileClaims(scene).add_output(file, "the output");
    check_writable(file);
}

void check_scene_output(const fs::path& file, const Scene& scene, const fs::path& own) {
    if (own.empty() || destination_of(file) != destination_of(own)) FileClaims(scene).add_output(file, "the scene");
    check_writable(file);
}

fs::path numbered(const fs::path& file, int number) {
    if (number == 1) return file;
    return file.parent_path() / fmt::format("{}_{}{}", file.stem().string(), number, file.extension().string());
}

}  // namespace blitray
