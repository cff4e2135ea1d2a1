#include "formats/ply.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/format.h>
#include <numeric>

#include "formats/files.h"
#include "formats/inflate.h"
#include "formats/mention.h"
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
    kAlpha,
    kTextureNumber,
    kJoined,
    kVertex1,
    kVertex2,
    kCrease,
    kRadius,
    kCount,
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
                                                                       {"alpha"},
                                                                       {"texnumber"},
                                                                       {"joined"},
                                                                       {"vertex1"},
                                                                       {"vertex2"},
                                                                       {"crease"},
                                                                       {"radius"},
                                                                       {"count"},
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
    Mention mention;
    std::vector<vec4>* attribute = nullptr;  // that it is a part of
    int part = 0;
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
    std::vector<std::string_view> texture_files;
    std::vector<uint32_t> triangle_textures;

    PlyParser(std::string_view data, const std::string& file, Loading& loading)
        : data_(data.substr(data.starts_with("\xef\xbb\xbf") ? 3 : 0)),
          file_(file),
          text_(file, data_),
          warnings_(loading.warnings),
          budget_(loading.budget) {}

    Location location_of(std::string_view word) const { return text_.location_of(word); }

    Mesh parse() {
        read_header();
        find_vertices();
        for (const Element& element : elements_) read_element(element);
        mesh_.positions = to_single_precision(positions_, {file_}, warnings_);
        if (!has_faces_ && !mesh_.positions.empty()) return finish_curves();
        if (!corner_uvs_.empty() || !face_colors_.empty()) give_corners_own_vertices();
        decode_float_colors();
        budget_.spend(Cost::of_triangles(count_triangles(polygon_sizes_)), {file_});
        size_t first = 0;
        for (size_t face = 0; face < polygon_sizes_.size(); first += polygon_sizes_[face++]) {
            const std::span corners = std::span(corners_).subspan(first, polygon_sizes_[face]);
            // So that dropping a triangle cannot put them out of step with their textures.
            if (face < face_textures_.size() &&
                !std::ranges::all_of(corners, [&](uint32_t i) { return is_finite(mesh_.positions[i]); }))
                continue;
            triangulate(corners, mesh_);
            if (face < joined_.size() && joined_[face] != 0 && corners.size() == 3) {
                mesh_.joined.resize(mesh_.triangles.size());
                mesh_.joined.back() = 1;
            }
            if (!face_textures_.empty())
                triangle_textures.resize(mesh_.triangles.size(),
                                         face < face_textures_.size() ? face_textures_[face] : 0);
        }
        drop_non_finite(mesh_, {file_}, warnings_);
        if (mesh_.triangles.empty()) warnings_.add({file_}, "the file has no faces");
        return std::move(mesh_);
    }

