#include "formats/hair.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/mention.h"
#include "formats/polygons.h"
#include "formats/text_cursor.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

class BinaryCursor {
public:
    BinaryCursor(std::string_view bytes, Location source) : rest_(bytes), source_(std::move(source)) {}

    template <class T>
    std::vector<T> array(size_t count) {
        if (count > rest_.size() / sizeof(T)) throw Error(source_, "the file is cut short");
        std::vector<T> values(count);
        std::copy_n(rest_.data(), count * sizeof(T), reinterpret_cast<char*>(values.data()));
        rest_.remove_prefix(count * sizeof(T));
        return values;
    }

    template <class T>
    T one() {
        return array<T>(1)[0];
    }

private:
    std::string_view rest_;
    Location source_;
};

struct HairHeader {
    std::array<char, 4> magic;
    uint32_t strands, points, arrays;
    uint32_t segments;  // this and the next three hold where there is no such array
    float thickness, transparency;
    vec3 color;
    std::array<char, 88> remark;
};

enum : uint32_t { kHasSegments = 1, kHasPoints = 2, kHasThickness = 4, kHasTransparency = 8, kHasColors = 16 };

// An infinite number starts a strand.
void read_binary_strands(BinaryCursor in, Mesh& mesh) {
    for (auto left = in.one<uint32_t>(); left > 0; --left) {
        const auto first = in.one<float>();
        if (std::isinf(first) || mesh.strand_sizes.empty()) mesh.strand_sizes.push_back(0);
        mesh.positions.push_back(std::isinf(first) ? in.one<vec3>() : vec3(first, in.one<vec2>()));
        ++mesh.strand_sizes.back();
    }
}

void read_text_strands(TextCursor text, bool has_radii, Mesh& mesh) {
    for (bool goes_on = false; !text.at_end(); text.next_line()) {
        if (text.peek_word().empty()) {
            goes_on = false;
            continue;
        }
        if (!std::exchange(goes_on, true)) mesh.strand_sizes.push_back(0);
        ++mesh.strand_sizes.back();
        vec3& position = mesh.positions.emplace_back();
        for (int axis = 0; axis < 3; ++axis) position[axis] = static_cast<float>(text.number_or_nan(text.word()));
        if (has_radii) mesh.radii.push_back(static_cast<float>(text.number_or_nan(text.word())));
    }
}

}  // namespace

Scene import_hair(const fs::path& file, Loading& loading) {
    const Named named{file.stem().string(), {file.string()}};
    const Bytes bytes = loading.read_bytes(file);
    if (!as_text(bytes).starts_with("HAIR"))
        throw Error(named.origin, "this is no .hair file: it does not start with 'HAIR'");
    BinaryCursor in(as_text(bytes), named.origin);
    const auto header = in.one<HairHeader>();
    const auto count_if = [&](uint32_t array, uint32_t count) { return (header.arrays & array) != 0 ? count : 0; };
    if (count_if(kHasPoints, 1) == 0 || header.strands > header.points)
        throw Error(named.origin, "the file has no points, or fewer than it has strands");

    const auto mesh = std::make_shared<Mesh>();
    const std::vector<uint16_t> segments = in.array<uint16_t>(count_if(kHasSegments, header.strands));
    mesh->basis = CurveBasis::linear;
    mesh->positions = in.array<vec3>(header.points);
    loading.budget.spend(Cost::of_triangles(header.points) + Cost::of_nodes(1), named.origin);
    for (size_t i = 0; i < header.strands; ++i)
        mesh->strand_sizes.push_back(1 + (segments.empty() ? std::min(header.segments, header.points) : segments[i]));
    if (const size_t used = std::reduce(mesh->strand_sizes.begin(), mesh->strand_sizes.end(), size_t{0});
        used != header.points)
        throw Error(named.origin,
                    fmt::format("its strands have {} points, and its header says {}", used, header.points));
    mesh->radii = in.array<float>(count_if(kHasThickness, header.points));
    mesh->radii.resize(header.points, header.thickness);
    for (float& radius : mesh->radii) radius /= 2;
    if (!in.array<float>(count_if(kHasTransparency, header.points)).empty() || header.transparency > 0)
        mention_ignored(loading.warnings, named.origin, "the transparency of hair, which lets light through anyway,");
    for (const vec3 color : in.array<vec3>(count_if(kHasColors, header.points))) mesh->colors.emplace_back(color, 1);
    drop_non_finite(*mesh, named.origin, loading.warnings);

    SceneMaterial material{named};
    material.hair = true;
    material.color = {mesh->colors.empty() && is_finite(header.color) ? glm::clamp(header.color, 0.0f, 1.0f) : vec3(1)};
    material.roughness = {0.3f};
    material.ior = {1.55f};
    Scene scene;
    Node& node = scene.nodes.emplace_back(Node{named, Shape::mesh});
    node.mesh = mesh;
    node.imported_material = append(scene.materials, std::move(material));
    return scene;
}

Mesh read_strands(const fs::path& file, std::optional<float> radius, Loading& loading) {
    constexpr std::string_view kBinary = "BINARY_HAIR";
    const Location source{file.string()};
    const Bytes bytes = loading.read_bytes(file);
    Mesh mesh;
    mesh.basis = CurveBasis::linear;
    if (radius && as_text(bytes).starts_with(kBinary)) {
        read_binary_strands({as_text(bytes).substr(kBinary.size()), source}, mesh);
    } else {
        read_text_strands({source.file, decode_text(bytes)}, !radius, mesh);
    }
    loading.budget.spend(Cost::of_triangles(mesh.positions.size()), source);
    mesh.radii.resize(mesh.positions.size(), radius.value_or(0));
    drop_non_finite(mesh, source, loading.warnings);
    return mesh;
}

}  // namespace blitray
