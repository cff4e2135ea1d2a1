#include "formats/obj/mtl.h"

#include <map>

#include <fmt/format.h>

#include "formats/images/scene_images.h"
#include "formats/text_cursor.h"

namespace blitray {
namespace {

constexpr float kBumpHeightPerModelSize = 0.002f;

struct Map {
    Index texture = kNone;
    Channel channel = Channel::by_use;
    float bump_strength = 1;
};

struct BumpMap {
    std::filesystem::path file;
    std::shared_ptr<const Image> image;
    bool holds_normals = false;
};

// One material as the file gives it. Keys are in lower case.
struct Statements {
    Named named;
    std::map<std::string, vec3> values;
    std::map<std::string, Map> maps;

    bool has(const std::string& key) const { return values.contains(key); }
    vec3 color(const std::string& key, vec3 fallback) const { return has(key) ? values.at(key) : fallback; }
    float number(const std::string& key, float fallback) const { return color(key, vec3(fallback)).x; }
    Map map(const std::string& key) const { return maps.contains(key) ? maps.at(key) : Map{}; }

    // Exporters write a black factor beside a map to mean the map alone.
    ColorInput mapped_color(const std::string& key, vec3 fallback) const {
        const Index texture = map("map_" + key).texture;
        if (texture == kNone) return {glm::max(color(key, fallback), 0.0f)};
        const vec3 factor = glm::max(color(key, vec3(0)), 0.0f);
        return {factor == vec3(0) ? vec3(1) : factor, texture};
    }

    ScalarInput mapped_share(const std::string& key, float fallback) const {
        const Map found = map("map_" + key);
        return found.texture == kNone ? ScalarInput{saturate(number(key, fallback))}
                                      : ScalarInput{1, found.texture, found.channel};
    }
};

// Blender writes normal maps under the bump key. Their mean is the colour of an undisturbed normal.
bool is_normal_map(const Image& image) {
    glm::dvec3 sum(0);
    for (size_t i = 0; i < image.texel_count(); ++i) sum += vec3(image.get(i));
    const glm::dvec3 mean = sum / static_cast<double>(image.texel_count());
    return std::abs(mean.x - 0.5) < 0.12 && std::abs(mean.y - 0.5) < 0.12 && mean.z > 0.75;
}

class MtlParser {
public:
    MtlParser(const std::filesystem::path& file, float model_size, Scene& scene, Loading& loading)
        : file_(file),
          contents_(loading.read_text(file)),
          text_(file.string(), contents_),
          model_size_(model_size),
          scene_(scene),
          loading_(loading),
          warnings_(loading.warnings) {}

    void parse() {
        for (; !text_.at_end(); text_.next_line()) {
            const std::string_view keyword = text_.word();
            if (!keyword.empty()) read_statement(keyword);
        }
        finish_material();
    }

private:
    void read_statement(std::string_view keyword) {
        static const std::set<std::string> values = {"kd",    "ks", "ke", "tf", "kt", "ns",  "ni",    "d",     "tr",
                                                     "illum", "pr", "pm", "ps", "pc", "pcr", "aniso", "anisor"};
        static const std::set<std::string> maps = {"map_kd", "map_ks",   "map_ke", "map_d", "map_pr", "map_pm",
                                                   "map_ps", "map_bump", "bump",   "norm",  "map_kn"};
        // A path tracer computes ambient light itself.
        static const std::set<std::string> needless = {"ka", "map_ka", "sharpness"};
        const std::string key = lower_case(keyword);
        if (key == "newmtl") {
            finish_material();
            current_ = Statements{{std::string(text_.rest_of_line()), text_.location_of(keyword)}, {}, {}};
        } else if (current_ && values.contains(key)) {
            read_value(key);
        } else if (current_ && maps.contains(key)) {
            current_->maps[key] = read_map(key);
        } else {
            if (!needless.contains(key))
                warnings_.add(text_.location_of(keyword), fmt::format("MTL's '{}' is ignored", keyword));
            if (key.starts_with("map_") || key == "disp" || key == "decal" || key == "refl") note_ignored_map();
        }
    }

