// The picture in an EXR file: one layer of one part, within the display window, in linear sRGB.
#include <ImfChannelList.h>
#include <ImfChromaticities.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <fmt/format.h>
#include <glm/gtc/type_ptr.hpp>

#include "formats/images/exr.h"
#include "formats/images/exr_input.h"

namespace blitray {
namespace {

struct Layer {
    int part = 0;
    std::string name;                             // as in "ViewLayer.Combined"
    std::map<std::string, std::string> channels;  // by their own name in lower case, as in "r"

    std::string channel(const std::string& own) const {
        for (const auto& [key, full] : channels) {
            if (key == own || (own.size() == 1 && key.starts_with(own) && is_spelt_out(key))) return full;
        }
        return "";
    }
    static bool is_spelt_out(const std::string& key) {
        return key == "red" || key == "green" || key == "blue" || key == "alpha";
    }

    int rank() const {
        static const std::set<std::string> beauty = {"combined", "beauty", "rgba", "rgb", "color", "c", "composite"};
        const bool has_color = !channel("r").empty() || !channel("y").empty();
        const int by_name = name.empty() ? 2 : (beauty.contains(lower_case(name.substr(name.rfind('.') + 1))) ? 1 : 0);
        return (has_color ? 8 : 0) + (channel("r").empty() ? 0 : 1) + 2 * by_name - (channels.contains("x") ? 8 : 0);
    }
};

std::vector<Layer> layers_of(const Imf::MultiPartInputFile& file) {
    std::vector<Layer> layers;
    for (int part = 0; part < file.parts(); ++part) {
        std::map<std::string, Layer> named;
        const Imf::Header& header = file.header(part);
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
            const std::string full = channel.name();
            const size_t dot = full.rfind('.');
            const std::string name = dot != std::string::npos
                                         ? full.substr(0, dot)
                                         : (file.parts() > 1 && header.hasName() ? header.name() : "");
            named.try_emplace(name, Layer{part, name, {}})
                .first->second.channels.try_emplace(lower_case(full.substr(dot + 1)), full);
        }
        for (auto& entry : named) layers.push_back(std::move(entry.second));
    }
    return layers;
}

glm::i64vec2 size_of(const Imath::Box2i& window) {
    return {int64_t{window.max.x} - window.min.x + 1, int64_t{window.max.y} - window.min.y + 1};
}

// Calls `read_row` to fill a row of the data window. What lies outside the display window is cut off.
void fill(Image& image, const Imf::Header& header, const std::function<void(int, std::vector<vec4>&)>& read_row) {
    const Imath::Box2i& data = header.dataWindow();
    const Imath::Box2i& shown = header.displayWindow();
    std::vector<vec4> row(size_of(data).x);
    for (int y = std::max(data.min.y, shown.min.y); y <= std::min(data.max.y, shown.max.y); ++y) {
        read_row(y, row);
        for (int x = std::max(data.min.x, shown.min.x); x <= std::min(data.max.x, shown.max.x); ++x)
            image.set(size_t{image.width} * (y - shown.min.y) + (x - shown.min.x), row[x - data.min.x]);
    }
}

void read_channels(Imf::MultiPartInputFile& file, const Layer& layer, Image& image) {
    constexpr int kBandHeight = 256;  // the tallest block, so that the library's threads have work
    Imf::InputPart part(file, layer.part);
    const Imath::Box2i data = part.header().dataWindow();
    const bool is_grey = layer.channel("r").empty();
    const std::string grey = layer.channel("y").empty() ? layer.channels.begin()->second : layer.channel("y");
    const std::string names[] = {is_grey ? grey : layer.channel("r"), is_grey ? "" : layer.channel("g"),
                                 is_grey ? "" : layer.channel("b"), layer.channel("a")};
    image.has_alpha = !names[3].empty() && names[3] != names[0];
    std::vector<vec4> band;
    Imath::Box2i rows;
    fill(image, part.header(), [&](int y, std::vector<vec4>& row) {
        if (y > rows.max.y) {
            rows = {{data.min.x, y}, {data.max.x, y + std::min(kBandHeight - 1, data.max.y - y)}};
            band.assign(row.size() * size_of(rows).y, {0, 0, 0, 1});
            Imf::FrameBuffer frame;
            for (int c = 0; c < (image.has_alpha ? 4 : 3); ++c) {
                if (!names[c].empty())
                    frame.insert(names[c], Imf::Slice::Make(Imf::FLOAT, &band[0][c], rows, sizeof(vec4),
                                                            sizeof(vec4) * row.size()));
            }
            part.setFrameBuffer(frame);
            part.readPixels(rows.min.y, rows.max.y);
        }
        const vec4* stored = &band[row.size() * (y - rows.min.y)];
        for (size_t x = 0; x < row.size(); ++x) row[x] = is_grey ? vec4(vec3(stored[x].x), stored[x].w) : stored[x];
    });
}

void read_luminance_and_chroma(Imf::IStream& stream, const Layer& layer, Image& image) {
    Imf::RgbaInputFile file(stream, layer.name);
    image.has_alpha = !layer.channel("a").empty();
    std::vector<Imf::Rgba> halves(size_of(file.dataWindow()).x);
    file.setFrameBuffer(halves.data() - file.dataWindow().min.x, 1, 0);
    fill(image, file.header(), [&](int y, std::vector<vec4>& row) {
        file.readPixels(y);
        std::ranges::transform(halves, row.begin(), [](Imf::Rgba h) { return vec4(h.r, h.g, h.b, h.a); });
    });
}

// Its white becomes sRGB's, by the Bradford transform.
void convert_primaries(Image& image, const Imf::Chromaticities& from) {
    const auto to_xyz = [](const Imf::Chromaticities& c) {
        return glm::mat3(glm::make_mat4(Imf::RGBtoXYZ(c, 1).getValue()));
    };
    const glm::mat3 to_cones =
        transpose(glm::mat3(0.8951f, 0.2664f, -0.1614f, -0.7502f, 1.7135f, 0.0367f, 0.0389f, -0.0685f, 1.0296f));
    const glm::mat3 own = to_cones * to_xyz(from);
    const glm::mat3 srgb = to_cones * to_xyz({});
    const vec3 gain = (srgb * vec3(1)) / (own * vec3(1));
    const glm::mat3 matrix = inverse(srgb) * glm::mat3(gain.x, 0, 0, 0, gain.y, 0, 0, 0, gain.z) * own;
    if (length(matrix[0] - vec3(1, 0, 0)) + length(matrix[1] - vec3(0, 1, 0)) + length(matrix[2] - vec3(0, 0, 1)) <
        2e-3f)
        return;
    for (size_t i = 0; i < image.texel_count(); ++i) image.set(i, {matrix * vec3(image.get(i)), image.get(i).w});
}

}  // namespace

