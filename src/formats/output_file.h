// Writing a file so that a failure leaves what was there.
#pragma once

#include <ostream>

#include "formats/files.h"

namespace blitray {

// The absolute path that a write would reach, with every link followed, also one whose target is not there yet.
std::filesystem::path destination_of(const std::filesystem::path& file);

// A device, a pipe or an open descriptor such as /dev/stdout. It is added to, and never replaced.
bool is_stream(const std::filesystem::path& file);

// Throws unless replace_file could write there now. It leaves nothing behind.
void check_writable(const std::filesystem::path& file);

// Makes the folder if it is missing, writes beside the file, and renames. The stream that `write` gets can seek, and
// throws Error. `gives_up` is asked while a pipe's reader keeps it waiting.
using WriteContents = std::function<void(std::ostream&)>;
void replace_file(const std::filesystem::path& file, const WriteContents& write, const GivesUp& gives_up = {});
void replace_file(const std::filesystem::path& file, std::string_view contents);

// What `write` would put into a file.
std::string contents_of(const WriteContents& write);

// Keeps other processes from taking the same lock until it is destroyed, or its process ends in any way. Where the
// file system has no locks, it is always granted.
class FileLock {
public:
    // `file` is made for the purpose, and removed afterwards.
    explicit FileLock(std::filesystem::path file);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

    bool is_held_by_another() const { return is_held_by_another_; }

private:
    std::filesystem::path file_;
    Descriptor descriptor_;
    bool is_held_by_another_ = false;
};

}  // namespace blitray