    void read_value(const std::string& key) {
        std::string_view word = text_.word();
        if (word == "-halo" || word == "xyz") word = text_.word();
        if (word == "spectral") return warnings_.add(text_.location_of(word), "a spectral colour is ignored");
        vec3 value(static_cast<float>(text_.number(word)));
        for (int i = 1; i < 3 && parse_number(text_.peek_word()); ++i)
            value[i] = static_cast<float>(text_.number(text_.word()));
        current_->values[key] = value;
    }

    vec2 read_up_to_three(float fallback) {
        vec3 value(fallback);
        for (int i = 0; i < 3 && parse_number(text_.peek_word()); ++i)
            value[i] = static_cast<float>(text_.number(text_.word()));
        return {value.x, value.y};
    }

    // Returns false at the file's name.
    bool read_option(SceneTexture& texture, Map& map) {
        static const std::set<std::string> known = {"-s",     "-o",       "-t",          "-mm",     "-bm",
                                                    "-clamp", "-imfchan", "-colorspace", "-blendu", "-blendv",
                                                    "-boost", "-cc",      "-texres",     "-type"};
        const std::string option = lower_case(text_.peek_word());
        if (!known.contains(option)) return false;
        const std::string_view word = text_.word();
        if (option == "-s") {
            texture.scale = read_up_to_three(1);
        } else if (option == "-o") {
            texture.offset = read_up_to_three(0);
        } else if (option == "-bm") {
            map.bump_strength = static_cast<float>(text_.number(text_.word()));
        } else if (option == "-clamp") {
            if (lower_case(text_.word()) == "on") texture.wrap_u = texture.wrap_v = Wrap::clamp;
        } else if (option == "-imfchan") {
            const size_t channel = std::string_view("rgbm").find(text_.word());
            if (channel != std::string_view::npos) map.channel = static_cast<Channel>(channel);
        } else if (option == "-colorspace") {
            texture.color_space = lower_case(text_.word()) == "srgb" ? ColorSpace::srgb : ColorSpace::linear;
        } else if (option == "-t" || option == "-mm") {
            if (read_up_to_three(0) != vec2(0, option == "-mm" ? 1 : 0)) {
                warnings_.add(text_.location_of(word), fmt::format("the map option '{}' is ignored", word));
            }
        } else {
            text_.word();
        }
        return true;
    }

    // Returns the file's name.
    std::string_view read_options(SceneTexture& texture, Map& map) {
        while (read_option(texture, map)) {
        }
        const std::string_view name = text_.rest_of_line();
        texture.origin = text_.location_of(name);
        return name.size() >= 2 && name.starts_with('"') && name.ends_with('"') ? name.substr(1, name.size() - 2)
                                                                                : name;
    }

    void note_ignored_map() {
        SceneTexture texture;
        Map map;
        try {
            loading_.note_asset(file_.parent_path(), std::string(read_options(texture, map)));
        } catch (const Error&) {
            return;  // its options do not matter
        }
    }

    Map read_map(const std::string& key) {
        SceneTexture texture;
        Map map;
        const std::string_view name = read_options(texture, map);
        // MTL's v runs up the image.
        texture.offset.y = 1 - texture.scale.y - texture.offset.y;
        if (name.empty()) return {};
        texture.name = current_->named.name + "_" + key;
        texture.file = file_.parent_path() / name;
        map.texture = append(scene_.textures, texture);
        return map;
    }

    // Many materials may name one file, which is decoded and looked at once.
    bool holds_normals(SceneTexture& texture, const std::string& material) {
        const auto [entry, is_new] = bump_maps_.try_emplace(texture.file);
        BumpMap& known = entry->second;
        if (is_new) {
            load_texture_image(texture, material, loading_);
            known = {texture.file, texture.image, texture.image != nullptr && is_normal_map(*texture.image)};
        }
        texture.file = known.file;
        texture.image = known.image;
        return known.holds_normals;
    }

