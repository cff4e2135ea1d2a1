#include <climits>
#include <memory>

#include <fmt/format.h>
#include <stb_image.h>
#include <webp/decode.h>

#include "formats/files.h"
#include "formats/images/exr.h"
#include "formats/text_cursor.h"

namespace blitray {
namespace {

Image decode_webp(const Bytes& bytes, const Location& source) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(bytes.data(), bytes.size(), &features) == VP8_STATUS_OK) {
        check_image_size(features.width, features.height, source);
        Image image(features.width, features.height, BLITRAY_TEXELS_RGBA8);
        image.has_alpha = features.has_alpha != 0;
        if (WebPDecodeRGBAInto(bytes.data(), bytes.size(), image.texels.data(), image.texels.size(),
                               4 * features.width) != nullptr) {
            return image;
        }
    }
    throw Error(source, "cannot decode the WebP file");
}

// The sign of the scale gives the byte order. Rows run from the bottom.
Image decode_pfm(const Bytes& bytes, const Location& source) {
    TextCursor header(source.file, as_text(bytes));
    const size_t channels = header.next_word() == "PF" ? 3 : 1;
    const int64_t width = header.integer(header.next_word());
    const int64_t height = header.integer(header.next_word());
    const double scale = header.number(header.next_word());
    check_image_size(width, height, source);
    const size_t size = width * height * channels * sizeof(float);
    if (bytes.size() <= header.offset() + size) throw Error(source, "the PFM file is cut short");
    const size_t start =
        header.offset() +
        (as_text(bytes).substr(header.offset(), 2) == "\r\n" && bytes.size() > header.offset() + size + 1 ? 2 : 1);

    Image image(width, height, BLITRAY_TEXELS_RGBA32F);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        vec4 texel(1);
        for (int c = 0; c < 3; ++c) {
            uint32_t bits = 0;
            memcpy(&bits, &bytes[start + (i * channels + c % channels) * sizeof bits], sizeof bits);
            texel[c] =
                bit_cast<float>(scale > 0 ? __builtin_bswap32(bits) : bits) * static_cast<float>(std::abs(scale));
        }
        image.set((height - 1 - i / width) * width + i % width, texel);
    }
    return image;
}

// stb_image reads zeros past the end of its input, and can take them for texels or loop on them. This source gives it
// other bytes there, and remembers that it was asked.
struct StbSource {
    const Bytes& bytes;
    size_t position = 0;
    bool overrun = false;

    static int read(void* user, char* to, int wanted) {
        StbSource& self = *static_cast<StbSource*>(user);
        if (self.position >= self.bytes.size()) {
            self.overrun = true;
            memset(to, 0xff, wanted);
            return wanted;
        }
        const size_t count = std::min<size_t>(wanted, self.bytes.size() - self.position);
        memcpy(to, &self.bytes[self.position], count);
        self.position += count;
        return static_cast<int>(count);
    }
    static void skip(void* user, int count) { static_cast<StbSource*>(user)->position += count; }
    static int at_end(void* user) {
        const StbSource& self = *static_cast<StbSource*>(user);
        return self.position >= self.bytes.size() ? 1 : 0;
    }
};

Image decode_with_stb(const Bytes& bytes, const Location& source) {
    const int size = static_cast<int>(std::min<size_t>(bytes.size(), INT_MAX));
    int width = 0;
    int height = 0;
    int channels = 0;
    if (stbi_info_from_memory(bytes.data(), size, &width, &height, &channels) == 0) {
        throw Error(source, "this is no PNG, JPEG, WebP, TGA, BMP, EXR, HDR or PFM image, or it is damaged");
    }
    check_image_size(width, height, source);

    std::unique_ptr<void, decltype(&stbi_image_free)> texels(nullptr, stbi_image_free);
    uint32_t format = BLITRAY_TEXELS_RGBA8;
    if (stbi_is_hdr_from_memory(bytes.data(), size) != 0) {
        format = BLITRAY_TEXELS_RGBA32F;
        // Run-length coding packs at most 127 texels into 8 bytes.
        if (int64_t{width} * height > 16 * int64_t{size}) throw Error(source, "the HDR file is cut short");
        StbSource input{bytes};
        const stbi_io_callbacks callbacks{StbSource::read, StbSource::skip, StbSource::at_end};
        texels.reset(stbi_loadf_from_callbacks(&callbacks, &input, &width, &height, &channels, 4));
        if (input.overrun) throw Error(source, "the HDR file is cut short");
    } else if (stbi_is_16_bit_from_memory(bytes.data(), size) != 0) {
        format = BLITRAY_TEXELS_RGBA16;
        texels.reset(stbi_load_16_from_memory(bytes.data(), size, &width, &height, &channels, 4));
    } else {
        // A grey PNG may name a transparent level, which only shows once it is decoded.
        if (channels == 1 && as_text(bytes).find("tRNS") == std::string_view::npos) format = BLITRAY_TEXELS_GREY8;
        texels.reset(stbi_load_from_memory(bytes.data(), size, &width, &height, &channels,
                                           format == BLITRAY_TEXELS_GREY8 ? 1 : 4));
    }
    if (texels == nullptr) {
        const char* reason = stbi_failure_reason();
        throw Error(source, fmt::format("cannot decode the image: {}", reason != nullptr ? reason : "it is damaged"));
    }
    Image image(width, height, format);
    image.has_alpha = channels % 2 == 0;
    memcpy(image.texels.data(), texels.get(), image.texels.size());
    return image;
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

Image decode_image(const Bytes& bytes, const Location& source) {
    const std::string_view start = as_text(bytes);
    Image image;
    if (start.starts_with("\x76\x2f\x31\x01")) {
        image = decode_exr(bytes, source);
    } else if (start.starts_with("PF") || start.starts_with("Pf")) {
        image = decode_pfm(bytes, source);
    } else if (start.starts_with("RIFF")) {
        image = decode_webp(bytes, source);
    } else {
        image = decode_with_stb(bytes, source);
    }
    if (image.format == BLITRAY_TEXELS_RGBA32F) make_finite(image);
    return image;
}

Image read_image(const std::filesystem::path& file) { return decode_image(read_bytes(file), {file.string()}); }

}  // namespace blitray
