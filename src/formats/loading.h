// What the readers of one scene share: where warnings go, the budget, and the search for the files that it names.
#pragma once

#include <map>
#include <optional>

#include "scene/budget.h"
#include "scene/image.h"

namespace blitray {

// Hears of each file that a scene names, read or not, there or not. It is called from one thread at a time.
using AssetReceiver = std::function<void(const std::filesystem::path&)>;

// Safe to share between threads.
class Loading {
public:
    Warnings& warnings;
    Budget budget;

    explicit Loading(Warnings& sink, AssetReceiver on_asset = {}) : warnings(sink), on_asset_(std::move(on_asset)) {}

    // A part of `whole` that has its own warnings, and can tell its own cost and assets.
    Loading(Loading& whole, Warnings& sink, AssetReceiver on_asset = {})
        : warnings(sink), budget(&whole.budget), whole_(&whole), on_asset_(std::move(on_asset)) {}

    void note_asset(const std::filesystem::path& file);

    // Looks for a file that a scene in `folder` names: as given, then with \ as /, then in any letter case, then by
    // its bare name. Warns which it took if that is not the first.
    std::optional<std::filesystem::path> find_asset(const std::filesystem::path& folder, const std::string& name,
                                                    const Location& wanted_at);

    // As find_asset, but throws if there is none.
    std::filesystem::path require_asset(const std::filesystem::path& folder, const std::string& name,
                                        const Location& wanted_at);

    // As find_asset, but silent. For a file that is named and perhaps never read, so that no output replaces it.
    std::optional<std::filesystem::path> note_asset(const std::filesystem::path& folder, const std::string& name);

    // As read_bytes and read_text, at the budget's cost.
    Bytes read_bytes(const std::filesystem::path& file, const Location& wanted_at = {});
    std::string read_text(const std::filesystem::path& file, const Location& wanted_at = {});

private:
    std::optional<std::filesystem::path> find_in_any_case(std::filesystem::path found,
                                                          const std::filesystem::path& rest);

    Loading* whole_ = nullptr;
    AssetReceiver on_asset_;
    // The entries of each folder that has been searched, by their names in lower case.
    std::map<std::filesystem::path, std::map<std::string, std::filesystem::path>> listings_;
    std::mutex mutex_;
};

}  // namespace blitray
