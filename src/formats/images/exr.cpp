#include "formats/images/exr.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfThreading.h>
#include <ImfVersion.h>
#include <ImfXdr.h>
#include <tbb/task_arena.h>
#include <glm/gtc/type_ptr.hpp>

namespace blitray {
namespace {

constexpr const char* kChannels[] = {"R", "G", "B", "A"};

void start_library() {
    [[maybe_unused]] static const bool started = [] {
        Imf::staticInitialize();
        Imf::setGlobalThreadCount(tbb::this_task_arena::max_concurrency());
        Imf::Header::setMaxImageSize(kMaxImageSide, kMaxImageSide);
        Imf::Header::setMaxTileSize(kMaxImageSide, kMaxImageSide);
        return true;
    }();
}

// A band has eight blocks of rows or more, and the library keeps two in flight for each thread.
constexpr int kWritingThreads = 4;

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

class ExrOutput final : public Imf::OStream {
public:
    explicit ExrOutput(std::ostream& out) : Imf::OStream("the file"), out_(out) {}

    void write(const char* bytes, int count) override { out_.write(bytes, count); }
    uint64_t tellp() override { return out_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::out); }
    void seekp(uint64_t position) override { out_.seekp(static_cast<std::streamoff>(position)); }

private:
    std::ostream& out_;
};

// The library allocates what an attribute says it needs before it reads it. So this goes through the headers first, and
// as the library does: an attribute of a known type ends where its value does, whatever its size says.
void check_attribute_sizes(std::span<const uint8_t> bytes) {
    using Xdr = Imf::StreamIO;
    ExrInput stream(bytes);
    int version = 0;
    stream.seekg(4);
    Imf::Xdr::read<Xdr>(stream, version);
    const auto read_name = [&] {
        char name[Imf::Name::SIZE + 1] = {};
        Imf::Xdr::read<Xdr>(stream, Imf::Name::MAX_LENGTH, name);
        return std::string(name);
    };
    // Each part's header ends with an empty name, and so does the list of them.
    while (!read_name().empty() || (Imf::isMultiPart(version) && !read_name().empty())) {
        const std::string type = read_name();
        int size = 0;
        Imf::Xdr::read<Xdr>(stream, size);
        if (size < 0 || stream.tellg() + size > bytes.size()) throw Iex::InputExc("it is cut short");
        if (Imf::Attribute::knownType(type.c_str())) {
            std::unique_ptr<Imf::Attribute>(Imf::Attribute::newAttribute(type.c_str()))
                ->readValueFrom(stream, size, version);
        } else {
            stream.seekg(stream.tellg() + size);
        }
    }
}

// Calls `read` with a stream over the bytes, and turns the library's errors into ours.
template <class Read>
auto reading_exr(std::span<const uint8_t> bytes, const Location& source, Read read) {
    start_library();
    try {
        check_attribute_sizes(bytes);
        ExrInput stream(bytes);
        return read(stream);
    } catch (const Iex::BaseExc& error) {
        throw Error(source, std::string("cannot decode the EXR file: ") + error.what());
    }
}

Imf::Slice channel_slice(const Image& image, int channel, const Imath::Box2i& window) {
    return Imf::Slice::Make(Imf::FLOAT, image.texels.data() + channel * sizeof(float), window, sizeof(vec4),
                            sizeof(vec4) * image.width, 1, 1, channel == 3 ? 1 : 0);
}

// The colour channels may belong to a layer, as in "ViewLayer.Combined.R".
std::string color_layer(const Imf::ChannelList& channels) {
    if (channels.findChannel("R") != nullptr) return "";
    for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
        const std::string name = channel.name();
        if (name.ends_with(".R")) return name.substr(0, name.size() - 1);
    }
    return "";
}

}  // namespace

ImageHeader read_exr_header(std::span<const uint8_t> start, size_t /*size*/, const Location& source) {
    return reading_exr(start, source, [](Imf::IStream& stream) {
        int version = 0;
        stream.seekg(4);
        stream.read(reinterpret_cast<char*>(&version), sizeof version);
        Imf::Header header;
        header.readFrom(stream, version);
        const Imath::Box2i window = header.dataWindow();
        return ImageHeader{int64_t{window.max.x} - window.min.x + 1, int64_t{window.max.y} - window.min.y + 1,
                           kTexelsRgba32f};
    });
}

Image decode_exr(const Bytes& bytes, const ImageHeader& header, const Location& source) {
    return reading_exr(bytes, source, [&](Imf::IStream& stream) {
        Imf::InputFile file(stream);
        const Imath::Box2i window = file.header().dataWindow();
        if (!file.isComplete()) throw Error(source, "the EXR file is cut short");
        Image image(header.width, header.height, header.format);

        const Imf::ChannelList& channels = file.header().channels();
        const std::string layer = color_layer(channels);
        const bool grey = channels.findChannel(layer + "R") == nullptr;
        if (channels.begin() == channels.end()) throw Error(source, "the EXR file has no channels");
        image.has_alpha = channels.findChannel(layer + "A") != nullptr;
        Imf::FrameBuffer frame;
        if (grey)
            frame.insert(channels.findChannel("Y") != nullptr ? "Y" : channels.begin().name(),
                         channel_slice(image, 0, window));
        for (int c = 0; c < 4 && !grey; ++c) frame.insert(layer + kChannels[c], channel_slice(image, c, window));
        file.setFrameBuffer(frame);
        file.readPixels(window.min.y, window.max.y);
        if (grey) {
            image.has_alpha = false;
            for (size_t i = 0; i < image.texel_count(); ++i) image.set(i, vec4(vec3(image.get(i).x), 1));
        }
        return image;
    });
}

void write_exr(std::ostream& out, const ExrHeader& contents, const std::vector<ExrLayer>& layers) {
    start_library();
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
        for (const std::string& name : layer.names) header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    }
    ExrOutput stream(out);
    Imf::OutputFile file(stream, header, kWritingThreads);
    for (const Rows rows : bands_of({window.z, window.w})) {
        std::vector<std::vector<float>> bands;
        Imf::FrameBuffer frame;
        const Imath::V2i corner(window.x, window.y + static_cast<int>(rows.first));
        for (const ExrLayer& layer : layers) {
            const float* value = bands.emplace_back(layer.read(rows)).data();
            const size_t stride = sizeof(float) * layer.names.size();
            for (const std::string& name : layer.names)
                frame.insert(name, Imf::Slice::Make(Imf::FLOAT, value++, corner, window.z, rows.count, stride));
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
