// Handing bytes to the OpenEXR library.
#pragma once

#include <Iex.h>
#include <ImfIO.h>

#include "formats/images/image_file.h"

namespace blitray {

class ExrInput final : public Imf::IStream {
public:
    explicit ExrInput(std::span<const uint8_t> bytes) : Imf::IStream("the file"), bytes_(bytes) {}

    bool read(char* to, int count) override {
        if (count < 0 || position_ > bytes_.size() || static_cast<size_t>(count) > bytes_.size() - position_)
            throw Iex::InputExc("it is cut short");
        std::copy_n(bytes_.data() + position_, count, to);
        position_ += count;
        return position_ < bytes_.size();
    }
    uint64_t tellg() override { return position_; }
    void seekg(uint64_t position) override { position_ = position; }

private:
    std::span<const uint8_t> bytes_;
    uint64_t position_ = 0;
};

void start_exr_library();

void check_attribute_sizes(std::span<const uint8_t> bytes);

// Calls `read` with a stream over the bytes, and turns the library's errors into ours.
template <class Read>
auto reading_exr(std::span<const uint8_t> bytes, const Location& source, Read read) {
    start_exr_library();
    try {
        check_attribute_sizes(bytes);
        ExrInput stream(bytes);
        return read(stream);
    } catch (const Iex::BaseExc& error) {
        throw Error(source, std::string("cannot decode the EXR file: ") + error.what());
    }
}

}  // namespace blitray
