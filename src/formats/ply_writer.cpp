#include <fmt/format.h>

#include "formats/ply.h"

namespace blitray {

std::string encode_ply(const Mesh& mesh) {
    std::string ply = fmt::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n", mesh.positions.size());
    const auto declare = [&](const auto& attribute, std::initializer_list<const char*> names) {
        for (const char* name : names) ply += attribute.empty() ? "" : fmt::format("property float {}\n", name);
    };
    declare(mesh.positions, {"x", "y", "z"});
    declare(mesh.normals, {"nx", "ny", "nz"});
    declare(mesh.uvs, {"u", "v"});
    declare(mesh.second_uvs, {"u2", "v2"});
    declare(mesh.tangents, {"tx", "ty", "tz", "tw"});
    declare(mesh.colors, {"red", "green", "blue", "coverage"});
    declare(mesh.radii, {"radius"});
    for (const auto& entry : mesh.named_attributes) {
        for (const char part : {'x', 'y', 'z', 'w'}) ply += fmt::format("property float {}_{}\n", entry.first, part);
    }
    ply += fmt::format("element face {}\nproperty list uchar uint vertex_indices\n", mesh.triangles.size());
    if (!mesh.joined.empty()) ply += "property uchar joined\n";
    if (!mesh.creases.empty()) {
        ply += fmt::format("element edge {}\nproperty uint vertex1\nproperty uint vertex2\nproperty float crease\n",
                           mesh.creases.size());
    }
    if (mesh.has_curves()) {
        ply += fmt::format("comment curves {} {}\nelement strand {}\nproperty uint count\n",
                           kCurveBasisNames[static_cast<int>(mesh.basis)],
                           kCurveProfileNames[static_cast<int>(mesh.profile)], mesh.strand_sizes.size());
    }
    ply += "end_header\n";

    const auto put = [&](auto value) { ply.append(reinterpret_cast<const char*>(&value), sizeof value); };
    const auto upwards = [](vec2 uv) { return vec2(uv.x, 1 - uv.y); };
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
        put(mesh.positions[i]);
        if (!mesh.normals.empty()) put(mesh.normals[i]);
        if (!mesh.uvs.empty()) put(upwards(mesh.uvs[i]));
        if (!mesh.second_uvs.empty()) put(upwards(mesh.second_uvs[i]));
        if (!mesh.tangents.empty()) put(mesh.tangents[i]);
        if (!mesh.colors.empty()) put(mesh.colors[i]);
        if (!mesh.radii.empty()) put(mesh.radii[i]);
        for (const auto& entry : mesh.named_attributes) put(entry.second[i]);
    }
    for (size_t i = 0; i < mesh.triangles.size(); ++i) {
        put(uint8_t{3});
        put(mesh.triangles[i]);
        if (!mesh.joined.empty()) put(i < mesh.joined.size() ? mesh.joined[i] : uint8_t{0});
    }
    for (const Crease& crease : mesh.creases) put(crease);
    for (const uint32_t size : mesh.strand_sizes) put(size);
    return ply;
}

}  // namespace blitray