    void set_bumps(const Statements& s, SceneMaterial& material) {
        Map normal = s.map(s.maps.contains("norm") ? "norm" : "map_kn");
        const Map bump = s.map(s.maps.contains("bump") ? "bump" : "map_bump");
        if (bump.texture != kNone) {
            if (holds_normals(scene_.textures[bump.texture], material.name)) {
                normal = bump;
            } else {
                material.bump = {bump.bump_strength * model_size_ * kBumpHeightPerModelSize, bump.texture,
                                 bump.channel};
            }
        }
        material.normal = normal.texture;
        material.normal_scale = normal.bump_strength;
    }

    static void set_transparency(const Statements& s, SceneMaterial& material) {
        const float opacity = saturate(s.number("d", 1 - s.number("tr", 0)));
        const Map cut_out = s.map("map_d");
        const int model = static_cast<int>(clamp(s.number("illum", 2), 0, 10));
        // Maya gives everything illum 4, so only the refracting models mean glass.
        if (model == 6 || model == 7) {
            material.transmission = {1};
            const vec3 filter = glm::clamp(s.color("tf", s.color("kt", vec3(1))), 0.0f, 1.0f);
            if (material.color.texture == kNone) material.color = {max_component(filter) > 0.25f ? filter : vec3(1)};
            material.specular = {1};
            if (!s.has("ns") && !s.has("pr")) material.roughness = {0};
        } else {
            material.alpha = {cut_out.texture != kNone && opacity == 0 ? 1 : opacity, cut_out.texture, cut_out.channel};
        }
    }

    void finish_material() {
        if (!current_) return;
        const Statements& s = *current_;
        SceneMaterial material;
        static_cast<Named&>(material) = s.named;
        material.color = s.mapped_color("kd", material.color.factor);
        material.color.factor = glm::min(material.color.factor, 1.0f);
        material.emission = s.mapped_color("ke", vec3(0));
        if (s.number("ni", 1) > 1) material.ior = min(s.number("ni", 1), 6);
        material.roughness =
            s.mapped_share("pr", s.has("ns") ? roughness_from_shininess(max(s.number("ns", 0), 0)) : 0.5f);
        material.metallic = s.mapped_share("pm", 0);
        material.sheen = s.mapped_color("ps", vec3(0));
        material.sheen.factor = glm::min(material.sheen.factor, 1.0f);
        material.coat = {saturate(s.number("pc", 0))};
        material.coat_roughness = {saturate(s.number("pcr", 0))};
        material.anisotropy = {saturate(s.number("aniso", 0))};
        material.anisotropy_rotation = 360 * s.number("anisor", 0);

        // Ks is no physical quantity. Blender's 0.5 stands for an ordinary dielectric.
        const bool physical = s.has("pr") || s.maps.contains("map_pr");
        const ColorInput highlight = s.mapped_color("ks", vec3(physical ? 1 : 0));
        material.specular = {saturate(2 * max_component(highlight.factor)), highlight.texture};
        const float model = s.number("illum", 2);
        if ((model == 3 || model == 5) && !s.has("pm") &&
            max_component(highlight.factor) > 10 * max_component(material.color.factor)) {
            material.metallic = {1};
            material.color = {glm::min(highlight.factor, 1.0f), highlight.texture};
        }
        set_transparency(s, material);
        set_bumps(s, material);
        scene_.materials.push_back(std::move(material));
    }

    std::filesystem::path file_;
    std::string contents_;
    TextCursor text_;
    float model_size_;
    Scene& scene_;
    Loading& loading_;
    Warnings& warnings_;
    std::optional<Statements> current_;
    std::map<std::filesystem::path, BumpMap> bump_maps_;
};

}  // namespace

void read_mtl(const std::filesystem::path& file, float model_size, Scene& scene, Loading& loading) {
    MtlParser(file, model_size, scene, loading).parse();
}

}  // namespace blitray
