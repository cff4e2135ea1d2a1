// Reading files, and telling when they change.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "scene/error.h"
#include "scene/image.h"

namespace blitray {

// Closes itself.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    bool is_open() const { return number_ >= 0; }
    int number() const { return number_; }

private:
    int number_;
};

// What errno says, in lower case.
std::string last_system_error();

// An ordinary file, read in pieces. It throws at `wanted_at` if that is given, otherwise at the file.
class InputFile {
public:
    explicit InputFile(const std::filesystem::path& file, Location wanted_at = {});

    size_t size() const { return size_; }
    size_t position() const { return position_; }
    void seek(size_t position) { position_ = std::min(position, size_); }

    void read(std::span<std::byte> bytes);
    Bytes read_up_to(size_t count);
    Bytes read_rest() { return read_up_to(size_); }

private:
    [[noreturn]] void refuse(const std::string& cause) const;

    std::filesystem::path file_;
    Location wanted_at_;
    Descriptor descriptor_;
    size_t size_ = 0;
    size_t position_ = 0;
};

Bytes read_bytes(const std::filesystem::path& file, const Location& wanted_at = {});

// As UTF-8 without a byte-order mark. UTF-16 is converted.
std::string read_text(const std::filesystem::path& file, const Location& wanted_at = {});
std::string decode_text(const Bytes& bytes);

// In the encoding of the bytes of `model`, with a byte-order mark if they have one.
std::string encode_text_like(std::string_view model, const std::string& text);

// Differs whenever a file has been written or replaced. All zero if there is no file.
struct FileStamp {
    uint64_t inode = 0;
    int64_t size = 0;
    int64_t changed = 0;

    bool operator==(const FileStamp&) const = default;
};
using FileStamps = std::map<std::filesystem::path, FileStamp>;

FileStamp stamp_of(const std::filesystem::path& file);
FileStamps restamped(FileStamps stamps);

inline std::string_view as_text(std::span<const uint8_t> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

}  // namespace blitray
