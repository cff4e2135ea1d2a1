#include "formats/obj/obj.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "formats/coincident_faces.h"
#include "formats/mention.h"
#include "formats/obj/mtl.h"
#include "formats/polygons.h"
#include "formats/text_cursor.h"
#include "kernels/shading/srgb.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

struct Corner {
    int32_t position;
    int32_t uv;      // or kNone
    int32_t normal;  // or, below zero, -1 - the smoothing group; group 0 is flat

    bool operator==(const Corner&) const = default;
    bool smoothed() const { return normal < -1; }
    uint64_t smoothing_key() const {
        return uint64_t{static_cast<uint32_t>(position)} << 32 | static_cast<uint32_t>(normal);
    }
};

// The faces, lines or points of one object that have one material.
struct Part {
    std::string object;
    std::string_view material;
    std::vector<Corner> corners;
    std::vector<uint32_t> polygon_sizes;  // or those of its lines
    CurveBasis basis;
};

class ObjParser {
public:
    ObjParser(const std::filesystem::path& file, bool one_part, Loading& loading)
        : file_(file),
          contents_(loading.read_text(file)),
          text_(file.string(), contents_),
          one_part_(one_part),
          loading_(loading),
          warnings_(loading.warnings),
          object_(file.stem().string()) {
        for (; !text_.at_end(); text_.next_line()) read_statement(text_.word());
        positions_ = to_single_precision(exact_positions_, {file.string()}, warnings_);
        exact_positions_ = {};
        if (!colors_.empty()) colors_.resize(positions_.size(), vec4(1));
        if (parts_.empty() && !one_part && !positions_.empty()) {
            Part& cloud = parts_.emplace_back(Part{object_, material_, {}, {}, CurveBasis::points});
            for (int32_t i = 0; i < std::ssize(positions_); ++i) cloud.corners.push_back({i, kNone, -1});
        }
        if (parts_.empty()) warnings_.add({file.string()}, "the file has no faces");
        Cost cost = Cost::of_nodes(one_part ? 0 : parts_.size());
        for (const Part& part : parts_)
            cost += Cost::of_triangles(part.basis == CurveBasis::none ? count_triangles(part.polygon_sizes)
                                                                      : part.corners.size());
        loading.budget.spend(cost, {file.string()});
        sum_smooth_normals();
        newest_vertex_.assign(positions_.size(), kNone);
    }

    Mesh whole_mesh() { return parts_.empty() ? Mesh{} : build_mesh(parts_[0]); }

