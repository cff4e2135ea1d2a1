#include "formats/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include <fmt/format.h>

#include "formats/budget.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

std::string last_system_error() { return lower_case(std::generic_category().message(errno)); }

InputFile::InputFile(const fs::path& file, Location wanted_at)
    : file_(file),
      wanted_at_(std::move(wanted_at)),
      descriptor_(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status = {};
    if (!descriptor_.is_open() || fstat(descriptor_.number(), &status) != 0) refuse(last_system_error());
    if (!S_ISREG(status.st_mode)) refuse(S_ISDIR(status.st_mode) ? "it is a folder" : "it is not an ordinary file");
    size_ = status.st_size;
}

void InputFile::refuse(const std::string& cause) const {
    if (wanted_at_.file.empty()) throw Error({file_.string()}, "cannot read: " + cause);
    throw Error(wanted_at_, fmt::format("cannot read '{}': {}", file_.string(), cause));
}

void InputFile::read(std::span<std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = pread(descriptor_.number(), bytes.data(), bytes.size(), static_cast<off_t>(position_));
        if (count == 0) refuse("it changed while being read");
        if (count < 0 && errno != EINTR) refuse(last_system_error());
        bytes = bytes.subspan(std::max<ssize_t>(count, 0));
        position_ += std::max<ssize_t>(count, 0);
    }
}

Bytes InputFile::read_up_to(size_t count) {
    Bytes bytes(std::min(count, size_ - position_));
    read(std::as_writable_bytes(std::span(bytes)));
    return bytes;
}

Bytes read_bytes(const fs::path& file, const Location& wanted_at) {
    InputFile input(file, wanted_at);
    Budget().spend(Cost::of_bytes(input.size()), {file.string()});
    return input.read_rest();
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

}  // namespace blitray
