// Guards against scene files that include themselves, or too much.
#pragma once

#include "formats/loading.h"

namespace blitray {

// What a quick look at one file finds.
struct FileOutline {
    size_t nodes = 0;
    std::vector<std::filesystem::path> includes;
};

// Includes only multiply a scene where a file is read more than once. The first time that happens, all files are
// skimmed and their cost is added up, so that a scene past a limit is refused before it has been built up to there.
class IncludeStack {
public:
    using Skim = std::function<FileOutline(const std::filesystem::path&)>;

    explicit IncludeStack(Skim skim) : skim_(std::move(skim)) {}

    void enter(const std::filesystem::path& file, const Location& wanted_at);
    void leave() { open_.pop_back(); }

private:
    struct Total {
        double files = 0;
        Cost cost;
    };

    Total total_of(const std::filesystem::path& file, size_t depth);

    Skim skim_;
    std::filesystem::path first_;
    std::vector<std::filesystem::path> open_;
    std::set<std::filesystem::path> entered_;
    size_t times_entered_ = 0;
    std::map<std::filesystem::path, Total> totals_;
};

}  // namespace blitray
