#include "formats/gltf/primitives.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include "formats/checksum.h"
#include "formats/gltf/draco.h"
#include "formats/polygons.h"

namespace blitray {
namespace {

enum Mode : size_t { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kStrip, kFan };

// The points of curves count as triangles.
size_t triangles_of(size_t indices, size_t mode) {
    if (mode < kTriangles) return indices;
    return mode == kTriangles ? indices / 3 : std::max<size_t>(indices, 2) - 2;
}

// So that their fronts stay outside.
void rewind_mirrored(std::vector<glm::uvec3>& triangles, const std::vector<bool>& is_mirrored) {
    for (glm::uvec3& t : triangles) {
        if (!is_mirrored.empty() && is_mirrored[t.x]) t = {t.x, t.z, t.y};
    }
}

class PrimitiveReader {
public:
    std::vector<bool> is_mirrored;  // of each vertex of a skin, by its joints

    PrimitiveReader(GltfDocument& document, const Json& primitive)
        : document_(document), primitive_(primitive), attributes_(primitive.required("attributes")) {
        if (const Json& extension = primitive["extensions"]["KHR_draco_mesh_compression"])
            draco_ = decode_draco(document, primitive, extension);
    }

    Mesh read_vertices(const Pose& pose) {
        mesh_.positions = attribute<3>(attributes_["POSITION"]);
        mesh_.normals = attribute<3>(attributes_["NORMAL"]);
        if (!mesh_.normals.empty()) mesh_.tangents = attribute<4>(attributes_["TANGENT"]);
        mesh_.uvs = attribute<2>(attributes_["TEXCOORD_0"]);
        mesh_.second_uvs = attribute<2>(attributes_["TEXCOORD_1"]);
        for (int set = 2; const Json& further = attributes_[fmt::format("TEXCOORD_{}", set)]; ++set) {
            std::vector<vec4>& values = mesh_.named_attributes[fmt::format("uv{}", set)];
            for (const vec2 uv : attribute<2>(further)) values.emplace_back(uv.x, 1 - uv.y, 0, 1);
        }
        mesh_.colors = attribute<4>(attributes_["COLOR_0"]);
        morph(pose.morph_weights);
        if (!pose.joints.empty() && attributes_["JOINTS_0"]) skin(pose.joints);
        return std::move(mesh_);
    }

    std::vector<uint32_t> read_indices(size_t vertex_count, size_t mode) {
        std::vector<uint32_t> indices = std::move(draco_.indices);
        if (indices.empty() && primitive_["indices"]) {
            indices = document_.integers(primitive_["indices"]).values;
        } else if (indices.empty()) {
            indices.resize(vertex_count);
            std::iota(indices.begin(), indices.end(), 0u);
        }
        for (const uint32_t index : indices) {
            if (index < vertex_count) continue;
            (primitive_["indices"] ? primitive_["indices"] : primitive_)
                .refuse(fmt::format("vertex index {} is out of range: there are {} vertices", index, vertex_count));
        }
        document_.budget().spend(Cost::of_triangles(triangles_of(indices.size(), mode)), primitive_.location());
        return indices;
    }

    Mesh read_curves(const Mesh& vertices, size_t mode) {
        std::vector<uint32_t> indices = read_indices(vertices.positions.size(), mode);
        if (mode == kLines) indices.resize(indices.size() / 2 * 2);
        if (indices.empty()) return {};
        if (mode == kLineLoop) indices.push_back(indices[0]);
        const size_t strands = mode == kPoints ? 0 : (mode == kLines ? indices.size() / 2 : 1);
        return as_curves(vertices, indices, std::vector<uint32_t>(strands, mode == kLines ? 2 : indices.size()));
    }

