#include "formats/mitsuba/serialized.h"

#include <fmt/format.h>

#include "formats/inflate.h"

namespace blitray {
namespace {

enum : uint32_t { kHasNormals = 0x1, kHasUvs = 0x2, kHasColors = 0x8, kFaceNormals = 0x10, kDoubles = 0x2000 };

class ByteReader {
public:
    ByteReader(const Bytes& bytes, const Location& source) : bytes_(bytes), source_(source) {}

    void seek(uint64_t position) { position_ = position; }

    void need(uint64_t count, size_t size) const {
        if (position_ > bytes_.size() || count > (bytes_.size() - position_) / size)
            throw Error(source_, "the serialized mesh is cut short or damaged");
    }

    template <class T>
    T read() {
        need(1, sizeof(T));
        T value;
        memcpy(&value, &bytes_[position_], sizeof value);
        position_ += sizeof value;
        return value;
    }

    template <int N>
    std::vector<glm::vec<N, float>> vectors(uint64_t count, bool doubles) {
        need(count, N * (doubles ? sizeof(double) : sizeof(float)));
        std::vector<glm::vec<N, float>> values(count);
        for (auto& value : values) {
            for (int i = 0; i < N; ++i) value[i] = doubles ? static_cast<float>(read<double>()) : read<float>();
        }
        return values;
    }

private:
    const Bytes& bytes_;
    const Location& source_;
    uint64_t position_ = 0;
};

}  // namespace

// Each mesh is a header and a zlib stream. The file ends with their offsets and their count.
SerializedMesh parse_serialized(const Bytes& file, size_t index, const Location& source, Budget& budget) {
    ByteReader outer(file, source);
    const auto magic = outer.read<uint16_t>();
    const auto version = outer.read<uint16_t>();
    if (magic != 0x041c || (version != 3 && version != 4))
        throw Error(source, "this is no serialized mesh of version 3 or 4");
    uint64_t start = 0;
    if (index > 0) {
        outer.seek(file.size() - 4);
        const auto count = outer.read<uint32_t>();
        if (index >= count)
            throw Error(source, fmt::format("shape index {} is out of range: there are {}", index, count));
        outer.seek(file.size() - 4 - (count - index) * (version == 4 ? 8 : 4));
        start = version == 4 ? outer.read<uint64_t>() : outer.read<uint32_t>();
        outer.seek(start);
        outer.need(1, 4);
    }
    const Bytes bytes = inflate_bytes(std::span(file).subspan(start + 4), source, budget);
    ByteReader in(bytes, source);
    const auto flags = in.read<uint32_t>();
    while (version == 4 && in.read<char>() != 0) {  // its name
    }
    const auto vertices = in.read<uint64_t>();
    const auto triangles = in.read<uint64_t>();
    const bool doubles = (flags & kDoubles) != 0;
    Mesh mesh;
    mesh.positions = in.vectors<3>(vertices, doubles);
    if ((flags & kHasNormals) != 0) mesh.normals = in.vectors<3>(vertices, doubles);
    if ((flags & kHasUvs) != 0) mesh.uvs = in.vectors<2>(vertices, doubles);
    if ((flags & kHasColors) != 0) in.vectors<3>(vertices, doubles);
    in.need(triangles, sizeof(glm::uvec3));
    budget.spend(Cost::of_triangles(triangles), source);
    mesh.triangles.resize(triangles);
    for (glm::uvec3& triangle : mesh.triangles) {
        for (int c = 0; c < 3; ++c) {
            triangle[c] = in.read<uint32_t>();
            if (triangle[c] >= vertices)
                throw Error(source, fmt::format("vertex index {} is out of range: there are {} vertices", triangle[c],
                                                vertices));
        }
    }
    return {std::move(mesh), (flags & kFaceNormals) != 0};
}

}  // namespace blitray
