#include "viewer/user_state.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <sstream>

#include <fmt/format.h>

#include "formats/output_file.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// Then four fields, each as its length on a line and its bytes.
constexpr std::string_view kRecoveryHeader = "blitray unsaved edits, version 1";

fs::path state_folder() {
    const char* state = getenv("XDG_STATE_HOME");
    const char* home = getenv("HOME");
    if (state != nullptr && *state != 0) return fs::path(state) / "blitray";
    return home != nullptr ? fs::path(home) / ".local/state/blitray" : fs::temp_directory_path() / "blitray";
}

std::string read_state(const fs::path& file) {
    try {
        return std::string(as_text(read_bytes(file)));
    } catch (const Error&) {
        return "";
    }
}

void write_state(const fs::path& file, std::string_view contents) {
    try {
        replace_file(file, contents);
    } catch (const std::exception&) {
        return;
    }
}

fs::path lock_of(fs::path file) { return file.replace_extension(".lock"); }

// Negative if another process holds it.
int take_lock(const fs::path& file) {
    const int descriptor = open(lock_of(file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0 || flock(descriptor, LOCK_EX | LOCK_NB) == 0) return descriptor;
    close(descriptor);
    return -1;
}

void remove_with_lock(const fs::path& file) {
    unlink(file.c_str());
    unlink(lock_of(file).c_str());
}

std::optional<UnsavedEdits> parse_edits(const std::string& contents) {
    std::istringstream in(contents);
    std::string header;
    if (!std::getline(in, header) || header != kRecoveryHeader) return std::nullopt;
    std::string fields[4];
    for (std::string& field : fields) {
        size_t length = 0;
        if (!(in >> length) || length > contents.size()) return std::nullopt;
        field.resize(length);
        in.ignore().read(field.data(), static_cast<std::streamsize>(length));
    }
    return in ? std::optional(UnsavedEdits{fields[0], fields[1], fields[2], fields[3]}) : std::nullopt;
}

}  // namespace

std::vector<fs::path> recent_files() {
    std::vector<fs::path> files;
    std::istringstream lines(read_state(state_folder() / "recent"));
    for (std::string line; std::getline(lines, line);) files.emplace_back(line);
    return files;
}

void add_recent_file(const fs::path& file) {
    constexpr size_t kMostRecent = 12;
    std::vector<fs::path> files = recent_files();
    std::erase(files, file.lexically_normal());
    files.insert(files.begin(), file.lexically_normal());
    std::string lines;
    for (size_t i = 0; i < std::min(files.size(), kMostRecent); ++i) lines += files[i].string() + "\n";
    write_state(state_folder() / "recent", lines);
}

RecoveryFile::RecoveryFile()
    : file_(state_folder() / "unsaved" /
            fmt::format("{}-{}.edits", std::chrono::system_clock::now().time_since_epoch().count(), getpid())) {}

// The edits stay unless they were cleared: the viewer may be ending on an error.
RecoveryFile::~RecoveryFile() {
    if (lock_ >= 0) close(lock_);
}

void RecoveryFile::write(const UnsavedEdits& edits) {
    std::error_code ignored;
    fs::create_directories(file_.parent_path(), ignored);
    if (lock_ < 0) lock_ = take_lock(file_);
    std::string contents(kRecoveryHeader);
    for (const std::string& field : {edits.source.string(), edits.folder.string(), edits.saved_bytes, edits.text})
        contents += fmt::format("\n{}\n{}", field.size(), field);
    write_state(file_, contents);
}

void RecoveryFile::clear() {
    remove_with_lock(file_);
    if (lock_ >= 0) close(lock_);
    lock_ = -1;
}

void AbandonedEdits::discard() const { remove_with_lock(file); }

std::vector<AbandonedEdits> abandoned_edits() {
    std::vector<AbandonedEdits> found;
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator(state_folder() / "unsaved", absent)) {
        const int lock = entry.path().extension() == ".edits" ? take_lock(entry.path()) : -1;
        if (lock < 0) continue;
        close(lock);
        if (auto edits = parse_edits(read_state(entry.path()))) found.push_back({entry.path(), std::move(*edits)});
    }
    std::ranges::sort(found, std::greater(), &AbandonedEdits::file);
    return found;
}

}  // namespace blitray
