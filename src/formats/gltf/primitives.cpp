#include "formats/gltf/primitives.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include "formats/gltf/draco.h"

namespace blitray {
namespace {

enum Mode : size_t { kTriangles = 4, kStrip = 5, kFan = 6 };

class PrimitiveReader {
public:
    PrimitiveReader(GltfDocument& document, const Json& primitive)
        : document_(document), primitive_(primitive), attributes_(primitive.required("attributes")) {
        if (const Json& extension = primitive["extensions"]["KHR_draco_mesh_compression"])
            draco_ = decode_draco(document, primitive, extension);
    }

    Mesh read(const Pose& pose) {
        mesh_.positions = attribute<3>(attributes_["POSITION"]);
        mesh_.normals = attribute<3>(attributes_["NORMAL"]);
        if (!mesh_.normals.empty()) mesh_.tangents = attribute<4>(attributes_["TANGENT"]);
        mesh_.uvs = attribute<2>(attributes_["TEXCOORD_0"]);
        mesh_.second_uvs = attribute<2>(attributes_["TEXCOORD_1"]);
        mesh_.colors = attribute<4>(attributes_["COLOR_0"]);
        morph(pose.morph_weights);
        if (!pose.joints.empty() && attributes_["JOINTS_0"]) skin(pose.joints);
        const auto bad =
            std::find_if(mesh_.positions.begin(), mesh_.positions.end(), [](vec3 p) { return !is_finite(p); });
        if (bad != mesh_.positions.end())
            attributes_["POSITION"].refuse(
                fmt::format("the position of vertex {} is not finite", bad - mesh_.positions.begin()));
        connect();
        return std::move(mesh_);
    }

private:
    // A missing fourth number is 1.
    template <int N>
    std::vector<glm::vec<N, float>> attribute(const Json& accessor, bool may_be_compressed = true) {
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
        std::vector<glm::vec<N, float>> result(elements.count(), glm::vec<N, float>(1));
        for (size_t i = 0; i < result.size(); ++i)
            std::copy_n(&elements.values[i * elements.width], elements.width, &result[i].x);
        return result;
    }

    void morph(const std::vector<float>& weights) {
        const std::vector<Json>& targets = primitive_["targets"].items();
        for (size_t t = 0; t < std::min(targets.size(), weights.size()); ++t) {
            if (weights[t] == 0) continue;
            const auto displace = [&](auto& values, std::string_view name) {
                const std::vector<vec3> shifts = attribute<3>(targets[t][name], false);
                for (size_t i = 0; i < std::min(values.size(), shifts.size()); ++i) {
                    for (int c = 0; c < 3; ++c) values[i][c] += weights[t] * shifts[i][c];
                }
            };
            displace(mesh_.positions, "POSITION");
            displace(mesh_.normals, "NORMAL");
            displace(mesh_.tangents, "TANGENT");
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
            mesh_.positions[i] = matrix * vec4(mesh_.positions[i], 1);
            if (!mesh_.normals.empty()) mesh_.normals[i] = mesh_.normals[i] * glm::inverse(glm::mat3(matrix));
            if (!mesh_.tangents.empty())
                mesh_.tangents[i] = vec4(glm::mat3(matrix) * vec3(mesh_.tangents[i]), mesh_.tangents[i].w);
        }
    }

    void connect() {
        std::vector<uint32_t> indices = std::move(draco_.indices);
        const size_t mode = indices.empty() ? primitive_["mode"].count(kTriangles) : kTriangles;
        if (indices.empty() && primitive_["indices"]) {
            indices = document_.integers(primitive_["indices"]).values;
        } else if (indices.empty()) {
            indices.resize(mesh_.positions.size());
            std::iota(indices.begin(), indices.end(), 0u);
        }
        for (const uint32_t index : indices) {
            if (index < mesh_.positions.size()) continue;
            (primitive_["indices"] ? primitive_["indices"] : primitive_)
                .refuse(fmt::format("vertex index {} is out of range: there are {} vertices", index,
                                    mesh_.positions.size()));
        }
        for (size_t i = 2; i < indices.size(); i += mode == kTriangles ? 3 : 1) {
            const size_t swap = mode == kStrip ? i % 2 : 0;
            mesh_.triangles.emplace_back(indices[mode == kFan ? 0 : i - 2], indices[i - 1 + swap], indices[i - swap]);
        }
    }

    GltfDocument& document_;
    const Json& primitive_;
    const Json& attributes_;
    DracoPrimitive draco_;
    std::optional<size_t> vertex_count_;
    Mesh mesh_;
};

}  // namespace

Mesh read_primitive(GltfDocument& document, const Json& primitive, const Pose& pose) {
    const size_t mode = primitive["mode"].count(kTriangles);
    if (mode > kFan) primitive["mode"].refuse(fmt::format("there is no primitive mode {}", mode));
    if (mode < kTriangles || !primitive["attributes"]["POSITION"]) {
        document.warnings().add(primitive.location(), "points, lines and primitives without positions are not drawn");
        return {};
    }
    return PrimitiveReader(document, primitive).read(pose);
}

}  // namespace blitray
