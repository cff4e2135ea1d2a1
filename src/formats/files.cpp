#include "formats/files.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>

#include "scene/budget.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// What is no character, such as half of a surrogate pair, is left out.
std::string converted(std::string_view text, const char* from, const char* to) {
    iconv_t converter = iconv_open(fmt::format("{}//IGNORE", to).c_str(), from);
    if (reinterpret_cast<intptr_t>(converter) == -1)
        throw Error(fmt::format("cannot convert {} to {}: {}", from, to, last_system_error()));
    std::string result(2 * text.size(), 0);
    char* in = const_cast<char*>(text.data());
    char* out = result.data();
    size_t in_left = text.size();
    size_t out_left = result.size();
    // It may return early once it has left something out.
    for (size_t before = 0; in_left != before && in_left > 0;) {
        before = in_left;
        iconv(converter, &in, &in_left, &out, &out_left);
    }
    iconv_close(converter);
    result.resize(result.size() - out_left);
    return result;
}

struct Encoding {
    std::string_view mark;  // that the file starts with
    const char* name;       // null for UTF-8
};

// UTF-16 without a mark shows in the zero byte of its first letter.
Encoding encoding_of(std::string_view file) {
    for (const Encoding& known :
         {Encoding{"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}, {"\xef\xbb\xbf", nullptr}}) {
        if (file.starts_with(known.mark)) return known;
    }
    if (file.size() < 2 || (file[0] == 0) == (file[1] == 0)) return {"", nullptr};
    return {"", file[0] == 0 ? "UTF-16BE" : "UTF-16LE"};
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
    const Encoding encoding = encoding_of(as_text(bytes));
    const std::string_view text = as_text(bytes).substr(encoding.mark.size());
    return encoding.name == nullptr ? std::string(text) : converted(text, encoding.name, "UTF-8");
}

std::string encode_text_like(std::string_view model, const std::string& text) {
    const Encoding encoding = encoding_of(model);
    return std::string(encoding.mark) + (encoding.name == nullptr ? text : converted(text, "UTF-8", encoding.name));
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
