// Scenes against the pictures that Mitsuba and Tungsten made of them.
#include "formats/images/image_file.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(References);

// The image mean within 1%, and each block of 16 x 16 within 2% plus our noise.
void expect_like_reference(Device& device, const std::string& scene_file, const std::string& reference_file,
                           std::vector<std::string> settings) {
    SCOPED_TRACE(reference_file);
    const Image reference = read_image(data_folder() / "scenes" / reference_file);
    settings.push_back(fmt::format("render.size={},{}", reference.width, reference.height));
    settings.emplace_back(&device == &cpu() ? "render.spp=16" : "render.spp=1024");
    const Picture picture = render(device, Scratch().load(data_folder() / "scenes" / scene_file, settings));
    const size_t columns = reference.width / 16;
    std::vector<glm::dvec3> blocks(columns * (reference.height / 16));  // ours, theirs, our variance
    glm::dvec3 theirs(0);
    for (size_t i = 0; i < reference.texel_count(); ++i) {
        blocks.at(i / reference.width / 16 * columns + i % reference.width / 16) +=
            glm::dvec3(luminance(picture.pixels[i].color), luminance(reference.get(i)), picture.pixels[i].variance);
        theirs += vec3(reference.get(i));
    }
    EXPECT_TRUE(near(mean(picture), theirs / static_cast<double>(reference.texel_count()), 0.01f));
    for (size_t i = 0; i < blocks.size(); ++i)
        EXPECT_NEAR(blocks[i].x, blocks[i].y, 0.02 * blocks[i].y + 4 * std::sqrt(blocks[i].z) + 1e-3) << "block " << i;
}

TEST_P(References, IgnisScenesMatchMitsubas) {
    SKIP_WITHOUT_DATA();
    for (const std::string name : {"point", "emissive-plane"}) {
        expect_like_reference(device(), "ignis-evaluation/" + name + ".xml",
                              "ignis-evaluation/references/ref-" + name + "-4096.exr", {});
    }
    expect_like_reference(device(), "ignis-evaluation/plane.xml", "ignis-evaluation/references/ref-plane-d1-4096.exr",
                          {"render.bounces=0"});
    expect_like_reference(device(), "ignis-evaluation/plane.xml", "ignis-evaluation/references/ref-plane-d6-4096.exr",
                          {});
}

TEST_P(References, TheCornellBoxMatchesTungstensInBothForms) {
    SKIP_WITHOUT_DATA();
    for (const char* form : {"cornell-box/scene-v4.pbrt", "cornell-box/scene_v3.xml"}) {
        // The reference was reduced from four times the size, which leaves a box filter.
        expect_like_reference(device(), form, "cornell-box/reference-quarter.exr", {"render.filter=box"});
    }
}

TEST(PublicScenes, HaveOneFramingInPbrtAndMitsubaForm) {
    SKIP_WITHOUT_DATA();
    for (const char* name : {"staircase2", "veach-mis", "veach-bidir"}) {
        const auto camera = [&](const char* form) {
            return pack(Scratch().load(data_folder() / "scenes" / name / form)).camera;
        };
        const Camera pbrt = camera("scene-v4.pbrt");
        const Camera mitsuba = camera("scene_v3.xml");
        EXPECT_TRUE(near(pbrt.position, mitsuba.position, 1e-4f)) << name;
        EXPECT_TRUE(near(pbrt.frame.x * pbrt.half_size.x, mitsuba.frame.x * mitsuba.half_size.x, 1e-3f)) << name;
        EXPECT_TRUE(near(pbrt.frame.y * pbrt.half_size.y, mitsuba.frame.y * mitsuba.half_size.y, 1e-3f)) << name;
    }
}

}  // namespace
}  // namespace blitray::testing
