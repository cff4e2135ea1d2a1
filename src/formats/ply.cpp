#include "formats/ply.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/inflate.h"
#include "formats/polygons.h"
#include "formats/text_cursor.h"
#include "kernels/shading/srgb.h"

namespace blitray {
namespace {

enum class Scalar { int8, uint8, int16, uint16, int32, uint32, float32, float64 };
enum class Encoding { ascii, little_endian, big_endian };

size_t size_of(Scalar type) { return std::array{1, 1, 2, 2, 4, 4, 4, 8}.at(static_cast<size_t>(type)); }

enum Role {
    kX,
    kY,
    kZ,
    kNx,
    kNy,
    kNz,
    kU,
    kV,
    kRed,
    kGreen,
    kBlue,
    kOpacity,
    kU2,
    kV2,
    kTx,
    kTy,
    kTz,
    kTw,
    kCorners,
    kCornerUvs,
    kIgnored
};

Role role_of(const std::string& name) {
    static const std::vector<std::vector<std::string_view>> aliases = {{"x"},
                                                                       {"y"},
                                                                       {"z"},
                                                                       {"nx", "normal_x"},
                                                                       {"ny", "normal_y"},
                                                                       {"nz", "normal_z"},
                                                                       {"u", "s", "texture_u", "texture_s"},
                                                                       {"v", "t", "texture_v", "texture_t"},
                                                                       {"red", "r", "diffuse_red"},
                                                                       {"green", "g", "diffuse_green"},
                                                                       {"blue", "b", "diffuse_blue"},
                                                                       {"coverage"},
                                                                       {"u2", "s2"},
                                                                       {"v2", "t2"},
                                                                       {"tx"},
                                                                       {"ty"},
                                                                       {"tz"},
                                                                       {"tw"},
                                                                       {"vertex_indices", "vertex_index"},
                                                                       {"texcoord"}};
    const auto found = std::find_if(aliases.begin(), aliases.end(), [&](const auto& names) {
        return std::find(names.begin(), names.end(), name) != names.end();
    });
    return static_cast<Role>(found - aliases.begin());
}

struct Property {
    Role role = kIgnored;
    Scalar type = Scalar::float32;
    std::optional<Scalar> count_type;  // of a list
};

struct Element {
    std::string name;
    std::string_view declared_at;
    size_t count = 0;
    std::vector<Property> properties;

    const Property* find(Role role) const {
        const auto found =
            std::find_if(properties.begin(), properties.end(), [&](const Property& p) { return p.role == role; });
        return found == properties.end() ? nullptr : &*found;
    }
};

class PlyParser {
public:
    std::string_view texture_file;

    PlyParser(std::string_view data, const std::string& file, Loading& loading)
        : data_(data.substr(data.starts_with("\xef\xbb\xbf") ? 3 : 0)),
          file_(file),
          text_(file, data_),
          warnings_(loading.warnings),
          budget_(loading.budget) {}

    Location texture_location() const { return text_.location_of(texture_file); }

    Mesh parse() {
        read_header();
        find_vertices();
        for (const Element& element : elements_) read_element(element);
        mesh_.positions = to_single_precision(positions_, {file_}, warnings_);
        if (corner_uvs_.size() == corners_.size() && !corners_.empty()) give_corners_own_vertices();
        budget_.spend(Cost::of_triangles(count_triangles(polygon_sizes_)), {file_});
        size_t first = 0;
        for (const uint32_t size : polygon_sizes_) {
            triangulate(std::span(corners_).subspan(first, size), mesh_.positions, mesh_.triangles);
            first += size;
        }
        if (mesh_.triangles.empty()) warnings_.add({file_}, "the file has no faces, and points alone are not drawn");
        return std::move(mesh_);
    }

private:
    Scalar scalar_type(std::string_view word) const {
        static const std::vector<std::string_view> names = {"char",  "uchar",  "short",   "ushort", "int",   "uint",
                                                            "float", "double", "int8",    "uint8",  "int16", "uint16",
                                                            "int32", "uint32", "float32", "float64"};
        const auto found = std::find(names.begin(), names.end(), lower_case(word));
        if (found == names.end()) text_.refuse(word, fmt::format("unknown type '{}'{}", word, suggestion(word, names)));
        return static_cast<Scalar>((found - names.begin()) % 8);
    }