ImageHeader read_exr_header(std::span<const uint8_t> start, size_t /*size*/, const Location& source) {
    return reading_exr(start, source, [&](Imf::IStream& stream) {
        int version = 0;
        stream.seekg(4);
        stream.read(reinterpret_cast<char*>(&version), sizeof version);
        Imf::Header header;
        header.readFrom(stream, version);
        check_image_size(size_of(header.dataWindow()).x, size_of(header.dataWindow()).y, source);
        return ImageHeader{size_of(header.displayWindow()).x, size_of(header.displayWindow()).y, kTexelsRgba32f};
    });
}

Image decode_exr(const Bytes& bytes, const ImageHeader& header, const Location& source) {
    return reading_exr(bytes, source, [&](Imf::IStream& stream) {
        Imf::MultiPartInputFile file(stream);
        const std::vector<Layer> layers = layers_of(file);
        if (layers.empty()) throw Error(source, "the EXR file has no channels");
        const Layer& layer = *std::ranges::max_element(layers, {}, &Layer::rank);
        if (!file.partComplete(layer.part)) throw Error(source, "the EXR file is cut short");
        Image image(header.width, header.height, header.format);
        if (layer.part == 0 && layer.channels.contains("ry")) {
            ExrInput again(bytes);
            read_luminance_and_chroma(again, layer, image);
        } else {
            read_channels(file, layer, image);
        }
        const Imf::Header& own = file.header(layer.part);
        if (Imf::hasChromaticities(own)) convert_primaries(image, Imf::chromaticities(own));
        if (layers.size() > 1 && !layer.name.empty())
            image.remark = fmt::format("the layer '{}' is taken as the picture", layer.name);
        if (layer.channel("r").empty() && !layer.channels.contains("ry") &&
            layer.channels.size() > (image.has_alpha ? 2 : 1))
            image.remark = "there is no red, green and blue, so one channel is taken as grey";
        return image;
    });
}

}  // namespace blitray
