#include "formats/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>

#include <fmt/format.h>

#include "scene/field_text.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return lower_case(std::generic_category().message(errno)); }

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) close(number_);
    }
    int number() const { return number_; }

private:
    int number_;
};

std::string from_utf16(const Bytes& bytes, size_t first, bool big_endian) {
    const auto unit = [&](size_t i) {
        return static_cast<uint32_t>(big_endian ? bytes[i] << 8 | bytes[i + 1] : bytes[i + 1] << 8 | bytes[i]);
    };
    std::string text;
    for (size_t i = first; i + 1 < bytes.size(); i += 2) {
        uint32_t code = unit(i);
        if (code >> 10 == 0x36 && i + 3 < bytes.size())
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit(i += 2) & 0x3ff));
        append_utf8(text, code);
    }
    return text;
}

std::string to_utf16(std::string_view text, bool big_endian) {
    std::string bytes;
    const auto add_unit = [&](uint32_t unit) {
        bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    };
    for (size_t i = 0; i < text.size();) {
        const int length = std::countl_one(static_cast<uint8_t>(text[i]));
        uint32_t code = text[i++] & 0x7fu >> length;
        for (int more = 1; more < length && i < text.size(); ++more) code = code << 6 | (text[i++] & 0x3f);
        if (code > 0xffff) add_unit(0xd7c0 + (code >> 10));
        add_unit(code > 0xffff ? 0xdc00 | (code & 0x3ff) : code);
    }
    return bytes;
}