    void read_property(std::string_view keyword) {
        if (elements_.empty()) text_.refuse(keyword, "a property comes before any element");
        Property property;
        std::string_view type = text_.word();
        if (type == "list") {
            property.count_type = scalar_type(text_.word());
            type = text_.word();
        }
        property.type = scalar_type(type);
        property.role = role_of(lower_case(text_.word()));
        if ((property.role == kCorners || property.role == kCornerUvs) != property.count_type.has_value())
            property.role = kIgnored;
        elements_.back().properties.push_back(property);
    }

    void read_header() {
        const std::string_view magic = text_.word();
        if (lower_case(magic) != "ply") text_.refuse(magic, "this is no PLY file: it does not start with 'ply'");
        text_.next_line();
        for (std::string_view keyword; keyword != "end_header"; text_.next_line()) {
            if (text_.at_end()) text_.refuse(text_.word(), "the file ends before 'end_header'");
            keyword = text_.word();
            if (keyword == "format") {
                static const std::vector<std::string_view> names = {"ascii", "binary_little_endian",
                                                                    "binary_big_endian"};
                const std::string_view name = text_.word();
                const auto found = std::find(names.begin(), names.end(), name);
                if (found == names.end())
                    text_.refuse(name, fmt::format("unknown format '{}'{}", name, suggestion(name, names)));
                encoding_ = static_cast<Encoding>(found - names.begin());
            } else if (keyword == "element") {
                const std::string name = lower_case(text_.word());
                const std::string_view count = text_.word();
                if (text_.integer(count) < 0) text_.refuse(count, "a count cannot be negative");
                elements_.push_back({name, count, static_cast<size_t>(text_.integer(count)), {}});
            } else if (keyword == "property") {
                read_property(keyword);
            } else if (keyword == "comment") {
                if (text_.word() == "TextureFile") texture_file = text_.rest_of_line();
            } else if (!keyword.empty() && keyword != "obj_info" && keyword != "end_header") {
                warnings_.add(text_.location_of(keyword), "a header line with an unknown keyword is ignored");
            }
        }
        position_ = text_.offset();
    }

    // Faces may come first, and their indices are checked as they are read.
    void find_vertices() {
        bool found = false;
        for (const Element& element : elements_) {
            if (element.name != "vertex") continue;
            if (std::exchange(found, true)) text_.refuse(element.declared_at, "there are two elements named 'vertex'");
            if (element.find(kX) == nullptr || element.find(kY) == nullptr || element.find(kZ) == nullptr) {
                text_.refuse(element.declared_at, "vertices need the properties x, y and z");
            }
            vertex_count_ = element.count;
        }
    }

    [[noreturn]] void refuse(const std::string& cause) const {
        if (encoding_ == Encoding::ascii) text_.refuse(last_word_, cause);
        throw Error({file_}, fmt::format("at byte {}: {}", position_, cause));
    }

    template <class T>
    double read_binary() {
        std::array<char, sizeof(T)> raw{};
        if (data_.size() - position_ < sizeof(T)) refuse("the file is cut short");
        memcpy(raw.data(), data_.data() + position_, sizeof(T));
        position_ += sizeof(T);
        if (encoding_ == Encoding::big_endian) std::reverse(raw.begin(), raw.end());
        return std::bit_cast<T>(raw);
    }

    double read(Scalar type) {
        if (encoding_ == Encoding::ascii) {
            last_word_ = text_.next_word();
            if (last_word_.empty()) refuse("the file is cut short");
            const std::optional<double> value = parse_number(last_word_);
            return value ? *value : text_.number(last_word_);
        }
        switch (type) {
            case Scalar::int8: return read_binary<int8_t>();
            case Scalar::uint8: return read_binary<uint8_t>();
            case Scalar::int16: return read_binary<int16_t>();
            case Scalar::uint16: return read_binary<uint16_t>();
            case Scalar::int32: return read_binary<int32_t>();
            case Scalar::uint32: return read_binary<uint32_t>();
            case Scalar::float32: return read_binary<float>();
            default: return read_binary<double>();
        }
    }

