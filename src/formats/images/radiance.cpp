#include "formats/images/radiance.h"

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/images/stb_images.h"
#include "formats/text_cursor.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

struct RadianceHeader {
    double exposure = 1;  // that the stored values have been multiplied by
    bool is_xyz = false;
    glm::ivec2 size{0};
    bool by_columns = false;
    glm::bvec2 is_reversed{false};
    size_t length = 0;

    glm::ivec2 stored_size() const { return by_columns ? glm::ivec2(size.y, size.x) : size; }
};

RadianceHeader parse_radiance_header(std::span<const uint8_t> start, const Location& source) {
    RadianceHeader header;
    TextCursor text(source.file, as_text(start));
    for (std::string_view line; !(line = text.rest_of_line()).empty(); text.next_line()) {
        if (line.starts_with("EXPOSURE="))
            header.exposure *= parse_number(TextCursor("", line.substr(9)).word()).value_or(1);
        header.is_xyz |= line == "FORMAT=32-bit_rle_xyze";
    }
    text.next_line();
    const std::string_view axes[] = {text.word(), text.word(), text.word(), text.word()};
    header.by_columns = axes[0].ends_with('X');
    const auto [x, y] = header.by_columns ? std::pair(0, 2) : std::pair(2, 0);
    if ((axes[x] != "+X" && axes[x] != "-X") || (axes[y] != "+Y" && axes[y] != "-Y") || !(header.exposure > 0))
        throw Error(source, "the HDR file's header is cut short or damaged");
    check_image_size(text.integer(axes[x + 1]), text.integer(axes[y + 1]), source);
    header.size = {text.integer(axes[x + 1]), text.integer(axes[y + 1])};
    header.is_reversed = {axes[x] == "-X", axes[y] == "+Y"};
    header.length = std::min(as_text(start).find('\n', text.offset()), start.size() - 1) + 1;
    return header;
}

}  // namespace

ImageHeader read_radiance_header(std::span<const uint8_t> start, size_t size, const Location& source) {
    constexpr size_t kMostTexelsPerByte = 16;  // 127 in 8 bytes
    const glm::ivec2 sides = parse_radiance_header(start, source).size;
    if (static_cast<size_t>(sides.x) * sides.y > kMostTexelsPerByte * size)
        throw Error(source, "the file is cut short");
    return {sides.x, sides.y, kTexelsRgba32f};
}

Image decode_radiance(const Bytes& bytes, const ImageHeader& header, const Location& source) {
    const RadianceHeader own = parse_radiance_header(bytes, source);
    const glm::ivec2 stored = own.stored_size();
    const std::string usual = fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", stored.y, stored.x);
    Bytes rewritten(usual.begin(), usual.end());
    rewritten.insert(rewritten.end(), bytes.begin() + static_cast<ptrdiff_t>(own.length), bytes.end());
    Image rows = decode_with_stb(rewritten, header, source);
    if (!own.by_columns && !any(own.is_reversed) && own.exposure == 1 && !own.is_xyz) return rows;

    Image image(own.size.x, own.size.y, kTexelsRgba32f);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        glm::ivec2 at(i % image.width, i / image.width);
        at = glm::mix(at, own.size - 1 - at, own.is_reversed);
        const vec3 value =
            rows.get(own.by_columns ? size_t{rows.width} * at.x + at.y : size_t{rows.width} * at.y + at.x);
        image.set(i, {(own.is_xyz ? xyz_to_rgb(value) : value) / static_cast<float>(own.exposure), 1});
    }
    if (own.exposure != 1)
        image.remark =
            fmt::format("its values are divided by its EXPOSURE of {}, which most renderers ignore", own.exposure);
    return image;
}

}  // namespace blitray
