#include "formats/stl.h"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include "formats/files.h"
#include "formats/mention.h"
#include "formats/polygons.h"
#include "formats/text_cursor.h"

namespace blitray {
namespace {

constexpr size_t kStlHeaderBytes = 84;
constexpr size_t kFacetBytes = 50;

// Facets' normals are not read: their corners run counter-clockwise, and say the same.
struct Facets {
    std::vector<glm::dvec3> corners;               // three for each
    std::vector<std::pair<Named, size_t>> solids;  // each with its first corner
};

size_t claimed_facets(const Bytes& bytes) {
    uint32_t count = 0;
    if (bytes.size() >= kStlHeaderBytes) memcpy(&count, &bytes[kStlHeaderBytes - sizeof count], sizeof count);
    return count;
}

Facets read_binary_facets(const Bytes& bytes, const Location& source, Loading& loading) {
    const size_t count = claimed_facets(bytes);
    if (bytes.size() < kStlHeaderBytes + kFacetBytes * count)
        throw Error(source, fmt::format("this is no STL file, or it is cut short: {} bytes cannot hold {} triangles",
                                        bytes.size(), count));
    loading.budget.spend(Cost::of_triangles(count), source);
    Facets facets{{}, {{{"", source}, 0}}};
    bool has_colors = false;
    for (size_t i = 0; i < count; ++i) {
        const uint8_t* facet = &bytes[kStlHeaderBytes + kFacetBytes * i];
        vec3 corners[3];
        memcpy(corners, facet + sizeof(vec3), sizeof corners);
        for (const vec3 corner : corners) facets.corners.emplace_back(is_finite(corner) ? corner : vec3(NAN));
        has_colors |= (facet[kFacetBytes - 2] | facet[kFacetBytes - 1]) != 0;
    }
    if (has_colors) mention_ignored(loading.warnings, source, "the colour of STL's facets");
    return facets;
}

Facets read_text_facets(const std::string& contents, const Location& source, Loading& loading) {
    Facets facets;
    TextCursor text(source.file, contents);
    std::vector<glm::dvec3> loop;
    bool is_open = false;
    for (std::string_view word = text.next_word(); !word.empty(); word = text.next_word()) {
        const std::string keyword = lower_case(word);
        if (keyword == "solid") {
            loading.budget.count(Cost::of_nodes(1), text.location_of(word));
            const Location where = text.location_of(word);
            facets.solids.push_back({{std::string(text.rest_of_line()), where}, facets.corners.size()});
        } else if (keyword == "endsolid") {
            text.rest_of_line();
        } else if (keyword == "normal") {
            for (int i = 0; i < 3; ++i) text.word();
        } else if (keyword == "vertex") {
            glm::dvec3& corner = loop.emplace_back();
            for (int i = 0; i < 3; ++i) corner[i] = text.number_or_nan(text.next_word());
        } else if (keyword == "endloop") {
            if (loop.size() < 3) text.refuse(word, "a facet needs three vertices");
            for (size_t i = 2; i < loop.size(); ++i)
                facets.corners.insert(facets.corners.end(), {loop[0], loop[i - 1], loop[i]});
            loop.clear();
        } else if (keyword == "facet" || keyword == "endfacet") {
            is_open = keyword == "facet";
        } else if (keyword == "color") {
            mention_ignored(loading.warnings, text.location_of(word), "STL's 'color'");
            text.rest_of_line();
        } else if (keyword != "outer" && keyword != "loop") {
            text.refuse(word, fmt::format("unknown keyword '{}'; is the file cut short?", shortened(word, 40)));
        }
    }
    if (is_open) text.refuse(text.word(), "the file is cut short in a facet");
    loading.budget.spend(Cost::of_triangles(facets.corners.size() / 3), source);
    return facets;
}

Facets read_facets(const std::filesystem::path& file, Loading& loading) {
    const Bytes bytes = loading.read_bytes(file);
    // A binary file may start with "solid" too.
    if (bytes.size() != kStlHeaderBytes + kFacetBytes * claimed_facets(bytes)) {
        const std::string text = decode_text(bytes);
        if (lower_case(TextCursor("", text).next_word()) == "solid" && text.find('\0') == std::string::npos)
            return read_text_facets(text, {file.string()}, loading);
    }
    return read_binary_facets(bytes, {file.string()}, loading);
}

Mesh welded(std::span<const vec3> corners) {
    std::vector<uint32_t> vertex_of(corners.size());
    Mesh mesh;
    mesh.positions.resize(meshopt_generateVertexRemap(vertex_of.data(), nullptr, corners.size(), corners.data(),
                                                      corners.size(), sizeof(vec3)));
    for (size_t i = 0; i < corners.size(); ++i) mesh.positions[vertex_of[i]] = corners[i];
    for (size_t i = 0; i < corners.size(); i += 3)
        mesh.triangles.emplace_back(vertex_of[i], vertex_of[i + 1], vertex_of[i + 2]);
    return mesh;
}

}  // namespace

Scene import_stl(const std::filesystem::path& file, Loading& loading) {
    const Facets facets = read_facets(file, loading);
    const std::vector<vec3> corners = to_single_precision(facets.corners, {file.string()}, loading.warnings);
    if (corners.empty()) loading.warnings.add({file.string()}, "the file has no faces");
    Scene scene;
    const Index material = append(scene.materials, SceneMaterial{{file.stem().string(), {}}});
    for (size_t i = 0; i < facets.solids.size(); ++i) {
        const auto& [named, first] = facets.solids[i];
        const size_t end = i + 1 < facets.solids.size() ? facets.solids[i + 1].second : corners.size();
        Mesh mesh = welded(std::span(corners).subspan(first, end - first));
        drop_non_finite(mesh, named.origin, loading.warnings);
        Node& node = scene.nodes.emplace_back(Node{named, Shape::mesh});
        if (node.name.empty()) node.name = file.stem().string();
        node.mesh = std::make_shared<Mesh>(std::move(mesh));
        node.imported_material = material;
    }
    return scene;
}

}  // namespace blitray
