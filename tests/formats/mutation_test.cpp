// Whatever happens to a file, it is rendered or refused. tests/fuzz does this at length.
#include "formats/files.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

using Mutations = ::testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(Of, Mutations,
                         ::testing::Values("gltf/model.gltf", "obj/model.obj", "pbrt/scene.pbrt", "ply/text.ply",
                                           "toml/scene.toml", "xml/scene.xml"),
                         [](const auto& test) { return fs::path(test.param).parent_path().string(); });

TEST_P(Mutations, NeverCrashTheReaderOrTheRenderer) {
    const std::string seed = read_text("tests/fuzz/seeds/" + GetParam());
    const std::string_view pieces[] = {"-1", "0",  "1e14", "1e38", "4294967296", "nan", "1e-40",
                                       "[",  "\"", "\n",   "9",    "{}",         "null"};
    Scratch files;
    Random random(1);
    int rendered = 0;
    for (int trial = 0; trial < 400; ++trial) {
        std::string text = seed;
        const size_t at = text.find_first_of(trial % 3 == 0 ? " ,\n" : "0123456789", random.bits() % text.size());
        text.replace(std::min(at, text.size()), trial % 17 == 0 ? text.size() : 1,
                     pieces[random.bits() % std::size(pieces)]);
        try {
            const Scene scene = files.load(files.write("input" + extension_of(GetParam()), text),
                                           {"render.size=4,4", "environment.color=1"});
            Renderer(cpu(), pack(scene)).render_pass({0, 1});
            ++rendered;
        } catch (const Error& error) {
            ASSERT_FALSE(error.location().file.empty()) << error.what();
        }
    }
    EXPECT_GT(rendered, 20);
}

}  // namespace
}  // namespace blitray::testing