bool is_file(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

std::optional<fs::path> find_in_any_case(fs::path found, const fs::path& rest) {
    for (const fs::path& part : rest) {
        std::error_code error;
        fs::path next = found / part;
        if (!fs::exists(next, error)) {
            next.clear();
            for (const fs::directory_entry& entry : fs::directory_iterator(found.empty() ? "." : found, error)) {
                const fs::path candidate = found / entry.path().filename();
                const bool matches = lower_case(candidate.filename().string()) == lower_case(part.string());
                if (matches && (next.empty() || candidate < next)) next = candidate;
            }
            if (next.empty()) return std::nullopt;
        }
        found = next;
    }
    return is_file(found) ? std::optional(found) : std::nullopt;
}

// Where the bytes for one output go: a temporary file that takes its place, or the output itself if that is a
// device or a pipe, which must not be replaced.
class PendingFile {
public:
    explicit PendingFile(const fs::path& file) : shown_(file.string()), target_(file) {
        std::error_code error;
        const fs::file_status status = fs::status(file, error);
        if (fs::is_directory(status)) throw Error({shown_}, "cannot write: it is a folder");
        if (fs::exists(status) && access(file.c_str(), W_OK) != 0) fail();
        if (fs::exists(status) && !fs::is_regular_file(status)) return;
        if (fs::exists(status)) target_ = fs::canonical(file);
        const fs::path folder = target_.parent_path();
        if (!folder.empty() && !fs::exists(folder, error)) {
            throw Error({shown_}, fmt::format("cannot write: there is no folder '{}'", folder.string()));
        }
        static std::atomic<int> count = 0;
        temporary_ = folder / fmt::format(".blitray-{}-{}.tmp", getpid(), count++);
        // Without a name until it is whole, where the file system can do that, so that a kill leaves nothing behind.
        descriptor_.emplace(open(folder.empty() ? "." : folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
        is_nameless_ = descriptor_->number() >= 0 && access(by_descriptor().c_str(), F_OK) == 0;
        if (!is_nameless_) descriptor_.emplace(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (descriptor_->number() < 0) fail();
        if (fs::exists(status)) fchmod(descriptor_->number(), static_cast<mode_t>(status.permissions()));
    }
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile() {
        if (!temporary_.empty()) unlink(temporary_.c_str());
    }

    void commit(std::string_view contents) {
        if (temporary_.empty()) descriptor_.emplace(open(target_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
        while (!contents.empty()) {
            const ssize_t written = write(descriptor_->number(), contents.data(), contents.size());
            if (written < 0 && errno != EINTR) fail();
            contents.remove_prefix(std::max<ssize_t>(written, 0));
        }
        if (temporary_.empty()) return;
        if (fsync(descriptor_->number()) != 0) fail();
        if (is_nameless_ &&
            linkat(AT_FDCWD, by_descriptor().c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
            fail();
        if (rename(temporary_.c_str(), target_.c_str()) != 0) fail();
        temporary_.clear();
    }

private:
    [[noreturn]] void fail() const { throw Error({shown_}, "cannot write: " + last_error()); }

    std::string by_descriptor() const { return fmt::format("/proc/self/fd/{}", descriptor_->number()); }

    std::string shown_;
    fs::path target_;
    fs::path temporary_;
    std::optional<Descriptor> descriptor_;
    bool is_nameless_ = false;
};

}  // namespace

Bytes read_bytes(const fs::path& file, const Location& wanted_at) {
    const auto refuse = [&](const std::string& cause) {
        if (wanted_at.file.empty()) return Error({file.string()}, "cannot read: " + cause);
        return Error(wanted_at, fmt::format("cannot read '{}': {}", file.string(), cause));
    };
    const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status = {};
    if (descriptor.number() < 0 || fstat(descriptor.number(), &status) != 0) throw refuse(last_error());
    if (!S_ISREG(status.st_mode))
        throw refuse(S_ISDIR(status.st_mode) ? "it is a folder" : "it is not an ordinary file");
    Bytes bytes(status.st_size);
    for (size_t done = 0; done < bytes.size();) {
        const ssize_t count = read(descriptor.number(), bytes.data() + done, bytes.size() - done);
        if (count == 0) throw refuse("it changed while being read");
        if (count < 0 && errno != EINTR) throw refuse(last_error());
        done += std::max<ssize_t>(count, 0);
    }
    return bytes;
}

std::string decode_text(const Bytes& bytes) {
    const std::string_view text = as_text(bytes);
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) return from_utf16(bytes, 2, bytes[0] == 0xfe);
    if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) return from_utf16(bytes, 0, bytes[0] == 0);
    return std::string(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
}

std::string encode_text_like(std::string_view model, const std::string& text) {
    if (model.starts_with("\xff\xfe") || model.starts_with("\xfe\xff"))
        return std::string(model.substr(0, 2)) + to_utf16(text, model[0] == '\xfe');
    if (model.size() >= 2 && (model[0] == 0) != (model[1] == 0)) return to_utf16(text, model[0] == 0);
    return model.starts_with("\xef\xbb\xbf") ? "\xef\xbb\xbf" + text : text;
}

FileStamp stamp_of(const fs::path& file) {
    struct stat status = {};
    if (stat(file.c_str(), &status) != 0) return {};
    return {status.st_ino, status.st_size, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

FileStamps restamped(FileStamps stamps) {
    for (auto& [file, stamp] : stamps) stamp = stamp_of(file);
    return stamps;
}

std::string read_text(const fs::path& file, const Location& wanted_at) {
    return decode_text(read_bytes(file, wanted_at));
}

std::string extension_of(const fs::path& file) { return lower_case(file.extension().string()); }

Location locate(const std::string& file, std::string_view text, size_t offset) {
    const std::string_view before = text.substr(0, offset);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const auto characters = std::count_if(line.begin(), line.end(), [](char c) { return (c & 0xc0) != 0x80; });
    return {file, static_cast<int>(std::count(before.begin(), before.end(), '\n')) + 1,
            static_cast<int>(characters) + 1};
}

std::optional<fs::path> find_asset(const fs::path& folder, const std::string& name, const Location& wanted_at,
                                   Warnings& warnings) {
    warnings.note_asset(folder / name);
    if (is_file(folder / name)) return folder / name;
    std::string slashed = name;
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    std::optional<fs::path> found = find_in_any_case(folder, slashed);
    if (!found) found = find_in_any_case(folder, fs::path(slashed).filename());
    if (found) warnings.note_asset(*found);
    if (found) warnings.add(wanted_at, fmt::format("using '{}' for '{}'", found->string(), name));
    return found;
}

fs::path require_asset(const fs::path& folder, const std::string& name, const Location& wanted_at, Warnings& warnings) {
    if (const std::optional<fs::path> found = find_asset(folder, name, wanted_at, warnings)) return *found;
    throw Error(wanted_at, fmt::format("there is no file '{}'", (folder / name).string()));
}

void check_writable(const fs::path& file) { const PendingFile trial(file); }

void replace_file(const fs::path& file, std::string_view contents) { PendingFile(file).commit(contents); }

}  // namespace blitray