    // Before anything is allocated for it.
    void check_fits(const Element& element) const {
        size_t least = 0;
        for (const Property& p : element.properties)
            least += encoding_ == Encoding::ascii ? 1 : size_of(p.count_type.value_or(p.type));
        const size_t left = data_.size() - std::max(position_, text_.offset());
        if (element.count > left / least) {
            text_.refuse(element.declared_at,
                         fmt::format("the header claims {} of '{}', but the file is too short for that", element.count,
                                     element.name));
        }
    }

    void read_element(const Element& element) {
        if (element.properties.empty()) return;
        check_fits(element);
        const bool vertices = element.name == "vertex";
        const Location declared_at = text_.location_of(element.declared_at);
        if (element.name == "face") budget_.foresee(Cost::of_triangles(element.count), declared_at);
        if (vertices) {
            budget_.spend(
                Cost::of_bytes(sizeof(glm::dvec3) + sizeof(float) * element.properties.size()) * element.count,
                declared_at);
            positions_.reserve(element.count);
        }
        const VertexLayout layout{element.find(kNx) != nullptr,      element.find(kU) != nullptr,
                                  element.find(kU2) != nullptr,      element.find(kTw) != nullptr,
                                  element.find(kOpacity) != nullptr, element.find(kRed)};
        for (size_t i = 0; i < element.count; ++i) {
            std::array<double, kIgnored + 1> values{};
            for (const Property& property : element.properties) {
                if (property.count_type) {
                    read_list(element, property);
                    continue;
                }
                values[property.role] = read(property.type);
                if (vertices && property.role <= kZ && !(std::abs(values[property.role]) < 1e30)) {
                    refuse(fmt::format("vertex {} has a coordinate that is not a finite number", i));
                }
            }
            if (vertices) add_vertex(layout, values);
        }
    }

    struct VertexLayout {
        bool normal, uv, second_uv, tangent, opacity;
        const Property* red;
    };

    void add_vertex(const VertexLayout& layout, const std::array<double, kIgnored + 1>& v) {
        positions_.emplace_back(v[kX], v[kY], v[kZ]);
        if (layout.normal) mesh_.normals.emplace_back(v[kNx], v[kNy], v[kNz]);
        if (layout.uv) mesh_.uvs.emplace_back(v[kU], 1 - v[kV]);
        if (layout.second_uv) mesh_.second_uvs.emplace_back(v[kU2], 1 - v[kV2]);
        if (layout.tangent) mesh_.tangents.emplace_back(v[kTx], v[kTy], v[kTz], v[kTw]);
        if (layout.red == nullptr) return;
        // Integers are sRGB, and floats linear.
        const vec3 color(v[kRed], v[kGreen], v[kBlue]);
        const float white = size_of(layout.red->type) == 2 ? 65535 : 255;
        mesh_.colors.emplace_back(layout.red->type >= Scalar::float32 ? color : srgb_to_linear(color / white),
                                  layout.opacity ? v[kOpacity] : 1);
    }

    uint32_t vertex_index(double value) const {
        if (!(value >= 0 && value < static_cast<double>(vertex_count_))) {
            refuse(fmt::format("vertex index {} is out of range: there are {} vertices", value, vertex_count_));
        }
        return static_cast<uint32_t>(value);
    }

