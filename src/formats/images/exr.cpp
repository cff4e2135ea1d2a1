#include "formats/images/exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <glm/gtc/packing.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "formats/images/exr_input.h"

namespace blitray {
namespace {

constexpr const char* kChannels[] = {"R", "G", "B", "A"};

// A band has eight blocks of rows or more, and the library keeps two in flight for each thread.
constexpr int kWritingThreads = 4;

class ExrOutput final : public Imf::OStream {
public:
    explicit ExrOutput(std::ostream& out) : Imf::OStream("the file"), out_(out) {}

    void write(const char* bytes, int count) override { out_.write(bytes, count); }
    uint64_t tellp() override { return out_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::out); }
    void seekp(uint64_t position) override { out_.seekp(static_cast<std::streamoff>(position)); }

private:
    std::ostream& out_;
};

}  // namespace

void write_exr(std::ostream& out, const ExrHeader& contents, const std::vector<ExrLayer>& layers) {
    start_exr_library();
    const glm::ivec4 window(contents.window);
    Imf::Header header(static_cast<int>(contents.size.x), static_cast<int>(contents.size.y));
    header.dataWindow() = {{window.x, window.y}, {window.x + window.z - 1, window.y + window.w - 1}};
    for (const auto& [name, value] : contents.notes) header.insert(name, Imf::StringAttribute(value));
    if (contents.world_to_camera) {
        // Imath multiplies from the other side, so the same floats mean the same transform.
        Imath::M44f matrix;
        memcpy(matrix.x, &*contents.world_to_camera, sizeof matrix.x);
        Imf::addWorldToCamera(header, matrix);
    }
    for (const ExrLayer& layer : layers) {
        for (const std::string& name : layer.names)
            header.channels().insert(name, Imf::Channel(layer.is_half ? Imf::HALF : Imf::FLOAT));
    }
    ExrOutput stream(out);
    Imf::OutputFile file(stream, header, kWritingThreads);
    for (const Rows rows : bands_of({window.z, window.w})) {
        std::vector<std::vector<float>> bands;
        Imf::FrameBuffer frame;
        const Imath::V2i corner(window.x, window.y + static_cast<int>(rows.first));
        for (const ExrLayer& layer : layers) {
            std::vector<float>& band = bands.emplace_back(layer.read(rows));
            // Each half takes the front of its float.
            for (size_t i = 0; layer.is_half && i < band.size(); ++i) {
                const uint16_t bits = glm::packHalf1x16(clamp(band[i], -65504, 65504));
                memcpy(&band[i], &bits, sizeof bits);
            }
            const float* value = band.data();
            const size_t stride = sizeof(float) * layer.names.size();
            for (const std::string& name : layer.names)
                frame.insert(name, Imf::Slice::Make(layer.is_half ? Imf::HALF : Imf::FLOAT, value++, corner, window.z,
                                                    rows.count, stride));
        }
        file.setFrameBuffer(frame);
        file.writePixels(static_cast<int>(rows.count));
    }
}

void write_exr(std::ostream& out, const Image& image, const ImageNotes& notes) {
    const auto read = [&](Rows rows) {
        std::vector<vec4> texels(size_t{rows.count} * image.width);
        for (size_t i = 0; i < texels.size(); ++i) texels[i] = image.get(size_t{rows.first} * image.width + i);
        return texels;
    };
    write_exr(out, {{image.width, image.height}, {0, 0, image.width, image.height}, notes, {}},
              {exr_layer<vec4>({kChannels, kChannels + (image.has_alpha ? 4 : 3)}, read)});
}

size_t bytes_to_write_exr(glm::uvec2 size, size_t channels) {
    // Each block of 16 rows that is in flight is held plain, reordered and compressed.
    constexpr size_t kRowsInFlight = size_t{3} * 16 * 2 * kWritingThreads;
    return (std::min(rows_per_band(size.x), size.y) + kRowsInFlight) * size.x * channels * sizeof(float);
}

ExrFile decode_exr_channels(const Bytes& bytes, const Location& source) {
    read_image_header(bytes, bytes.size(), source);
    return reading_exr(bytes, source, [&](Imf::IStream& stream) {
        Imf::InputFile file(stream);
        const Imf::Header& header = file.header();
        const Imath::Box2i window = header.dataWindow();
        const Imath::Box2i whole = header.displayWindow();
        if (whole.min != Imath::V2i(0) || !whole.intersects(window.min) || !whole.intersects(window.max))
            throw Error(source, "the EXR file's pixels lie outside its picture");
        check_image_size(whole.max.x + int64_t{1}, whole.max.y + int64_t{1}, source);
        if (!file.isComplete()) throw Error(source, "the EXR file is cut short");
        ExrFile contents;
        contents.size = {whole.max.x + 1, whole.max.y + 1};
        contents.window = {window.min.x, window.min.y, window.size().x + 1, window.size().y + 1};
        const size_t pixels = size_t{contents.window.z} * contents.window.w;
        Cost cost;
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
            cost += Cost::of_bytes(pixels * sizeof(float));
        Budget().spend(cost, source);
        for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
            if (const auto* text = header.findTypedAttribute<Imf::StringAttribute>(attribute.name()))
                contents.notes.emplace_back(attribute.name(), text->value());
        }
        if (Imf::hasWorldToCamera(header))
            contents.world_to_camera = glm::make_mat4(Imf::worldToCamera(header).getValue());
        Imf::FrameBuffer frame;
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
            std::vector<float>& values = contents.channels[channel.name()];
            values.resize(pixels);
            frame.insert(channel.name(), Imf::Slice::Make(Imf::FLOAT, values.data(), window));
        }
        file.setFrameBuffer(frame);
        file.readPixels(window.min.y, window.max.y);
        return contents;
    });
}

}  // namespace blitray