    Scene scene() {
        Scene scene;
        read_libraries(scene);
        std::map<std::string, Index, std::less<>> materials;
        for (const SceneMaterial& material : scene.materials) {
            const auto [first, is_new] = materials.try_emplace(material.name, &material - scene.materials.data());
            if (!is_new)
                mention_ignored(warnings_, material.origin,
                                fmt::format("the second material named '{}'", material.name));
        }
        std::map<std::string, int> parts_of_object;
        for (const Part& part : parts_) ++parts_of_object[part.object];
        std::map<std::string, Index> groups;
        std::vector<std::pair<Mesh*, Index>> meshes;  // with their materials

        for (const Part& part : parts_) {
            Node node;
            node.name = part.object;
            node.origin = {file_.string()};
            if (parts_of_object[part.object] > 1) {
                if (!groups.contains(part.object)) groups[part.object] = append(scene.nodes, node);
                node.parent = groups[part.object];
                node.name = fmt::format("{}/{}", part.object, part.material.empty() ? "default" : part.material);
            }
            node.shape = Shape::mesh;
            const auto mesh = std::make_shared<Mesh>(build_mesh(part));
            node.mesh = mesh;
            const auto [entry, undefined] = materials.try_emplace(std::string(part.material), scene.materials.size());
            if (undefined) scene.materials.push_back(stand_in_material(part.material));
            node.imported_material = entry->second;
            meshes.emplace_back(mesh.get(), entry->second);
            scene.nodes.push_back(std::move(node));
        }
        std::vector<PlacedMesh> placed;
        placed.reserve(meshes.size());
        for (const auto& [mesh, material] : meshes) placed.push_back({mesh, glm::dmat4(1), &scene.materials[material]});
        separate_coincident_faces(placed);
        return scene;
    }

private:
    void read_statement(std::string_view keyword) {
        if (keyword == "v") {
            read_vertex();
        } else if (keyword == "vn") {
            normals_.push_back(read_normal());
        } else if (keyword == "vt") {
            const double u = text_.number_or_nan(text_.word());
            const std::string_view v = text_.word();
            uvs_.emplace_back(u, 1 - (v.empty() ? 0 : text_.number_or_nan(v)));
        } else if (keyword == "f") {
            read_face(keyword);
        } else if ((keyword == "l" || keyword == "p") && !one_part_) {
            read_curve(keyword);
        } else if (keyword == "o" || keyword == "g") {
            const std::string_view name = text_.rest_of_line();
            if (!name.empty()) object_ = name;
            part_ = nullptr;
        } else if (keyword == "usemtl") {
            material_ = text_.rest_of_line();
            part_ = nullptr;
        } else if (keyword == "s") {
            const std::string_view group = text_.word();
            // Scenes that bring their own materials come from renderers that ignore it.
            const bool flat = one_part_ || group.empty() || group == "0" || lower_case(group) == "off";
            smoothing_group_ =
                flat ? 0 : smoothing_groups_.try_emplace(group, smoothing_groups_.size() + 1).first->second;
        } else if (keyword == "mtllib") {
            libraries_.push_back(text_.rest_of_line());
        } else if (!keyword.empty() && ignored_.insert(keyword).second) {
            constexpr size_t kMostKinds = 50;
            if (ignored_.size() > kMostKinds)
                text_.refuse(keyword, "this is no OBJ file: too many of its lines are unknown");
            mention_ignored(warnings_, text_.location_of(keyword), fmt::format("OBJ's '{}'", shortened(keyword, 40)));
        }
    }

    // Exporters do write NaN here. The face's own normal then takes its place.
    vec3 read_normal() {
        vec3 normal(0);
        for (int i = 0; i < 3; ++i) normal[i] = static_cast<float>(text_.number_or_nan(text_.word()));
        return unit_or(is_finite(normal) ? normal : vec3(0), vec3(0));
    }

    void read_vertex() {
        double values[7] = {};
        int count = 0;
        for (std::string_view word = text_.word(); count < 3 || (count < 7 && !word.empty()); word = text_.word()) {
            values[count++] = text_.number_or_nan(word);
        }
        if (count >= 6) {
            const vec3 color =
                std::isnan(values[3] + values[4] + values[5]) ? vec3(1) : vec3(values[3], values[4], values[5]);
            colors_.resize(exact_positions_.size(), vec4(1));
            colors_.emplace_back(srgb_to_linear(max_component(color) > 1.5f ? color / 255.0f : color), 1);
        }
        exact_positions_.emplace_back(values[0], values[1], values[2]);
    }

    // Counts from 1, or back from where the face stands.
    int32_t resolve(std::string_view word, size_t count, std::string_view kind) const {
        const int64_t given = text_.integer(word);
        const int64_t index = given < 0 ? static_cast<int64_t>(count) + given : given - 1;
        if (index < 0 || index >= static_cast<int64_t>(count)) {
            text_.refuse(word, fmt::format("{} index {} is out of range: there are {} so far, counted from 1", kind,
                                           given, count));
        }
        return static_cast<int32_t>(index);
    }

    Corner read_corner(std::string_view word) {
        const auto next_field = [&word] {
            const std::string_view field = word.substr(0, word.find('/'));
            word.remove_prefix(std::min(field.size() + 1, word.size()));
            return field;
        };
        Corner corner{resolve(next_field(), exact_positions_.size(), "vertex"), kNone, -1 - smoothing_group_};
        // Some exporters write 0 for "none", or keep the indices of data that they leave out.
        const auto read_optional = [&](int32_t& index, size_t count, std::string_view kind) {
            const std::string_view field = next_field();
            if (field.empty() || field == "0") return;
            if (count > 0) {
                index = resolve(field, count, kind);
            } else if (left_out_.insert(kind).second) {
                warnings_.add(text_.location_of(field),
                              fmt::format("a face refers to a {} before there is any, and goes without", kind));
            }
        };
        read_optional(corner.uv, uvs_.size(), "texture coordinate");
        read_optional(corner.normal, normals_.size(), "normal");
        return corner;
    }

