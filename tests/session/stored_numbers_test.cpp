// Numbers in stored files that are out of all proportion.
#include <sys/resource.h>

#include "formats/images/exr.h"
#include "session/stored_header.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST(StoredNumbers, ThatDoNotFitAreDamage) {
    const auto header =
        parse_stored_header(R"({"a": 4294967295, "b": 4294967296, "c": [1e10, -1, 0.5], "noise": -2.5})", "noise");
    EXPECT_EQ(header.dump(), R"({"a":4294967295,"b":null,"c":[null,null,null],"noise":-2.5})");
    EXPECT_TRUE(parse_stored_header(R"({"noise": 1e300})", "noise").at("noise").is_null());
}

TEST(StoredNumbers, AnExrAttributeTakesNoMoreMemoryThanItsFileHas) {
    std::string file = encode_image(Image(2, 2, kTexelsRgba32f), ImageFormat::exr, {{"note", "text"}});
    const size_t size_at = file.find("note") + sizeof "note" + sizeof "string";
    ASSERT_EQ(file[size_at], 4);
    file[size_at + 3] = 0x7f;
    const auto peak_kilobytes = [] {
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        return usage.ru_maxrss;
    };
    const auto before = peak_kilobytes();
    EXPECT_THROW(decode_exr_channels({file.begin(), file.end()}, {"part.exr"}), Error);
    EXPECT_LT(peak_kilobytes() - before, 100'000);
}

}  // namespace
}  // namespace blitray::testing
