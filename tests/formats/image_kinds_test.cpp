// EXR, TIFF and Radiance files that their own libraries write, or that follow their specification by hand.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <tiffio.h>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

class ImageKinds : public ::testing::Test {
protected:
    using Channels = std::map<std::string, float>;

    // Each channel has its value inside the display window, and 9 beyond it.
    Image exr(Imf::Header header, const std::vector<std::pair<std::string, Channels>>& parts) {
        std::vector<Imf::Header> headers;
        for (const auto& [name, channels] : parts) {
            Imf::Header& own = headers.emplace_back(header);
            own.setName(name);
            own.setType(Imf::SCANLINEIMAGE);
            for (const auto& channel : channels) own.channels().insert(channel.first, Imf::Channel(Imf::FLOAT));
        }
        {
            Imf::MultiPartOutputFile file((files / "i.exr").c_str(), headers.data(), static_cast<int>(headers.size()));
            const Imath::Box2i& data = header.dataWindow();
            for (size_t part = 0; part < parts.size(); ++part) {
                std::map<std::string, std::vector<float>> values;
                Imf::FrameBuffer frame;
                for (const auto& [name, value] : parts[part].second) {
                    for (int y = data.min.y; y <= data.max.y; ++y) {
                        for (int x = data.min.x; x <= data.max.x; ++x)
                            values[name].push_back(header.displayWindow().intersects({x, y}) ? value : 9);
                    }
                    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, values[name].data(), data));
                }
                Imf::OutputPart output(file, static_cast<int>(part));
                output.setFrameBuffer(frame);
                output.writePixels(data.size().y + 1);
            }
        }
        return read_image(files / "i.exr");
    }

    // 20 x 18 texels, whose samples count up. `describe` may change the tags.
    template <class Sample>
    Image tiff(uint16_t samples, const std::function<void(TIFF*)>& describe = {}, const char* mode = "w") {
        TIFF* file = TIFFOpen((files / "i.tif").c_str(), mode);
        TIFFSetField(file, TIFFTAG_IMAGEWIDTH, 20);
        TIFFSetField(file, TIFFTAG_IMAGELENGTH, 18);
        TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 8 * sizeof(Sample));
        TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, samples);
        TIFFSetField(file, TIFFTAG_SAMPLEFORMAT,
                     std::is_floating_point_v<Sample> ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
        TIFFSetField(file, TIFFTAG_PHOTOMETRIC, samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
        TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
        if (describe) describe(file);
        const bool is_tiled = TIFFIsTiled(file) != 0;
        if (!is_tiled) TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, 16);
        uint16_t planar = 0;
        TIFFGetField(file, TIFFTAG_PLANARCONFIG, &planar);
        const int together = planar == PLANARCONFIG_CONTIG ? samples : 1;
        const int width = is_tiled ? 16 : 20;
        for (int plane = 0; plane < samples / together; ++plane) {
            for (int block = 0; block < (is_tiled ? 4 : 2); ++block) {
                const glm::ivec2 corner(block / 2 * 16, block % 2 * 16);
                const int count = width * (is_tiled || corner.y == 0 ? 16 : 2) * together;
                std::vector<Sample> values(count);
                for (int i = 0; i < count; ++i) {
                    const int value = corner.x + i / together % width + 2 * (corner.y + i / together / width) +
                                      50 * (plane + i % together);
                    values[i] = static_cast<Sample>(value);
                }
                if (is_tiled) TIFFWriteTile(file, values.data(), corner.x, corner.y, 0, plane);
                if (!is_tiled)
                    TIFFWriteEncodedStrip(file, 2 * plane + block, values.data(), std::ssize(values) * sizeof(Sample));
            }
        }
        TIFFClose(file);
        return read_image(files / "i.tif");
    }

    Scratch files;
    const Channels kOrange = {{"R", 0.8f}, {"G", 0.4f}, {"B", 0.2f}};
};

TEST_F(ImageKinds, OfAnExrsLayersTheBeautyIsTakenAndNamed) {
    const vec4 orange(0.8f, 0.4f, 0.2f, 1);
    const Image layered = exr({4, 2}, {{"",
                                        {{"View.AO.R", 0.1f},
                                         {"View.Combined.R", 0.8f},
                                         {"View.Combined.G", 0.4f},
                                         {"View.Combined.B", 0.2f},
                                         {"View.Depth.Z", 5}}}});
    EXPECT_EQ(layered.get(7), orange);
    EXPECT_TRUE(contains(layered.remark, "'View.Combined'"));
    EXPECT_EQ(exr({4, 2}, {{"", {{"r", 0.8f}, {"g", 0.4f}, {"b", 0.2f}}}}).get(7), orange);
    EXPECT_EQ(exr({4, 2}, {{"albedo", {{"R", 1}}}, {"beauty", kOrange}}).get(7), orange);
    EXPECT_EQ(exr({4, 2}, {{"", {{"Y", 0.5f}, {"A", 0.25f}}}}).get(7), vec4(0.5f, 0.5f, 0.5f, 0.25f));
}

