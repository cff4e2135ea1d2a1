// UTF-16 in all the forms that files have it.
#include "formats/files.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

Bytes in_utf16(std::u16string_view text, bool big_endian) {
    Bytes bytes;
    for (const char16_t unit : text) {
        bytes.push_back(big_endian ? unit >> 8 : unit & 0xff);
        bytes.push_back(big_endian ? unit & 0xff : unit >> 8);
    }
    return bytes;
}

TEST(Utf16, IsReadAndWrittenInEitherOrderWithOrWithoutAMark) {
    for (const bool big_endian : {false, true}) {
        for (const std::u16string mark : {u"", u"\ufeff"}) {
            const Bytes file = in_utf16(mark + u"# é 木 😀\r\n", big_endian);
            EXPECT_EQ(decode_text(file), "# é 木 😀\r\n");
            EXPECT_EQ(encode_text_like(as_text(file), decode_text(file)), as_text(file));
        }
    }
}

TEST(Utf16, LosesNothingButBrokenCharacters) {
    const std::u16string filler(50'000, u'a');
    std::u16string text = u"\ufeff";
    for (const char16_t half : {0xd83d, 0xde00, 0xd83d}) text += filler + half;
    Bytes file = in_utf16(text + u"z", false);
    file.push_back('!');
    EXPECT_EQ(decode_text(file), std::string(150'000, 'a') + "z");
}

}  // namespace
}  // namespace blitray::testing
