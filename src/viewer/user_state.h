// What the viewer remembers between runs, under $XDG_STATE_HOME/blitray. Failing to write there is never an error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace blitray {

// The newest first.
std::vector<std::filesystem::path> recent_files();
void add_recent_file(const std::filesystem::path& file);

struct UnsavedEdits {
    std::filesystem::path source;  // empty for a scene without a name
    std::filesystem::path folder;  // that the text's paths start from
    std::string saved_bytes;       // what the source held before
    std::string text;
};

// A copy of unsaved edits, which outlives a crash. It is locked for as long as its viewer runs.
class RecoveryFile {
public:
    RecoveryFile();
    RecoveryFile(const RecoveryFile&) = delete;
    RecoveryFile& operator=(const RecoveryFile&) = delete;
    ~RecoveryFile();

    void write(const UnsavedEdits& edits);
    void clear();

private:
    std::filesystem::path file_;
    int lock_ = -1;
};

struct AbandonedEdits {
    std::filesystem::path file;
    UnsavedEdits edits;

    void discard() const;
};

// Those of viewers that no longer run, the newest first.
std::vector<AbandonedEdits> abandoned_edits();

}  // namespace blitray