    void choose_part(std::string_view keyword, CurveBasis basis) {
        if (part_ != nullptr && part_->basis == basis) return;
        const auto key = one_part_ ? PartKey() : PartKey(object_, material_, basis);
        const auto [entry, is_new] = part_index_.try_emplace(key, parts_.size());
        if (is_new) {
            loading_.budget.count(Cost::of_bytes(object_.size()), text_.location_of(keyword));
            parts_.push_back({object_, material_, {}, {}, basis});
        }
        part_ = &parts_[entry->second];
    }

    void read_curve(std::string_view keyword) {
        choose_part(keyword, keyword == "l" ? CurveBasis::linear : CurveBasis::points);
        const size_t first = part_->corners.size();
        for (std::string_view word = text_.word(); !word.empty(); word = text_.word()) {
            part_->corners.push_back(read_corner(word));
            part_->corners.back().normal = -1;
        }
        if (keyword == "l" && part_->corners.size() > first)
            part_->polygon_sizes.push_back(part_->corners.size() - first);
    }

    void read_face(std::string_view keyword) {
        choose_part(keyword, CurveBasis::none);
        uint32_t size = 0;
        for (std::string_view word = text_.word(); !word.empty(); word = text_.word(), ++size)
            part_->corners.push_back(read_corner(word));
        if (size > kMaxPolygonCorners)
            text_.refuse(keyword, fmt::format("a face has more than {} corners", kMaxPolygonCorners));
        if (size < 3) {
            if (text_.at_end()) text_.refuse(keyword, "the file is cut short in this face");
            warnings_.add(text_.location_of(keyword), "a face with fewer than three corners is ignored");
        }
        part_->polygon_sizes.push_back(size);
    }

    // Across parts, so that a change of material leaves no crease.
    void sum_smooth_normals() {
        if (smoothing_groups_.empty()) return;
        for (const Part& part : parts_) {
            const Corner* corners = part.corners.data();
            for (const uint32_t size : part.polygon_sizes) {
                const auto at = [&](uint32_t i) { return positions_[corners[i % size].position]; };
                vec3 normal(0);
                for (uint32_t i = 2; i < size; ++i) normal += cross(at(i - 1) - at(0), at(i) - at(0));
                for (uint32_t i = 0; i < size; ++i) {
                    if (!corners[i].smoothed()) continue;
                    vec3& sum = smooth_normals_.try_emplace(corners[i].smoothing_key(), 0).first->second;
                    if (is_finite(normal))
                        sum += unit_or(normal, vec3(0)) * corner_angle(at(i), at(i + 1), at(i + size - 1));
                }
                corners += size;
            }
        }
    }

    Mesh build_mesh(const Part& part) {
        // The vertices made of one position form a list. Few corners share a position, so only its head is searched.
        constexpr int kLongestSearch = 16;
        std::vector<Corner> vertices;
        std::vector<int32_t> older;
        std::vector<uint32_t> indices;
        indices.reserve(part.corners.size());
        for (const Corner& corner : part.corners) {
            int32_t vertex = newest_vertex_[corner.position];
            for (int step = 0; vertex != kNone && vertices[vertex] != corner; ++step)
                vertex = step < kLongestSearch ? older[vertex] : kNone;
            if (vertex == kNone) {
                vertex = append(vertices, corner);
                older.push_back(std::exchange(newest_vertex_[corner.position], vertex));
            }
            indices.push_back(vertex);
        }

        Mesh mesh;
        const bool has_normals =
            std::any_of(vertices.begin(), vertices.end(), [](const Corner& c) { return c.normal != -1; });
        const bool has_uvs =
            std::any_of(vertices.begin(), vertices.end(), [](const Corner& c) { return c.uv != kNone; });
        for (const Corner& corner : vertices) {
            newest_vertex_[corner.position] = kNone;
            mesh.positions.push_back(positions_[corner.position]);
            if (!colors_.empty()) mesh.colors.push_back(colors_[corner.position]);
            if (has_uvs) mesh.uvs.push_back(corner.uv == kNone ? vec2(0) : uvs_[corner.uv]);
            if (corner.smoothed()) {
                mesh.normals.push_back(unit_or(smooth_normals_.at(corner.smoothing_key()), vec3(0)));
            } else if (has_normals) {
                mesh.normals.push_back(corner.normal < 0 ? vec3(0) : normals_[corner.normal]);
            }
        }
        size_t first = 0;
        if (part.basis != CurveBasis::none) mesh = as_curves(mesh, indices, part.polygon_sizes);
        for (const uint32_t size : mesh.has_curves() ? std::span<const uint32_t>() : part.polygon_sizes) {
            triangulate(std::span(indices).subspan(first, size), mesh);
            first += size;
        }
        drop_non_finite(mesh, {file_.string()}, warnings_);
        return mesh;
    }

