#include "formats/loading.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/files.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

// Of names that differ only in case, the least is taken.
std::map<std::string, fs::path> list_in_lower_case(const fs::path& folder) {
    std::map<std::string, fs::path> listing;
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
        const fs::path name = entry.path().filename();
        fs::path& listed = listing.try_emplace(lower_case(name.native()), name).first->second;
        listed = std::min(listed, name);
    }
    return listing;
}

}  // namespace

void Loading::note_asset(const fs::path& file) {
    if (whole_ != nullptr) whole_->note_asset(file);
    const std::lock_guard lock(mutex_);
    if (on_asset_) on_asset_(file);
}

std::optional<fs::path> Loading::find_in_any_case(fs::path found, const fs::path& rest) {
    if (whole_ != nullptr) return whole_->find_in_any_case(found, rest);
    const std::lock_guard lock(mutex_);
    for (const fs::path& part : rest) {
        std::error_code ignored;
        if (fs::exists(found / part, ignored)) {
            found /= part;
            continue;
        }
        const auto [listing, is_new] = listings_.try_emplace(found);
        if (is_new) listing->second = list_in_lower_case(found);
        const auto entry = listing->second.find(lower_case(part.native()));
        if (entry == listing->second.end()) return std::nullopt;
        found /= entry->second;
    }
    return is_file(found) ? std::optional(found) : std::nullopt;
}

std::optional<fs::path> Loading::note_asset(const fs::path& folder, const std::string& name) {
    note_asset(folder / name);
    if (is_file(folder / name)) return folder / name;
    std::string slashed = name;
    std::ranges::replace(slashed, '\\', '/');
    std::optional<fs::path> found = find_in_any_case(folder, slashed);
    if (!found) found = find_in_any_case(folder, fs::path(slashed).filename());
    if (found) note_asset(*found);
    return found;
}

std::optional<fs::path> Loading::find_asset(const fs::path& folder, const std::string& name,
                                            const Location& wanted_at) {
    std::optional<fs::path> found = note_asset(folder, name);
    if (found && *found != folder / name)
        warnings.add(wanted_at, fmt::format("using '{}' for '{}'", found->string(), name));
    return found;
}

fs::path Loading::require_asset(const fs::path& folder, const std::string& name, const Location& wanted_at) {
    if (const std::optional<fs::path> found = find_asset(folder, name, wanted_at)) return *found;
    throw Error(wanted_at, fmt::format("there is no file '{}'", (folder / name).string()));
}

Bytes Loading::read_bytes(const fs::path& file, const Location& wanted_at) {
    InputFile input(file, wanted_at);
    budget.spend(Cost::of_bytes(input.size()), {file.string()});
    return input.read_rest();
}

std::string Loading::read_text(const fs::path& file, const Location& wanted_at) {
    return decode_text(read_bytes(file, wanted_at));
}

}  // namespace blitray
