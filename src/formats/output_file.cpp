#include "formats/output_file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <deque>
#include <sstream>

#include <fmt/format.h>

namespace blitray {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_to_write(const fs::path& file, const std::string& cause = last_system_error()) {
    throw Error({file.string()}, "cannot write: " + cause);
}

bool is_open_descriptor(const fs::path& file) {
    return file.native().starts_with("/proc/") && file.parent_path().filename() == "fd";
}

// A file that has no name until it is whole, where the file system can do that, so that a kill leaves nothing behind.
class PendingFile : public std::streambuf {
public:
    // `shown` is what errors name.
    PendingFile(fs::path shown, const fs::path& folder) : shown_(std::move(shown)) {
        static std::atomic<int> count = 0;
        temporary_ = folder / fmt::format(".blitray-{}-{}.tmp", getpid(), count++);
        descriptor_ = Descriptor(open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
        if (descriptor_.is_open() && access(by_descriptor().c_str(), F_OK) == 0) return;
        descriptor_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (!descriptor_.is_open()) refuse_to_write(shown_);
        has_name_ = true;
    }
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile() override {
        if (has_name_) unlink(temporary_.c_str());
    }

    void take_place_of(const fs::path& target) {
        if (!failure_.empty()) refuse_to_write(shown_, failure_);
        struct stat old = {};
        if (stat(target.c_str(), &old) == 0) fchmod(descriptor_.number(), old.st_mode & ALLPERMS);
        if (fsync(descriptor_.number()) != 0) refuse_to_write(shown_);
        if (!has_name_ &&
            linkat(AT_FDCWD, by_descriptor().c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
            refuse_to_write(shown_);
        has_name_ = true;
        if (rename(temporary_.c_str(), target.c_str()) != 0) refuse_to_write(shown_);
        has_name_ = false;
    }

    // A library may swallow the exception, or throw one of its own in its place.
    const std::string& failure() const { return failure_; }

private:
    std::streamsize xsputn(const char* bytes, std::streamsize count) override {
        for (std::streamsize done = 0; done < count;) {
            const ssize_t written = write(descriptor_.number(), bytes + done, count - done);
            if (written < 0 && errno != EINTR) refuse_to_write(shown_, failure_ = last_system_error());
            done += std::max<ssize_t>(written, 0);
        }
        return count;
    }
    int_type overflow(int_type c) override {
        const char byte = traits_type::to_char_type(c);
        xsputn(&byte, 1);
        return c;
    }
    pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
        return lseek(descriptor_.number(), offset,
                     from == std::ios::beg ? SEEK_SET : (from == std::ios::cur ? SEEK_CUR : SEEK_END));
    }
    pos_type seekpos(pos_type position, std::ios::openmode mode) override {
        return seekoff(position, std::ios::beg, mode);
    }

    std::string by_descriptor() const { return fmt::format("/proc/self/fd/{}", descriptor_.number()); }

    fs::path shown_;
    fs::path temporary_;
    Descriptor descriptor_;
    bool has_name_ = false;
    std::string failure_;
};

// Never blocks, so that it can give up on a pipe that nobody reads.
void write_to_stream(const fs::path& file, std::string_view contents, const GivesUp& gives_up) {
    Descriptor stream;
    const auto wait = [&] {
        constexpr int kMilliseconds = 20;
        if (gives_up && gives_up()) refuse_to_write(file, "nothing reads from it");
        pollfd ready{stream.number(), POLLOUT, 0};
        poll(&ready, 1, kMilliseconds);
    };
    while (!(stream = Descriptor(open(file.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_CLOEXEC))).is_open()) {
        const std::string cause = last_system_error();
        if (errno != ENXIO || !fs::is_fifo(file)) refuse_to_write(file, cause);
        wait();
    }
    while (!contents.empty()) {
        const ssize_t written = write(stream.number(), contents.data(), contents.size());
        if (written < 0 && errno != EINTR && errno != EAGAIN) refuse_to_write(file);
        if (written < 0) wait();
        contents.remove_prefix(std::max<ssize_t>(written, 0));
    }
}

// All but whether its folder takes a new file.
void check_destination(const fs::path& file, const fs::path& destination) {
    const auto is_too_long = [](const fs::path& part) { return part.native().size() > NAME_MAX; };
    if (std::any_of(destination.begin(), destination.end(), is_too_long))
        refuse_to_write(file, fmt::format("a name may have at most {} bytes", NAME_MAX));
    std::error_code ignored;
    if (fs::is_directory(destination, ignored)) refuse_to_write(file, "it is a folder");
    if (access(destination.c_str(), W_OK) != 0 && errno != ENOENT) refuse_to_write(file);
}

}  // namespace

fs::path destination_of(const fs::path& file) {
    constexpr int kMostLinks = 40;  // as Linux has it
    const fs::path whole = fs::absolute(file);
    std::deque<fs::path> left(whole.begin(), whole.end());
    fs::path reached;
    for (int links = 0; !left.empty();) {
        const fs::path part = std::move(left.front());
        left.pop_front();
        if (part.empty() || part == ".") continue;
        const fs::path next = part == ".." ? reached.parent_path() : reached / part;
        std::error_code not_a_link;
        const fs::path target = fs::read_symlink(next, not_a_link);
        if (not_a_link || (left.empty() && is_open_descriptor(next))) {
            reached = next;
        } else if (++links > kMostLinks) {
            refuse_to_write(file, "its links go round in a circle");
        } else {
            left.insert(left.begin(), target.begin(), target.end());
        }
    }
    return reached;
}

bool is_stream(const fs::path& file) {
    std::error_code ignored;
    const fs::path destination = destination_of(file);
    return is_open_descriptor(destination) || fs::is_other(destination, ignored);
}

void check_writable(const fs::path& file) {
    const fs::path destination = destination_of(file);
    check_destination(file, destination);
    if (is_stream(destination)) return;
    fs::path folder = destination.parent_path();
    for (std::error_code ignored; !fs::exists(folder, ignored) && folder.has_relative_path();)
        folder = folder.parent_path();
    const PendingFile trial(file, folder);
}

void replace_file(const fs::path& file, const WriteContents& write, const GivesUp& gives_up) {
    const fs::path destination = destination_of(file);
    check_destination(file, destination);
    if (is_stream(destination)) return write_to_stream(file, contents_of(write), gives_up);
    std::error_code error;
    fs::create_directories(destination.parent_path(), error);
    if (error) refuse_to_write(file, lower_case(error.message()));
    PendingFile pending(file, destination.parent_path());
    std::ostream stream(&pending);
    stream.exceptions(std::ios::badbit | std::ios::failbit);
    try {
        write(stream);
    } catch (const std::exception&) {
        if (pending.failure().empty()) throw;
    }
    pending.take_place_of(destination);
}

void replace_file(const fs::path& file, std::string_view contents) {
    replace_file(file, [&](std::ostream& out) { out << contents; });
}

std::string contents_of(const WriteContents& write) {
    std::ostringstream stream;
    stream.exceptions(std::ios::badbit | std::ios::failbit);
    write(stream);
    return std::move(stream).str();
}

FileLock::FileLock(fs::path file) : file_(std::move(file)) {
    std::error_code ignored;
    fs::create_directories(file_.parent_path(), ignored);
    // The last holder may remove the file between the opening and the locking.
    for (struct stat status = {}; status.st_nlink == 0;) {
        descriptor_ = Descriptor(open(file_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
        if (!descriptor_.is_open()) return;
        is_held_by_another_ = flock(descriptor_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (is_held_by_another_ || fstat(descriptor_.number(), &status) != 0) return;
    }
}

FileLock::~FileLock() {
    if (descriptor_.is_open() && !is_held_by_another_) unlink(file_.c_str());
}

}  // namespace blitray