    // A line names one library with spaces in its name, or several without.
    std::vector<std::filesystem::path> find_libraries(std::string_view line) const {
        const Location location = text_.location_of(line);
        std::string whole(line);
        for (size_t escape = 0; (escape = whole.find("\\ ", escape)) != std::string::npos;) whole.erase(escape, 1);
        std::erase(whole, '"');
        if (const auto found = loading_.find_asset(file_.parent_path(), whole, location)) return {*found};
        std::vector<std::filesystem::path> files;
        TextCursor words("", whole);
        for (std::string_view name = words.word(); !name.empty(); name = words.word()) {
            if (const auto found = loading_.find_asset(file_.parent_path(), std::string(name), location))
                files.push_back(*found);
        }
        if (files.empty()) warnings_.add_missing(location, fmt::format("there is no material library '{}'", whole));
        return files;
    }

    void read_libraries(Scene& scene) {
        Bounds bounds;
        for (const vec3& position : positions_) {
            if (is_finite(position)) bounds.grow(position);
        }
        std::set<std::filesystem::path> done;
        for (const std::string_view line : libraries_) {
            for (const std::filesystem::path& library : find_libraries(line)) {
                if (done.insert(library).second) read_mtl(library, 2 * bounds.radius(), scene, loading_);
            }
        }
        find_cut_outs(scene, loading_);
        for (const SceneMaterial& material : scene.materials) defined_.push_back(material.name);
    }

    SceneMaterial stand_in_material(std::string_view name) const {
        if (!name.empty() && !defined_.empty()) {
            warnings_.add_with_hint(text_.location_of(name), fmt::format("no material is named '{}'", name), [&] {
                return suggestion(name, {defined_.begin(), defined_.end()});
            });
        }
        SceneMaterial material;
        material.name = name.empty() ? "default" : name;
        if (!colors_.empty()) material.color = {vec3(1)};
        return material;
    }

    using PartKey = std::tuple<std::string, std::string_view, CurveBasis>;

    std::filesystem::path file_;
    std::string contents_;
    TextCursor text_;
    bool one_part_;
    Loading& loading_;
    Warnings& warnings_;

    std::vector<glm::dvec3> exact_positions_;
    std::vector<vec3> positions_;
    std::vector<vec4> colors_;
    std::vector<vec3> normals_;
    std::vector<vec2> uvs_;
    std::vector<Part> parts_;
    std::map<PartKey, size_t> part_index_;
    std::vector<std::string_view> libraries_;
    std::vector<std::string> defined_;
    std::set<std::string_view> ignored_;
    std::set<std::string_view> left_out_;
    std::map<std::string_view, int32_t> smoothing_groups_;
    std::unordered_map<uint64_t, vec3> smooth_normals_;
    std::vector<int32_t> newest_vertex_;

    std::string object_;
    std::string_view material_;
    int32_t smoothing_group_ = 0;
    Part* part_ = nullptr;
};

}  // namespace

Scene import_obj(const std::filesystem::path& file, Loading& loading) {
    return ObjParser(file, false, loading).scene();
}

Mesh read_obj_mesh(const std::filesystem::path& file, Loading& loading) {
    return ObjParser(file, true, loading).whole_mesh();
}

}  // namespace blitray
