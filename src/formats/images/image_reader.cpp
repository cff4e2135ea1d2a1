#include <fmt/format.h>
#include <webp/decode.h>

#include "formats/files.h"
#include "formats/images/exr.h"
#include "formats/images/ies.h"
#include "formats/images/radiance.h"
#include "formats/images/stb_images.h"
#include "formats/images/tiff.h"
#include "formats/text_cursor.h"
#include "kernels/shading/texture.h"

namespace blitray {
namespace {

WebPBitstreamFeatures webp_features(std::span<const uint8_t> start, const Location& source) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(start.data(), start.size(), &features) != VP8_STATUS_OK)
        throw Error(source, "cannot decode the WebP file");
    return features;
}

ImageHeader read_webp_header(std::span<const uint8_t> start, size_t size, const Location& source) {
    const WebPBitstreamFeatures features = webp_features(start, source);
    uint32_t length = 0;  // of all after it
    memcpy(&length, &start[4], sizeof length);
    if (size < size_t{8} + length) throw Error(source, "the WebP file is cut short");
    return {features.width, features.height, kTexelsRgba8};
}

Image decode_webp(const Bytes& bytes, const ImageHeader& header, const Location& source) {
    Image image(header.width, header.height, header.format);
    image.has_alpha = webp_features(bytes, source).has_alpha != 0;
    if (WebPDecodeRGBAInto(bytes.data(), bytes.size(), image.texels.data(), image.texels.size(),
                           static_cast<int>(4 * header.width)) == nullptr)
        throw Error(source, "cannot decode the WebP file");
    return image;
}

struct PfmHeader : ImageHeader {
    size_t channels;
    double scale;  // its sign gives the byte order
    size_t first_byte;
};

PfmHeader parse_pfm_header(std::span<const uint8_t> start, size_t size, const Location& source) {
    TextCursor text(source.file, as_text(start));
    const size_t channels = text.next_word() == "PF" ? 3 : 1;
    const int64_t width = text.integer(text.next_word());
    const int64_t height = text.integer(text.next_word());
    const double scale = text.number(text.next_word());
    check_image_size(width, height, source);
    const size_t end = text.offset() + width * height * channels * sizeof(float);
    if (size <= end) throw Error(source, "the PFM file is cut short");
    const bool ends_in_crlf = as_text(start).substr(text.offset(), 2) == "\r\n" && size > end + 1;
    return {{width, height, kTexelsRgba32f}, channels, scale, text.offset() + (ends_in_crlf ? 2 : 1)};
}

ImageHeader read_pfm_header(std::span<const uint8_t> start, size_t size, const Location& source) {
    return parse_pfm_header(start, size, source);
}

// Rows run from the bottom.
Image decode_pfm(const Bytes& bytes, const ImageHeader& /*header*/, const Location& source) {
    const PfmHeader pfm = parse_pfm_header(bytes, bytes.size(), source);
    Image image(pfm.width, pfm.height, pfm.format);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        vec4 texel(1);
        for (int c = 0; c < 3; ++c) {
            uint32_t bits = 0;
            memcpy(&bits, &bytes[pfm.first_byte + (i * pfm.channels + c % pfm.channels) * sizeof bits], sizeof bits);
            texel[c] = bit_cast<float>(pfm.scale > 0 ? __builtin_bswap32(bits) : bits) *
                       static_cast<float>(std::abs(pfm.scale));
        }
        image.set((pfm.height - 1 - i / pfm.width) * pfm.width + i % pfm.width, texel);
    }
    return image;
}

struct ImageReader {
    ImageHeader (*read_header)(std::span<const uint8_t> start, size_t size, const Location& source);
    Image (*decode)(const Bytes& bytes, const ImageHeader& header, const Location& source);
};

ImageReader reader_for(std::span<const uint8_t> bytes, const Location& source) {
    const std::string_view start = as_text(bytes);
    if (start.starts_with("\x76\x2f\x31\x01")) return {read_exr_header, decode_exr};
    if (start.starts_with("IES") || extension_of(source.file) == ".ies") return {read_ies_header, decode_ies};
    if (start.starts_with("PF") || start.starts_with("Pf")) return {read_pfm_header, decode_pfm};
    if (start.starts_with("RIFF")) return {read_webp_header, decode_webp};
    if (start.starts_with("#?")) return {read_radiance_header, decode_radiance};
    if (start.starts_with("II") || start.starts_with("MM")) return {read_tiff_header, decode_tiff};
    if (start.starts_with("DDS ") || start.starts_with("\xabKTX"))
        throw Error(source, "DDS and KTX images are not supported; convert it to PNG or EXR");
    return {read_stb_header, decode_with_stb};
}

// A sun that overflowed half precision becomes the largest half.
void make_finite(Image& image) {
    for (size_t i = 0; i < image.texel_count(); ++i) {
        vec4 texel = image.get(i);
        for (int c = 0; c < 4; ++c) texel[c] = std::isinf(texel[c]) && texel[c] > 0 ? 65504 : clamp(texel[c], 0, 1e15f);
        image.set(i, texel);
    }
}

}  // namespace

void check_image_size(int64_t width, int64_t height, const Location& source) {
    if (width < 1 || height < 1 || width > kMaxImageSide || height > kMaxImageSide ||
        width * height > kMaxImageTexels) {
        throw Error(source, fmt::format("an image of {} x {} is beyond the limits of 1 to {} a side and {} in all",
                                        width, height, kMaxImageSide, kMaxImageTexels));
    }
}

size_t ImageHeader::decoded_bytes() const { return width * height * texel_bytes(format); }

ImageHeader read_image_header(std::span<const uint8_t> start, size_t size, const Location& source) {
    const ImageHeader header = reader_for(start, source).read_header(start, size, source);
    check_image_size(header.width, header.height, source);
    return header;
}

Image decode_image(const Bytes& bytes, const Location& source, Budget& budget) {
    const ImageHeader header = read_image_header(bytes, bytes.size(), source);
    budget.spend(Cost::of_bytes(header.decoded_bytes()), source);
    Image image = reader_for(bytes, source).decode(bytes, header, source);
    if (image.format == kTexelsRgba32f) make_finite(image);
    for (size_t i = 0; image.has_alpha && !image.has_transparency && i < image.texel_count(); ++i)
        image.has_transparency = image.get(i).w < 1;
    return image;
}

Image decode_image(const Bytes& bytes, const Location& source) {
    Budget own;
    return decode_image(bytes, source, own);
}

Image read_image(const std::filesystem::path& file, Loading& loading) {
    Image image = decode_image(loading.read_bytes(file), {file.string()}, loading.budget);
    if (!image.remark.empty())
        loading.warnings.add({file.string()}, fmt::format("in '{}', {}", file.filename().string(), image.remark));
    return image;
}

Image read_image(const std::filesystem::path& file) { return decode_image(read_bytes(file), {file.string()}); }

}  // namespace blitray