    std::vector<glm::uvec3> read_triangles(size_t vertex_count) {
        const size_t mode = draco_.indices.empty() ? primitive_["mode"].count(kTriangles) : kTriangles;
        const std::vector<uint32_t> indices = read_indices(vertex_count, mode);
        std::vector<glm::uvec3> triangles;
        for (size_t i = 2; i < indices.size(); i += mode == kTriangles ? 3 : 1) {
            const size_t swap = mode == kStrip ? i % 2 : 0;
            triangles.emplace_back(indices[mode == kFan ? 0 : i - 2], indices[i - 1 + swap], indices[i - swap]);
        }
        return triangles;
    }

private:
    template <int N>
    std::vector<glm::vec<N, float>> attribute(const Json& accessor, bool may_be_compressed = true,
                                              float missing_fourth = 1) {
        if (!accessor) return {};
        const auto compressed = draco_.attributes.find(accessor.key());
        const Elements<float> elements = may_be_compressed && compressed != draco_.attributes.end()
                                             ? compressed->second
                                             : document_.floats(accessor);
        if (elements.width != N && (N != 4 || elements.width != 3))
            accessor.refuse(fmt::format("{} needs {} numbers a vertex, not {}", accessor.key(), N, elements.width));
        if (vertex_count_ && elements.count() != *vertex_count_) {
            accessor.refuse(
                fmt::format("{} has {} entries for {} vertices", accessor.key(), elements.count(), *vertex_count_));
        }
        vertex_count_ = elements.count();
        std::vector<glm::vec<N, float>> result(elements.count(), glm::vec<N, float>(missing_fourth));
        for (size_t i = 0; i < result.size(); ++i)
            std::copy_n(&elements.values[i * elements.width], elements.width, &result[i].x);
        return result;
    }

    void morph(const std::vector<float>& weights) {
        const std::vector<Json>& targets = primitive_["targets"].items();
        for (size_t t = 0; t < std::min(targets.size(), weights.size()); ++t) {
            if (weights[t] == 0) continue;
            const auto displace = [&]<int N>(std::vector<glm::vec<N, float>>& values, std::string_view name) {
                const auto shifts = attribute<N>(targets[t][name], false, 0);
                for (size_t i = 0; i < std::min(values.size(), shifts.size()); ++i) values[i] += weights[t] * shifts[i];
            };
            displace(mesh_.positions, "POSITION");
            displace(mesh_.normals, "NORMAL");
            displace(mesh_.tangents, "TANGENT");
            displace(mesh_.uvs, "TEXCOORD_0");
            displace(mesh_.second_uvs, "TEXCOORD_1");
            displace(mesh_.colors, "COLOR_0");
        }
    }

    void skin(const std::vector<glm::mat4>& joints) {
        std::vector<glm::mat4> blended(mesh_.positions.size(), glm::mat4(0));
        for (int set = 0; attributes_[fmt::format("JOINTS_{}", set)]; ++set) {
            const Json& joint_accessor = attributes_[fmt::format("JOINTS_{}", set)];
            const std::vector<vec4> indices = attribute<4>(joint_accessor);
            const std::vector<vec4> weights = attribute<4>(attributes_.required(fmt::format("WEIGHTS_{}", set)));
            for (size_t i = 0; i < 4 * blended.size(); ++i) {
                const float joint = indices[i / 4][static_cast<int>(i % 4)];
                const float weight = weights[i / 4][static_cast<int>(i % 4)];
                if (weight == 0) continue;
                if (!(joint >= 0 && joint < static_cast<float>(joints.size()))) {
                    joint_accessor.refuse(
                        fmt::format("joint index {} is out of range: there are {}", joint, joints.size()));
                }
                blended[i / 4] += joints[static_cast<size_t>(joint)] * weight;
            }
        }
        for (size_t i = 0; i < blended.size(); ++i) {
            // The last entry is the sum of the weights.
            const glm::mat4 matrix = blended[i][3][3] > 0 ? blended[i] / blended[i][3][3] : glm::mat4(1);
            is_mirrored.push_back(determinant(glm::mat3(matrix)) < 0);
            mesh_.positions[i] = matrix * vec4(mesh_.positions[i], 1);
            if (!mesh_.normals.empty()) mesh_.normals[i] = mesh_.normals[i] * glm::inverse(glm::mat3(matrix));
            if (!mesh_.tangents.empty())
                mesh_.tangents[i] = vec4(glm::mat3(matrix) * vec3(mesh_.tangents[i]),
                                         is_mirrored.back() ? -mesh_.tangents[i].w : mesh_.tangents[i].w);
        }
    }

