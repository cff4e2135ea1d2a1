#include "formats/images/exr.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>
#include <tbb/task_arena.h>
#include <glm/gtc/type_ptr.hpp>

#include "formats/files.h"

namespace blitray {
namespace {

constexpr const char* kChannels[] = {"R", "G", "B", "A"};

void start_library() {
    [[maybe_unused]] static const bool started = [] {
        Imf::setGlobalThreadCount(tbb::this_task_arena::max_concurrency());
        Imf::Header::setMaxImageSize(kMaxImageSide, kMaxImageSide);
        Imf::Header::setMaxTileSize(kMaxImageSide, kMaxImageSide);
        return true;
    }();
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

Image decode_exr(const Bytes& bytes, const Location& source) {
    start_library();
    try {
        Imf::StdISStream stream;
        stream.str(std::string(as_text(bytes)));
        Imf::InputFile file(stream);
        const Imath::Box2i window = file.header().dataWindow();
        const int64_t width = int64_t{window.max.x} - window.min.x + 1;
        const int64_t height = int64_t{window.max.y} - window.min.y + 1;
        check_image_size(width, height, source);
        if (!file.isComplete()) throw Error(source, "the EXR file is cut short");
        Image image(width, height, BLITRAY_TEXELS_RGBA32F);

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
    } catch (const Iex::BaseExc& error) {
        throw Error(source, std::string("cannot decode the EXR file: ") + error.what());
    }
}

ExrFile exr_of(const Image& image, const ImageNotes& notes) {
    ExrFile file{{image.width, image.height}, {0, 0, image.width, image.height}, {}, notes, {}};
    for (int c = 0; c < (image.has_alpha ? 4 : 3); ++c) {
        std::vector<float>& values = file.channels[kChannels[c]];
        for (size_t i = 0; i < image.texel_count(); ++i) values.push_back(image.get(i)[c]);
    }
    return file;
}

std::string encode_exr(const ExrFile& contents) {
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
    Imf::FrameBuffer frame;
    for (const auto& [name, values] : contents.channels) {
        header.channels().insert(name, Imf::Channel(Imf::FLOAT));
        frame.insert(name, Imf::Slice::Make(Imf::FLOAT, values.data(), header.dataWindow()));
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(frame);
        file.writePixels(window.w);
    }
    return stream.str();
}

ExrFile decode_exr_channels(const Bytes& bytes, const Location& source) {
    start_library();
    try {
        Imf::StdISStream stream;
        stream.str(std::string(as_text(bytes)));
        Imf::InputFile file(stream);
        const Imf::Header& header = file.header();
        const Imath::Box2i window = header.dataWindow();
        const Imath::Box2i whole = header.displayWindow();
        if (whole.min != Imath::V2i(0) || !whole.intersects(window.min) || !whole.intersects(window.max))
            throw Error(source, "the EXR file's pixels lie outside its picture");
        check_image_size(whole.max.x + int64_t{1}, whole.max.y + int64_t{1}, source);
        if (!file.isComplete()) throw Error(source, "the EXR file is cut short");
        ExrFile contents{{whole.max.x + 1, whole.max.y + 1},
                         {window.min.x, window.min.y, window.size().x + 1, window.size().y + 1}};
        for (auto attribute = header.begin(); attribute != header.end(); ++attribute) {
            if (const auto* text = header.findTypedAttribute<Imf::StringAttribute>(attribute.name()))
                contents.notes.emplace_back(attribute.name(), text->value());
        }
        if (Imf::hasWorldToCamera(header))
            contents.world_to_camera = glm::make_mat4(Imf::worldToCamera(header).getValue());
        Imf::FrameBuffer frame;
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
            std::vector<float>& values = contents.channels[channel.name()];
            values.resize(size_t{contents.window.z} * contents.window.w);
            frame.insert(channel.name(), Imf::Slice::Make(Imf::FLOAT, values.data(), window));
        }
        file.setFrameBuffer(frame);
        file.readPixels(window.min.y, window.max.y);
        return contents;
    } catch (const Iex::BaseExc& error) {
        throw Error(source, std::string("cannot decode the EXR file: ") + error.what());
    }
}

}  // namespace blitray