private:
    // Without strands, the vertices are a cloud of points.
    Mesh finish_curves() {
        decode_float_colors();
        budget_.spend(Cost::of_triangles(vertex_count_), {file_});
        const size_t used = std::reduce(mesh_.strand_sizes.begin(), mesh_.strand_sizes.end(), size_t{0});
        if (!mesh_.strand_sizes.empty() && used != vertex_count_)
            throw Error({file_},
                        fmt::format("its strands have {} points, and there are {} vertices", used, vertex_count_));
        if (basis_ == CurveBasis::points) mesh_.strand_sizes.clear();
        mesh_.basis = mesh_.strand_sizes.empty() ? CurveBasis::points : std::max(basis_, CurveBasis::linear);
        mesh_.creases.clear();
        if (mesh_.radii.empty()) give_radii(mesh_);
        drop_non_finite(mesh_, {file_}, warnings_);
        return std::move(mesh_);
    }

    void read_comment() {
        const std::string kind = lower_case(text_.word());
        if (kind == "texturefile") texture_files.push_back(text_.rest_of_line());
        if (kind != "curves") return;
        if (const auto* name = std::ranges::find(kCurveBasisNames, text_.word()); name != std::end(kCurveBasisNames))
            basis_ = static_cast<CurveBasis>(name - kCurveBasisNames);
        if (const auto* name = std::ranges::find(kCurveProfileNames, text_.word());
            name != std::end(kCurveProfileNames))
            mesh_.profile = static_cast<CurveProfile>(name - kCurveProfileNames);
    }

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
        const std::string_view name = text_.word();
        property.role = role_of(lower_case(name));
        property.mention = {
            warnings_, text_.location_of(name),
            fmt::format("the property '{}' of '{}'", shortened(name, 40), shortened(elements_.back().name, 40))};
        if ((property.role == kCorners || property.role == kCornerUvs) != property.count_type.has_value())
            property.role = kIgnored;
        if (property.role == kIgnored && !property.count_type && elements_.back().name == "vertex")
            name_attribute(property, name);
        elements_.back().properties.push_back(property);
    }

    // NAME_x to NAME_w are the parts of an attribute, as are Mitsuba's NAME_r to NAME_a and NAME_0 to NAME_3.
    void name_attribute(Property& property, std::string_view name) {
        constexpr size_t kMostAttributes = 64;
        const size_t part = name.size() > 2 && name[name.size() - 2] == '_'
                                ? std::string_view("xyzwrgba0123").find(name.back())
                                : std::string::npos;
        if (part == std::string::npos || mesh_.named_attributes.size() == kMostAttributes) return;
        property.attribute = &mesh_.named_attributes[std::string(name.substr(0, name.size() - 2))];
        property.part = static_cast<int>(part % 4);
        property.mention.use();
    }

    // A first part fills the next two, until they come.
    static void store_part(const Property& property, size_t vertex, float value) {
        if (property.attribute->size() == vertex)
            property.attribute->emplace_back(vec3(property.part == 0 ? value : 0), 1);
        (*property.attribute)[vertex][property.part] = value;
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
                read_comment();
            } else if (!keyword.empty() && keyword != "obj_info" && keyword != "end_header") {
                mention_ignored(warnings_, text_.location_of(keyword), "a header line with an unknown keyword");
            }
        }
        position_ = text_.offset();
    }

    // Faces may come first, and their indices are checked as they are read.
    void find_vertices() {
        bool found = false;
        for (const Element& element : elements_) {
            has_faces_ |= element.count > 0 && (element.name == "face" || element.name == "tristrips");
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
            return text_.number_or_nan(last_word_);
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
            budget_.spend(Cost::of_bytes(sizeof(glm::dvec3) + sizeof(float) * element.properties.size() +
                                         sizeof(vec4) * mesh_.named_attributes.size()) *
                              element.count,
                          declared_at);
            positions_.reserve(element.count);
        }
        const bool faces = element.name == "face";
        const Layout layout = use_properties(element, vertices, faces);
        const auto use_for_curves = [&](Role role, std::string_view owner) {
            const Property* property = has_faces_ || element.name != owner ? nullptr : element.find(role);
            if (property != nullptr) property->mention.use();
            return property != nullptr;
        };
        const bool has_radii = use_for_curves(kRadius, "vertex");
        const bool has_counts = use_for_curves(kCount, "strand");
        bool is_opaque = true;
        for (size_t i = 0; i < element.count; ++i) {
            Values values{};
            for (const Property& property : element.properties) {
                if (property.count_type) {
                    read_list(element, property);
                } else {
                    values[property.role] = read(property.type);
                    if (property.attribute != nullptr) store_part(property, i, static_cast<float>(values[kIgnored]));
                }
            }
            is_opaque &= values[kAlpha] == 1 || values[kAlpha] >= 255;
            if (vertices) add_vertex(layout, values);
            if (faces) add_face(layout, values);
            if (layout.crease) add_crease(values);
            if (has_radii) mesh_.radii.push_back(static_cast<float>(std::clamp(values[kRadius], -1e30, 1e30)));
            if (has_counts) mesh_.strand_sizes.push_back(vertex_index(values[kCount] - 1) + 1);
        }
        if (const Property* alpha = element.find(kAlpha); alpha != nullptr && is_opaque) alpha->mention.use();
    }

    using Values = std::array<double, kIgnored + 1>;

    struct Layout {
        bool normal = false, uv = false, second_uv = false, tangent = false, opacity = false, texture = false;
        const Property* red = nullptr;
        bool joined = false, crease = false;
    };

    static Layout use_properties(const Element& element, bool vertices, bool faces) {
        const auto use = [&](Role first, Role last) {
            if (element.find(first) == nullptr) return false;
            for (const Property& property : element.properties) {
                if (property.role >= first && property.role <= last) property.mention.use();
            }
            return true;
        };
        Layout layout;
        if (element.count == 0) std::ranges::for_each(element.properties, [](const Property& p) { p.mention.use(); });
        if ((vertices || faces) && use(kRed, kBlue)) layout.red = element.find(kRed);
        if (faces || element.name == "tristrips") use(kCorners, kCorners);
        if (faces) {
            use(kNx, kNz);  // a face has its own normal anyway
            layout.uv = use(kCornerUvs, kCornerUvs);
            layout.texture = use(kTextureNumber, kTextureNumber);
            layout.joined = use(kJoined, kJoined);
        }
        layout.crease = element.name == "edge" && element.find(kCrease) != nullptr && use(kVertex1, kCrease);
        if (!vertices) return layout;
        use(kX, kZ);
        return {use(kNx, kNz),
                use(kU, kV),
                use(kU2, kV2),
                element.find(kTw) != nullptr && use(kTx, kTw),
                layout.red != nullptr && use(kOpacity, kOpacity),
                false,
                layout.red};
    }

    // Integers are sRGB. Floats are left for decode_float_colors.
    vec4 color_of(const Layout& layout, const Values& v) {
        const vec3 color(v[kRed], v[kGreen], v[kBlue]);
        const float white = size_of(layout.red->type) == 2 ? 65535 : 255;
        const bool is_float = layout.red->type >= Scalar::float32;
        has_float_colors_ |= is_float;
        return {is_float ? color : srgb_to_linear(color / white), layout.opacity ? v[kOpacity] : 1};
    }

    // They are linear, unless they run up to 255 as bytes do.
    void decode_float_colors() {
        if (!has_float_colors_ || std::ranges::none_of(mesh_.colors, [](vec4 c) { return max_component(vec3(c)) > 8; }))
            return;
        for (vec4& color : mesh_.colors) color = {srgb_to_linear(vec3(color) / 255.0f), color.w};
    }

    void add_vertex(const Layout& layout, const Values& v) {
        const glm::dvec3 position(v[kX], v[kY], v[kZ]);
        positions_.push_back(length(position) < 1e30 ? position : glm::dvec3(NAN));
        if (layout.normal) mesh_.normals.emplace_back(v[kNx], v[kNy], v[kNz]);
        if (layout.uv) mesh_.uvs.emplace_back(v[kU], 1 - v[kV]);
        if (layout.second_uv) mesh_.second_uvs.emplace_back(v[kU2], 1 - v[kV2]);
        if (layout.tangent) mesh_.tangents.emplace_back(v[kTx], v[kTy], v[kTz], v[kTw]);
        if (layout.red != nullptr) mesh_.colors.push_back(color_of(layout, v));
    }

    // Its lists have been read. MeshLab gives no UVs to a face without a texture.
    void add_face(const Layout& layout, const Values& v) {
        if (layout.joined) joined_.resize(polygon_sizes_.size(), v[kJoined] != 0 ? 1 : 0);
        if (layout.uv) corner_uvs_.resize(corners_.size(), vec2(0));
        if (layout.red != nullptr) face_colors_.resize(corners_.size(), color_of(layout, v));
        if (layout.texture)
            face_textures_.resize(
                polygon_sizes_.size(),
                static_cast<uint32_t>(v[kTextureNumber] >= 0 && v[kTextureNumber] < 1e9 ? v[kTextureNumber] : 1e9));
    }

    void add_crease(const Values& v) {
        if (!(v[kCrease] >= 0)) refuse("a crease's sharpness must be 0 or more");
        mesh_.creases.push_back(
            {{vertex_index(v[kVertex1]), vertex_index(v[kVertex2])}, static_cast<float>(std::min(v[kCrease], 10.0))});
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

    // For UVs or colours on faces. Colours on vertices come before these.
    void give_corners_own_vertices() {
        const Mesh shared = std::exchange(mesh_, {});
        for (const uint32_t corner : corners_) append_vertex(mesh_, shared, corner);
        if (!corner_uvs_.empty()) (mesh_.uvs = std::move(corner_uvs_)).resize(corners_.size(), vec2(0));
        if (!face_colors_.empty() && !mesh_.colors.empty())
            mention_ignored(warnings_, {file_}, "the colour of faces whose vertices have their own");
        if (!face_colors_.empty() && mesh_.colors.empty())
            (mesh_.colors = std::move(face_colors_)).resize(corners_.size(), vec4(1));
        std::vector<uint32_t> a_corner_of(shared.positions.size());
        for (uint32_t i = 0; i < corners_.size(); ++i) a_corner_of[std::exchange(corners_[i], i)] = i;
        for (size_t i = 0; !corners_.empty() && i < shared.creases.size(); ++i) {
            const auto [ends, sharpness] = shared.creases[i];
            mesh_.creases.push_back({{a_corner_of[ends.x], a_corner_of[ends.y]}, sharpness});
        }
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
    std::vector<vec4> face_colors_;  // for each corner
    std::vector<uint32_t> face_textures_;
    std::vector<uint8_t> joined_;
    bool has_float_colors_ = false;
    bool has_faces_ = false;
    CurveBasis basis_ = CurveBasis::none;
    Mesh mesh_;
};

}  // namespace

Mesh parse_ply(const Bytes& bytes, const std::string& file, Loading& loading) {
    if (is_gzipped(bytes))
        return PlyParser(as_text(inflate_bytes(bytes, {file}, loading.budget)), file, loading).parse();
    return PlyParser(as_text(bytes), file, loading).parse();
}

TexturedPly parse_textured_ply(std::string_view data, const std::string& file, Loading& loading) {
    PlyParser parser(data, file, loading);
    TexturedPly ply{parser.parse(), {}, std::move(parser.triangle_textures)};
    for (const std::string_view name : parser.texture_files)
        ply.textures.push_back({std::string(name), parser.location_of(name)});
    return ply;
}

}  // namespace blitray
