// Damaged files are errors, and odd ones are warned of.
#include <stb_image_write.h>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "formats/line_counter.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

Image noise_image(uint32_t width, uint32_t height, uint32_t format) {
    Random random(width);
    Image image(width, height, format);
    for (size_t i = 0; i < image.texel_count(); ++i) image.set(i, vec4(random.point(), i / 4 % 2, 1));
    return image;
}

std::string stb_encoded(const Image& image, const std::string& kind) {
    std::string file;
    const auto append = [](void* text, void* data, int size) {
        static_cast<std::string*>(text)->append(static_cast<char*>(data), size);
    };
    stbi_write_tga_with_rle = kind == "rle" ? 1 : 0;
    (kind == "bmp" ? stbi_write_bmp_to_func : stbi_write_tga_to_func)(append, &file, image.width, image.height, 4,
                                                                      image.texels.data());
    return file;
}

Image decoded(std::string_view file) { return decode_image({file.begin(), file.end()}, {"image"}); }

std::string refusal_of(std::string_view file) {
    try {
        decoded(file);
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

TEST(DamagedImages, AFileCutAnywhereIsAnError) {
    for (const uint32_t width : {2, 32, 45}) {
        const Image image = noise_image(width, 3, kTexelsRgba8);
        const Image linear = noise_image(width, 3, kTexelsRgba32f);
        std::vector<std::string> encodings = {
            encode_image(image, ImageFormat::png), encode_image(image, ImageFormat::jpeg),
            encode_image(linear, ImageFormat::hdr), encode_image(linear, ImageFormat::pfm),
            encode_image(linear, ImageFormat::exr)};
        for (const char* kind : {"tga", "rle", "bmp"}) {
            encodings.push_back(stb_encoded(image, kind));
            EXPECT_EQ(decoded(encodings.back()).texels, image.texels) << kind;
        }
        for (const std::string& file : encodings) {
            EXPECT_EQ(refusal_of(file), "");
            for (size_t size = 0; size < file.size(); ++size)
                ASSERT_NE(refusal_of(file.substr(0, size)), "")
                    << "format " << &file - encodings.data() << ", " << size << " of " << file.size();
        }
    }
}

TEST(DamagedImages, ASizeThatTheFileCannotHoldIsRefusedByItsHeader) {
    const Image image = noise_image(8, 8, kTexelsRgba8);
    std::string tga = stb_encoded(image, "rle").replace(12, 4, "\0\x40\0\x40", 4);
    std::string bmp = stb_encoded(image, "bmp").replace(18, 8, "\0\x40\0\0\0\x40\0\0", 8);
    std::string jpeg = encode_image(image, ImageFormat::jpeg);
    jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\x40\0\x40\0", 4);
    for (const std::string& file : {tga, bmp, jpeg}) {
        const Bytes bytes(file.begin(), file.end());
        EXPECT_THROW(read_image_header(bytes, bytes.size(), {}), Error);
        EXPECT_TRUE(contains(refusal_of(file), "cut short"));
    }
}

TEST(DamagedImages, SoIsDamageInsideAFileThatEndsProperly) {
    const Image image = noise_image(64, 64, kTexelsRgba8);
    const std::string jpeg = encode_image(image, ImageFormat::jpeg);
    EXPECT_TRUE(contains(refusal_of(jpeg.substr(0, jpeg.size() / 2) + "\xff\xd9"), "cut short or damaged"));
    EXPECT_TRUE(contains(refusal_of(jpeg.substr(0, jpeg.find("\xff\xda")) + "\xff\xd9"), "cut short or damaged"));
    EXPECT_EQ(refusal_of(jpeg + "what a camera appends"), "");
    std::string png = encode_image(image, ImageFormat::png);
    png[png.size() / 2] ^= 1;
    EXPECT_TRUE(contains(refusal_of(png), "damaged"));
}

TEST(OddFiles, AnEmptySceneFileIsWarnedOf) {
    Scratch files;
    files.scene("");
    EXPECT_EQ(files.warnings, std::vector<std::string>{"scene.toml: the file is empty"});
}

TEST(OddFiles, ANullInGltfIsItsDefaultWithAWarning) {
    Scratch files;
    const Scene scene = files.load(files.write("a.gltf", R"({"asset": {"version": "2.0", "extras": {"note": null}},
"accessors": [{"componentType": 5126, "count": 3, "type": "VEC3", "min": [null, null, null]}],
"materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.5, null, 0.25, 1]}}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}], "nodes": [{"mesh": 0}]})"));
    EXPECT_EQ(scene.materials[0].color.factor, vec3(0.5f, 1, 0.25f));
    EXPECT_EQ(files.warnings,
              std::vector<std::string>{"a.gltf:3:66: a null in 'baseColorFactor' is taken as its default"});
}

TEST(LineCounter, GivesTheSamePlacesInAnyOrder) {
    Random random(3);
    std::string text;
    std::vector<std::pair<size_t, glm::ivec2>> places;
    for (glm::ivec2 place(1); text.size() < 20000; place.y++) {
        places.emplace_back(text.size(), place);
        text += random.bits() % 2 == 0 ? "a" : "\u6f22";
        if (random.bits() % 700 != 0) continue;
        text += std::array{"\n", "\r\n", "\r"}[random.bits() % 3];
        place = {place.x + 1, 0};
    }
    LineCounter lines("", text);
    for (int i = 0; i < 2000; ++i) {
        const auto& [offset, place] = places[random.bits() % places.size()];
        ASSERT_EQ(glm::ivec2(lines.locate(offset).line, lines.locate(offset).column), place);
    }
}

}  // namespace
}  // namespace blitray::testing
