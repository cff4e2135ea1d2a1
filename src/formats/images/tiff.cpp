#include "formats/images/tiff.h"

#include <tiffio.h>
#include <tiffio.hxx>

#include <sstream>

#include <fmt/format.h>
#include <glm/gtc/packing.hpp>

#include "formats/files.h"

namespace blitray {
namespace {

class TiffFile {
public:
    TiffFile(std::span<const uint8_t> bytes, Location source)
        : stream_(std::string(as_text(bytes))), source_(std::move(source)) {
        // Or it would print.
        [[maybe_unused]] static const bool is_quiet =
            (TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr), true);
        tiff_.reset(TIFFStreamOpen("image", &stream_));
        if (tiff_ == nullptr) refuse();
        size_ = {tag<uint32_t>(TIFFTAG_IMAGEWIDTH), tag<uint32_t>(TIFFTAG_IMAGELENGTH)};
        bits_ = tag<uint16_t>(TIFFTAG_BITSPERSAMPLE);
        samples_ = tag<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
        const auto kind = tag<uint16_t>(TIFFTAG_PHOTOMETRIC);
        const auto numbers = tag<uint16_t>(TIFFTAG_SAMPLEFORMAT);
        colors_ = kind == PHOTOMETRIC_RGB ? 3 : 1;
        is_float_ = numbers == SAMPLEFORMAT_IEEEFP;
        const bool has_depth =
            is_float_ ? bits_ == 16 || bits_ == 32 : numbers == SAMPLEFORMAT_UINT && (bits_ == 8 || bits_ == 16);
        is_plain_ = (kind == PHOTOMETRIC_RGB || kind == PHOTOMETRIC_MINISBLACK) && has_depth && samples_ >= colors_ &&
                    samples_ <= 8;
    }

    ImageHeader header() const {
        if (!is_plain_) return {size_.x, size_.y, kTexelsRgba8};
        if (is_float_) return {size_.x, size_.y, kTexelsRgba32f};
        return {size_.x, size_.y, bits_ == 16 ? kTexelsRgba16 : (samples_ == 1 ? kTexelsGrey8 : kTexelsRgba8)};
    }

    Image decode() {
        Image image(size_.x, size_.y, header().format);
        const auto orientation = tag<uint16_t>(TIFFTAG_ORIENTATION);
        if (orientation > ORIENTATION_BOTLEFT) image.remark = "its rows are meant as columns, and are read as rows";
        if (is_plain_) {
            read_blocks(image, orientation);
        } else {
            // Palettes, single bits and other colour models become RGBA with 8 bits.
            auto* texels = reinterpret_cast<uint32_t*>(image.texels.data());
            if (TIFFReadRGBAImageOriented(tiff_.get(), size_.x, size_.y, texels, ORIENTATION_TOPLEFT, 1) == 0) refuse();
        }
        return image;
    }

private:
    [[noreturn]] void refuse() const {
        throw Error(source_, "cannot decode the TIFF file: it is cut short, damaged, or of a rare kind");
    }

    template <class T>
    T tag(uint32_t name) const {
        T value = 0;
        TIFFGetFieldDefaulted(tiff_.get(), name, &value);
        return value;
    }

    float sample_at(const Bytes& block, size_t index) const {
        uint32_t word = 0;
        memcpy(&word, &block[index * bits_ / 8], bits_ / 8);
        if (is_float_) return bits_ == 32 ? bit_cast<float>(word) : glm::unpackHalf1x16(word);
        return static_cast<float>(word) / static_cast<float>((1U << bits_) - 1);
    }

    bool is_premultiplied() const {
        uint16_t count = 0;
        const uint16_t* kinds = nullptr;
        TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
        return count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    }

