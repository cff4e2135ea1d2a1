// Indexed triangles; or curves or points, in their place.
#pragma once

#include <optional>
#include <vector>

#include <map>
#include <span>
#include <string>
#include <tuple>
#include "kernels/math.h"
#include "kernels/options.h"

namespace blitray {

// Keeps every index and offset that derives from a triangle within 32 bits.
constexpr size_t kMaxTriangles = size_t{1} << 29;

// An edge that subdivision keeps sharp for this many levels.
struct Crease {
    glm::uvec2 ends;
    float sharpness;
};

// A ribbon is flat, and is shaded as if it were round. A tube has open ends, and is shaded as if it did not taper.
enum class CurveProfile : int32_t { automatic, round, flat, ribbon, tube };

// What a collider may say of its curves. Each default leaves that to the mesh.
struct CurveStyle {
    CurveBasis basis = CurveBasis::none;
    CurveProfile profile = CurveProfile::automatic;
    float radius = 0;

    CurveStyle over(const CurveStyle& other) const {
        return {basis != CurveBasis::none ? basis : other.basis,
                profile != CurveProfile::automatic ? profile : other.profile, radius > 0 ? radius : other.radius};
    }
    auto operator<=>(const CurveStyle&) const = default;
};

// As a scene file has them.
constexpr std::string_view kCurveBasisNames[] = {"auto", "points", "linear", "bezier", "bspline", "catmull_rom"};
constexpr std::string_view kCurveProfileNames[] = {"auto", "round", "flat", "ribbon", "tube"};

// Named attributes that move vertices while the shutter is open. They count in frames.
constexpr const char* kVelocity = "velocity";
constexpr const char* kAcceleration = "acceleration";

// Each attribute has an entry for every position, or is empty.
struct Mesh {
    std::vector<vec3> positions;
    std::vector<vec3> normals;  // a zero vector stands for the face's own normal
    std::vector<vec2> uvs;      // (0, 0) is an image's top left corner
    std::vector<vec2> second_uvs;
    std::vector<vec4> tangents;  // w is the sign of the bitangent, as in glTF
    std::vector<vec4> colors;    // linear
    std::vector<glm::uvec3> triangles;

    // If vertices were left out or lifted. A render's fingerprint is of the mesh as its file has it.
    std::optional<uint32_t> checksum_in_file{};

    // For graphs to read. A number fills the first three parts, and the fourth is an alpha.
    std::map<std::string, std::vector<vec4>> named_attributes{};

    // For subdivision. `joined` is 1 for a triangle that was cut from the same polygon as the one before; it may end
    // early.
    std::vector<uint8_t> joined{};
    std::vector<Crease> creases{};

    // With a basis, the positions are the control points of one strand after another, and there are no triangles.
    CurveBasis basis = CurveBasis::none;
    CurveProfile profile = CurveProfile::round;
    std::vector<float> radii{};
    std::vector<uint32_t> strand_sizes{};  // empty for points

    bool has_curves() const { return basis != CurveBasis::none; }
    size_t primitive_count() const { return has_curves() ? positions.size() : triangles.size(); }
};

// Whether its indices and attributes match its vertices.
bool is_sound(const Mesh& mesh);

// For each position, the first that is equal.
std::vector<uint32_t> first_at_each_position(const std::vector<vec3>& positions);

inline std::vector<vec4>& named_attribute(Mesh& mesh, const std::string& name) { return mesh.named_attributes[name]; }
inline const std::vector<vec4>& named_attribute(const Mesh& mesh, const std::string& name) {
    return mesh.named_attributes.at(name);
}

// These call `visit` with the same attribute of each mesh.
template <class Visit, class... Meshes>
void for_each_fixed_attribute(Visit visit, Meshes&... meshes) {
    visit(meshes.positions...);
    visit(meshes.normals...);
    visit(meshes.uvs...);
    visit(meshes.second_uvs...);
    visit(meshes.tangents...);
    visit(meshes.colors...);
}

// Also with those that the last has by name.
template <class Visit, class... Meshes>
void for_each_attribute(Visit visit, Meshes&... meshes) {
    for_each_fixed_attribute(visit, meshes...);
    for (const auto& entry : std::get<sizeof...(meshes) - 1>(std::tie(meshes...)).named_attributes)
        visit(named_attribute(meshes, entry.first)...);
}

// Copies a vertex, within one mesh too.
void append_vertex(Mesh& to, const Mesh& from, uint32_t vertex);

// These triangles, and the vertices of `all` that they use, in their order.
Mesh with_used_vertices(const Mesh& all, std::vector<glm::uvec3> triangles);

// Those vertices of `all`, as strands of these sizes or as points. Their radius suits their extent and number.
Mesh as_curves(const Mesh& all, std::span<const uint32_t> vertices, std::vector<uint32_t> strand_sizes);
void give_radii(Mesh& curves);

// The angle of a triangle at its corner `at`.
float corner_angle(vec3 at, vec3 next, vec3 previous);

// Sets each normal to the angle-weighted mean over the faces that meet at its position or, without `welds`, at its
// vertex.
void generate_normals(Mesh& mesh, bool welds = true);

// Sets tangents as MikkTSpace does, splitting the vertices where mirrored UVs meet. Needs UVs.
void generate_tangents(Mesh& mesh, bool from_second_uvs);

}  // namespace blitray
