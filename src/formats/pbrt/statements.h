// The syntax of a pbrt file: keywords, each followed by numbers or strings and then by parameters.
#pragma once

#include "formats/foreign/includes.h"
#include "formats/foreign/parameters.h"
#include "formats/text_cursor.h"

namespace blitray {

class PbrtReader {
public:
    // The file may be gzipped.
    PbrtReader(const std::filesystem::path& file, const Location& wanted_at, Loading& loading);
    PbrtReader(const PbrtReader&) = delete;
    PbrtReader& operator=(const PbrtReader&) = delete;
    ~PbrtReader() = default;

    // Empty at the end of the file. Its place is kept in `where`.
    std::string_view keyword();
    const Location& where() const { return where_; }

    bool string_follows() { return peek().starts_with('"'); }
    std::string string();
    // With or without brackets around them.
    std::vector<double> numbers(size_t count);
    // `owner` is as in "a 'sphere' shape".
    Parameters parameters(std::string_view owner);
    // A bare name and its value, which is how Option has them.
    Parameters option();

    // Reads the rest of the file, and makes no more of it than that.
    FileOutline skim(const std::filesystem::path& folder, Loading& loading);

private:
    std::string_view next();
    std::string_view peek();
    void read_value(std::string_view token, Parameter& parameter) const;

    Warnings& warnings_;
    std::string text_;
    TextCursor cursor_;
    size_t position_ = 0;
    Location where_;
};

}  // namespace blitray