    // The samples at `corner`, from each plane if they lie apart.
    void read_block(glm::uvec2 corner, size_t needed_bytes, std::vector<Bytes>& planes) {
        TIFF* tiff = tiff_.get();
        for (size_t plane = 0; plane < planes.size(); ++plane) {
            Bytes& block = planes[plane];
            const tmsize_t got = TIFFIsTiled(tiff) != 0
                                     ? TIFFReadTile(tiff, block.data(), corner.x, corner.y, 0, plane)
                                     : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, corner.y, plane), block.data(),
                                                            std::ssize(block));
            if (got < static_cast<tmsize_t>(needed_bytes)) refuse();
        }
    }

    // Strips or tiles.
    void read_blocks(Image& image, uint16_t orientation) {
        constexpr size_t kLargestTile = size_t{1} << 24;
        const bool is_tiled = TIFFIsTiled(tiff_.get()) != 0;
        const glm::uvec2 block = is_tiled
                                     ? glm::uvec2(tag<uint32_t>(TIFFTAG_TILEWIDTH), tag<uint32_t>(TIFFTAG_TILELENGTH))
                                     : glm::uvec2(size_.x, std::min(tag<uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.y));
        const size_t texels = size_t{block.x} * block.y;
        if (texels == 0 || texels > std::max(kLargestTile, image.texel_count())) refuse();
        const size_t together = tag<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? 1 : samples_;
        const size_t bytes = is_tiled ? TIFFTileSize64(tiff_.get()) : texels * together * bits_ / 8;
        if (bytes != texels * together * bits_ / 8) refuse();
        std::vector<Bytes> planes(samples_ / together, Bytes(bytes));
        image.has_alpha = samples_ > colors_;
        const bool divides = image.has_alpha && is_premultiplied();
        const bool flips_x = orientation == ORIENTATION_TOPRIGHT || orientation == ORIENTATION_BOTRIGHT;
        const bool flips_y = orientation == ORIENTATION_BOTLEFT || orientation == ORIENTATION_BOTRIGHT;
        for (glm::uvec2 corner(0); corner.y < size_.y; corner.y += block.y) {
            for (corner.x = 0; corner.x < size_.x; corner.x += block.x) {
                const size_t count = size_t{block.x} * std::min(block.y, size_.y - corner.y);
                read_block(corner, count * together * bits_ / 8, planes);
                for (size_t i = 0; i < count; ++i) {
                    const glm::uvec2 at = corner + glm::uvec2(i % block.x, i / block.x);
                    if (at.x >= size_.x) continue;
                    const auto sample = [&](size_t s) {
                        return sample_at(planes[s / together], i * together + s % together);
                    };
                    const float alpha = image.has_alpha ? sample(colors_) : 1;
                    const vec3 color = colors_ == 3 ? vec3(sample(0), sample(1), sample(2)) : vec3(sample(0));
                    image.set(
                        size_t{flips_y ? size_.y - 1 - at.y : at.y} * size_.x + (flips_x ? size_.x - 1 - at.x : at.x),
                        {divides && alpha > 0 ? color / alpha : color, alpha});
                }
            }
        }
    }

    std::istringstream stream_;
    Location source_;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
    glm::uvec2 size_{0};
    size_t bits_ = 0;
    size_t samples_ = 0;  // of a texel
    size_t colors_ = 0;
    bool is_float_ = false;
    bool is_plain_ = false;  // grey or RGB, at a depth that an Image keeps
};

}  // namespace

ImageHeader read_tiff_header(std::span<const uint8_t> start, size_t /*size*/, const Location& source) {
    return TiffFile(start, source).header();
}

Image decode_tiff(const Bytes& bytes, const ImageHeader& /*header*/, const Location& source) {
    return TiffFile(bytes, source).decode();
}

std::string encode_tiff(const Image& image, const std::string& description, float dpi) {
    std::ostringstream out;
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFStreamOpen("image", &out), TIFFClose);
    if (file == nullptr) throw Error("cannot encode a TIFF");
    const uint32_t channels = image.has_alpha ? 4 : 3;
    for (const auto& [tag, value] :
         std::initializer_list<std::pair<uint32_t, uint32_t>>{{TIFFTAG_IMAGEWIDTH, image.width},
                                                              {TIFFTAG_IMAGELENGTH, image.height},
                                                              {TIFFTAG_BITSPERSAMPLE, 16},
                                                              {TIFFTAG_SAMPLESPERPIXEL, channels},
                                                              {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB},
                                                              {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                                              {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
                                                              {TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL},
                                                              {TIFFTAG_ROWSPERSTRIP, 16},
                                                              {TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH}})
        TIFFSetField(file.get(), tag, value);
    for (const uint32_t tag : {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION}) TIFFSetField(file.get(), tag, double{dpi});
    TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, description.c_str());
    const uint16_t straight = EXTRASAMPLE_UNASSALPHA;
    if (image.has_alpha) TIFFSetField(file.get(), TIFFTAG_EXTRASAMPLES, 1, &straight);

    std::vector<uint16_t> row(size_t{channels} * image.width);
    bool is_written = true;
    for (size_t y = 0; y < image.height; ++y) {
        for (size_t x = 0; x < image.width; ++x)
            memcpy(&row[channels * x], &image.texels[8 * (y * image.width + x)], sizeof(uint16_t) * channels);
        is_written &= TIFFWriteScanline(file.get(), row.data(), y) == 1;
    }
    if (!is_written || TIFFFlush(file.get()) != 1)
        throw Error(fmt::format("cannot encode a TIFF of {} x {}", image.width, image.height));
    return std::move(out).str();
}

}  // namespace blitray