    void read_list(const Element& element, const Property& property) {
        const double claimed = read(*property.count_type);
        if (!(claimed >= 0 && claimed <= static_cast<double>(data_.size())))
            refuse(fmt::format("a list cannot have {} entries", claimed));
        const auto count = static_cast<size_t>(claimed);
        if (property.role == kCorners && element.name == "face") {
            if (count > kMaxPolygonCorners) refuse(fmt::format("a face has more than {} corners", kMaxPolygonCorners));
            polygon_sizes_.push_back(count);
            for (size_t i = 0; i < count; ++i) corners_.push_back(vertex_index(read(property.type)));
        } else if (property.role == kCorners && element.name == "tristrips") {
            read_strips(property.type, count);
        } else if (property.role == kCornerUvs && count % 2 == 0) {
            for (size_t i = 0; i < count; i += 2) {
                const double u = read(property.type);
                corner_uvs_.emplace_back(u, 1 - read(property.type));
            }
        } else {
            for (size_t i = 0; i < count; ++i) read(property.type);
        }
    }

    // -1 starts a new strip.
    void read_strips(Scalar type, size_t count) {
        budget_.foresee(Cost::of_triangles(count), {file_});
        std::array<uint32_t, 2> last{};
        size_t length = 0;
        for (size_t i = 0; i < count; ++i) {
            const double value = read(type);
            if (value == -1) {
                length = 0;
                continue;
            }
            const uint32_t vertex = vertex_index(value);
            if (length >= 2) {
                corners_.insert(corners_.end(), {last[0], last[1], vertex});
                polygon_sizes_.push_back(3);
            }
            last.at(length++ % 2) = vertex;
        }
    }

    // MeshLab keeps UVs on faces.
    void give_corners_own_vertices() {
        const auto spread = [&](auto& attribute) {
            if (attribute.empty()) return;
            const auto shared = std::exchange(attribute, {});
            for (const uint32_t corner : corners_) attribute.push_back(shared[corner]);
        };
        spread(mesh_.positions);
        spread(mesh_.normals);
        spread(mesh_.colors);
        spread(mesh_.second_uvs);
        spread(mesh_.tangents);
        mesh_.uvs = std::move(corner_uvs_);
        for (size_t i = 0; i < corners_.size(); ++i) corners_[i] = i;
    }

    std::string_view data_;
    std::string file_;
    TextCursor text_;
    Warnings& warnings_;
    Budget& budget_;
    Encoding encoding_ = Encoding::ascii;
    std::vector<Element> elements_;
    size_t position_ = 0;
    std::string_view last_word_;
    size_t vertex_count_ = 0;
    std::vector<glm::dvec3> positions_;
    std::vector<uint32_t> corners_;
    std::vector<uint32_t> polygon_sizes_;
    std::vector<vec2> corner_uvs_;
    Mesh mesh_;
};

}  // namespace

Mesh parse_ply(const Bytes& bytes, const std::string& file, Loading& loading) {
    if (is_gzipped(bytes))
        return PlyParser(as_text(inflate_bytes(bytes, {file}, loading.budget)), file, loading).parse();
    return PlyParser(as_text(bytes), file, loading).parse();
}

Scene import_ply(const std::filesystem::path& file, Loading& loading) {
    Bytes bytes = loading.read_bytes(file);
    if (is_gzipped(bytes)) bytes = inflate_bytes(bytes, {file.string()}, loading.budget);
    const bool utf16 = as_text(bytes).starts_with("\xff\xfe") || as_text(bytes).starts_with("\xfe\xff");
    const std::string converted = utf16 ? decode_text(bytes) : "";
    PlyParser parser(utf16 ? converted : as_text(bytes), file.string(), loading);

    Node node;
    node.name = file.stem().string();
    node.origin = {file.string()};
    node.shape = Shape::mesh;
    node.mesh = std::make_shared<Mesh>(parser.parse());

    Scene scene;
    SceneMaterial material;
    material.name = node.name;
    if (!node.mesh->colors.empty()) material.color = {vec3(1)};
    if (!parser.texture_file.empty() && !node.mesh->uvs.empty()) {
        SceneTexture texture;
        texture.name = node.name;
        texture.origin = parser.texture_location();
        texture.file = file.parent_path() / parser.texture_file;
        material.color = {vec3(1), append(scene.textures, texture)};
    }
    node.imported_material = append(scene.materials, material);
    scene.nodes.push_back(node);
    return scene;
}

}  // namespace blitray
