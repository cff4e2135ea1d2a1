// Reading, finding and safely replacing files.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "scene/error.h"
#include "scene/image.h"

namespace blitray {

// Throws at `wanted_at` if that is given, otherwise at the file.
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

inline std::string_view as_text(const Bytes& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

// The line and column of a byte.
Location locate(const std::string& file, std::string_view text, size_t offset);

// Looks for a file that a scene in `folder` names: as given, then with \ as /, then in any letter case, then by its
// bare name. Warns which it took if that is not the first.
std::optional<std::filesystem::path> find_asset(const std::filesystem::path& folder, const std::string& name,
                                                const Location& wanted_at, Warnings& warnings);

// As find_asset, but throws if there is none.
std::filesystem::path require_asset(const std::filesystem::path& folder, const std::string& name,
                                    const Location& wanted_at, Warnings& warnings);

// Throws unless replace_file could write there now.
void check_writable(const std::filesystem::path& file);

// Writes beside the file and renames, so that a failure leaves what was there.
void replace_file(const std::filesystem::path& file, std::string_view contents);

}  // namespace blitray