TEST_F(ImageKinds, AnExrsDisplayWindowIsThePicture) {
    const Image overscan = exr({4, 2, Imath::Box2i({-3, -2}, {8, 5})}, {{"", kOrange}});
    ASSERT_EQ(overscan.texel_count(), 8U);
    for (size_t i = 0; i < 8; ++i) EXPECT_EQ(overscan.get(i).x, 0.8f);
    const Image cropped = exr({4, 2, Imath::Box2i({1, 1}, {1, 1})}, {{"", kOrange}});
    for (size_t i = 0; i < 8; ++i) EXPECT_EQ(cropped.get(i).x, i == 5 ? 0.8f : 0);
}

TEST_F(ImageKinds, AnExrsColoursBecomeSrgb) {
    Imf::Header aces(4, 2);
    Imf::addChromaticities(aces, {{0.7347f, 0.2653f}, {0, 1}, {0.0001f, -0.077f}, {0.32168f, 0.33767f}});
    EXPECT_TRUE(near(exr(aces, {{"", {{"R", 0.4397f}, {"G", 0.0898f}, {"B", 0.0175f}}}}).get(0), {1, 0, 0}, 2e-3f));
    {
        const std::vector<Imf::Rgba> texels(64, {0.8f, 0.2f, 0.1f});
        Imf::RgbaOutputFile file((files / "yc.exr").c_str(), 8, 8, Imf::WRITE_YC);
        file.setFrameBuffer(texels.data(), 1, 8);
        file.writePixels(8);
    }
    EXPECT_TRUE(near(read_image(files / "yc.exr").get(20), {0.8f, 0.2f, 0.1f}, 0.01f));
}

TEST_F(ImageKinds, TiffsKeepTheirDepthInAnyLayout) {
    const auto expect_counting = [](const Image& image, float white, vec4 steps) {
        ASSERT_EQ(image.texel_count(), 360U);
        for (size_t i = 0; i < 360; ++i) {
            const size_t count = i % 20 + 2 * (i / 20);
            const vec4 expected = (static_cast<float>(count) + 50.0f * steps) / white;
            ASSERT_TRUE(near(image.get(i), expected, 1e-5f)) << i;
            ASSERT_NEAR(image.get(i).w, image.has_alpha ? expected.w : 1, 1e-6f) << i;
        }
    };
    const auto compressed = [](TIFF* file) { TIFFSetField(file, TIFFTAG_COMPRESSION, COMPRESSION_LZW); };
    const auto in_planes_and_tiles = [](TIFF* file) {
        TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
        TIFFSetField(file, TIFFTAG_TILEWIDTH, 16);
        TIFFSetField(file, TIFFTAG_TILELENGTH, 16);
    };
    expect_counting(tiff<uint8_t>(1), 255, vec4(0));
    expect_counting(tiff<uint8_t>(4, compressed), 255, {0, 1, 2, 3});
    expect_counting(tiff<uint16_t>(3, in_planes_and_tiles, "wb"), 65535, {0, 1, 2, 0});
    expect_counting(tiff<float>(3), 1, {0, 1, 2, 0});
    EXPECT_EQ(
        tiff<uint8_t>(1, [](TIFF* file) { TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE); }).get(0),
        vec4(1));
    EXPECT_EQ(
        tiff<uint8_t>(1, [](TIFF* file) { TIFFSetField(file, TIFFTAG_ORIENTATION, ORIENTATION_BOTLEFT); }).get(340).x,
        0);
    const Bytes whole = read_bytes(files / "i.tif");
    for (size_t size = 2; size + 8 < whole.size(); size += 17)
        EXPECT_THROW(decode_image({whole.begin(), whole.begin() + static_cast<ptrdiff_t>(size)}, {"i.tif"}), Error)
            << size;
}

TEST_F(ImageKinds, RadianceFilesMayRunAnyWayAndHaveAnExposure) {
    // Four flat texels, of 1, 2, 4 and 8.
    const auto reds = [&](const std::string& header) {
        const Image image = read_image(files.write(
            "i.hdr", "#?RADIANCE\n" + header + "\n\x80\x80\x80\x81\x80\x80\x80\x82\x80\x80\x80\x83\x80\x80\x80\x84"));
        return vec4(image.get(0).x, image.get(1).x, image.get(2).x, image.get(3).x);
    };
    EXPECT_EQ(reds("\n-Y 2 +X 2"), vec4(1, 2, 4, 8));
    EXPECT_EQ(reds("FORMAT=32-bit_rle_rgbe\n\n+Y 2 +X 2"), vec4(4, 8, 1, 2));
    EXPECT_EQ(reds("\n-X 2 -Y 2"), vec4(4, 1, 8, 2));
    EXPECT_EQ(reds("EXPOSURE=4\nEXPOSURE= 0.5\n\n-Y 1 +X 4"), vec4(0.5f, 1, 2, 4));
}

}  // namespace
}  // namespace blitray::testing
