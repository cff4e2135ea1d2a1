#include "formats/images/exr_input.h"

#include <ImfHeader.h>
#include <ImfThreading.h>
#include <ImfVersion.h>
#include <ImfXdr.h>
#include <tbb/task_arena.h>

namespace blitray {

void start_exr_library() {
    [[maybe_unused]] static const bool started = [] {
        Imf::staticInitialize();
        Imf::setGlobalThreadCount(tbb::this_task_arena::max_concurrency());
        Imf::Header::setMaxImageSize(kMaxImageSide, kMaxImageSide);
        Imf::Header::setMaxTileSize(kMaxImageSide, kMaxImageSide);
        return true;
    }();
}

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

}  // namespace blitray