    GltfDocument& document_;
    const Json& primitive_;
    const Json& attributes_;
    DracoPrimitive draco_;
    std::optional<size_t> vertex_count_;
    Mesh mesh_;
};

bool is_compressed(const Json& primitive) {
    return static_cast<bool>(primitive["extensions"]["KHR_draco_mesh_compression"]);
}

}  // namespace

GltfPrimitives::GltfPrimitives(GltfDocument& document) : document_(document) {
    for (const Json& mesh : document.root()["meshes"].items()) {
        for (const Json& primitive : mesh["primitives"].items())
            ++users_of_positions_[key_of_data(primitive["attributes"]["POSITION"])];
    }
}

// Some exporters give each primitive accessors of its own for the same bytes.
std::string GltfPrimitives::key_of_data(const Json& index) const {
    const std::vector<Json>& accessors = document_.root()["accessors"].items();
    if (!index || index.count() >= accessors.size()) return "";  // it is refused if it is ever read
    const Json& accessor = accessors[index.count()];
    if (accessor["sparse"] || !accessor["bufferView"]) return std::to_string(index.count());
    return fmt::format("{} {} {} {} {} {}", accessor["bufferView"].count(), accessor["byteOffset"].count(),
                       accessor["count"].count(), accessor["componentType"].count(), accessor["type"].text(),
                       accessor["normalized"].flag(false));
}

std::string GltfPrimitives::key_of_vertices(const Json& primitive) const {
    std::string key;
    const auto add = [&](const Json& attributes) {
        for (const Json& index : attributes.items())
            key += fmt::format("{}={},", quote(index.key()), key_of_data(index));
        key += ';';
    };
    add(primitive["attributes"]);
    for (const Json& target : primitive["targets"].items()) add(target);
    return key;
}

size_t GltfPrimitives::triangle_count(const Json& primitive) const {
    const Json& corners = primitive["indices"] ? primitive["indices"] : primitive["attributes"]["POSITION"];
    return triangles_of(document_.element_count(corners), primitive["mode"].count(kTriangles));
}

Mesh GltfPrimitives::read(const Json& primitive, const Pose& pose) {
    const size_t mode = primitive["mode"].count(kTriangles);
    const Json& positions = primitive["attributes"]["POSITION"];
    if (mode > kFan) primitive["mode"].refuse(fmt::format("there is no primitive mode {}", mode));
    if (!positions) {
        document_.warnings().add(primitive.location(), "a primitive without positions is not drawn");
        return {};
    }
    PrimitiveReader reader(document_, primitive);
    if (is_compressed(primitive) || !primitive["indices"] || users_of_positions_[key_of_data(positions)] == 1) {
        Mesh mesh = reader.read_vertices(pose);
        if (mode < kTriangles) mesh = reader.read_curves(mesh, mode);
        if (mode >= kTriangles) mesh.triangles = reader.read_triangles(mesh.positions.size());
        rewind_mirrored(mesh.triangles, reader.is_mirrored);
        drop_non_finite(mesh, positions.location(), document_.warnings());
        return mesh;
    }
    const auto [entry, is_new] = shared_.try_emplace(key_of_vertices(primitive));
    SharedVertices& shared = entry->second;
    if (is_new || shared.pose != pose) {
        shared = {pose, reader.read_vertices(pose)};
        shared.is_mirrored = std::move(reader.is_mirrored);
        shared.checksum = vertex_checksum(shared.mesh);
    }
    if (mode < kTriangles) {
        Mesh curves = reader.read_curves(shared.mesh, mode);
        drop_non_finite(curves, positions.location(), document_.warnings());
        return curves;
    }
    std::vector<glm::uvec3> triangles = reader.read_triangles(shared.mesh.positions.size());
    rewind_mirrored(triangles, shared.is_mirrored);
    const uint32_t checksum = mesh_checksum(shared.checksum, triangles);
    Mesh mesh = with_used_vertices(shared.mesh, std::move(triangles));
    mesh.checksum_in_file = checksum;
    drop_non_finite(mesh, positions.location(), document_.warnings());
    return mesh;
}

}  // namespace blitray
