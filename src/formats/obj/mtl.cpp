#include "formats/obj/mtl.h"

#include <map>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/images/scene_images.h"
#include "formats/mention.h"
#include "formats/text_cursor.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

constexpr float kBumpHeightPerModelSize = 0.002f;

struct Map {
    Index texture = kNone;
    Channel channel = Channel::by_use;
    float bump_strength = 1;
    Mention mention{};

    ScalarInput times(float factor) const {
        const bool by_luminance = texture != kNone && channel == Channel::by_use;
        return {factor, texture, by_luminance ? Channel::luminance : channel};
    }
};

struct Numbers {
    vec3 value;
    Mention mention;
};

struct BumpMap {
    std::filesystem::path file;
    std::shared_ptr<const Image> image;
    bool holds_normals = false;
};

// One material as the file gives it. Keys are in lower case. Reading a statement uses it.
struct Statements {
    Named named;
    std::map<std::string, Numbers> values;
    std::map<std::string, Map> maps;

    bool has(const std::string& key) const { return values.contains(key); }
    vec3 color(const std::string& key, vec3 fallback) const {
        if (!has(key)) return fallback;
        values.at(key).mention.use();
        return values.at(key).value;
    }
    float number(const std::string& key, float fallback) const { return color(key, vec3(fallback)).x; }
    Map map(const std::string& key) const {
        if (!maps.contains(key)) return {};
        maps.at(key).mention.use();
        return maps.at(key);
    }

    // For one that changes nothing with this value.
    void pass_over_if(const std::string& key, float neutral) const {
        if (has(key) && values.at(key).value == vec3(neutral)) color(key, {});
    }

    // Exporters write a black factor beside a map to mean the map alone.
    ColorInput mapped_color(const std::string& key, vec3 fallback) const {
        const Index texture = map("map_" + key).texture;
        if (texture == kNone) return {glm::max(color(key, fallback), 0.0f)};
        const vec3 factor = glm::max(color(key, vec3(0)), 0.0f);
        return {factor == vec3(0) ? vec3(1) : factor, texture};
    }

    ScalarInput mapped_share(const std::string& key, float fallback) const {
        const Map found = map("map_" + key);
        const float factor = saturate(number(key, fallback));  // a map takes its place
        return found.times(found.texture == kNone ? factor : 1);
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
        // Older versions do not give their number.
        if (const std::string_view first = TextCursor("", contents_).rest_of_line(); first.starts_with("# Blender"))
            blenders_sharpest_ = first.starts_with("# Blender MTL") ? 900 : 1000;
        for (; !text_.at_end(); text_.next_line()) {
            const std::string_view keyword = text_.word();
            if (!keyword.empty()) read_statement(keyword);
        }
        finish_material();
    }

private:
    void read_statement(std::string_view keyword) {
        static const std::set<std::string> values = {"ka", "kd",    "ks", "ke", "tf", "kt", "ns",  "ni",    "d",
                                                     "tr", "illum", "pr", "pm", "ps", "pc", "pcr", "aniso", "anisor"};
        static const std::set<std::string> maps = {"map_kd", "map_ks", "map_ke",   "map_d", "map_pr",
                                                   "map_pm", "map_ps", "map_bump", "bump",  "norm",
                                                   "map_kn", "map_ns", "map_refl", "refl"};
        // A path tracer computes ambient light itself.
        static const std::set<std::string> needless = {"map_ka", "sharpness"};
        const std::string key = lower_case(keyword);
        if (key != "newmtl")
            mention_ = {warnings_, text_.location_of(keyword), fmt::format("MTL's '{}'", shortened(keyword, 40))};
        if (needless.contains(key) || key == "ka") mention_.use();
        if (key == "newmtl") {
            finish_material();
            current_ = Statements{{std::string(text_.rest_of_line()), text_.location_of(keyword)}, {}, {}};
        } else if (current_ && values.contains(key)) {
            read_value(key);
        } else if (current_ && maps.contains(key) &&
                   (blenders_sharpest_ > 0 || !(key == "map_ns" || key.ends_with("refl")))) {
            const Map map = read_map(key);
            current_->map(key);  // of two, the later counts
            current_->maps[key] = map;
        } else {
            if (key.starts_with("map_") || key == "disp" || key == "decal" || key == "refl") note_ignored_map();
        }
        mention_ = {};
    }

    void read_value(const std::string& key) {
        std::string_view word = text_.word();
        const bool is_xyz = word == "xyz";
        if (word == "-halo") mention_ignored(warnings_, text_.location_of(word), "MTL's '-halo'");
        if (word == "-halo" || is_xyz) word = text_.word();
        if (word == "spectral") {
            mention_.use();
            return mention_ignored(warnings_, text_.location_of(word), "a spectral colour");
        }
        vec3 value(static_cast<float>(text_.number(word)));
        for (int i = 1; i < 3 && parse_number(text_.peek_word()); ++i)
            value[i] = static_cast<float>(text_.number(text_.word()));
        current_->color(key, {});  // of two, the later counts
        current_->values[key] = {is_xyz ? xyz_to_rgb(value) : value, mention_};
    }

    vec2 read_up_to_three(float fallback) {
        vec3 value(fallback);
        for (int i = 0; i < 3 && parse_number(text_.peek_word()); ++i)
            value[i] = static_cast<float>(text_.number(text_.word()));
        return {value.x, value.y};
    }

    bool is_at_option() {
        static const std::set<std::string> known = {"-s",     "-o",       "-t",          "-mm",     "-bm",
                                                    "-clamp", "-imfchan", "-colorspace", "-blendu", "-blendv",
                                                    "-boost", "-cc",      "-texres",     "-type"};
        return known.contains(lower_case(text_.peek_word()));
    }

    void read_option(SceneTexture& texture, Map& map) {
        const std::string_view word = text_.word();
        const std::string option = lower_case(word);
        const auto ignore = [&] {
            mention_ignored(warnings_, text_.location_of(word), fmt::format("the map option '{}'", word));
        };
        if (option == "-s") {
            texture.scale = read_up_to_three(1);
        } else if (option == "-o") {
            texture.offset = read_up_to_three(0);
        } else if (option == "-bm") {
            map.bump_strength = static_cast<float>(text_.number(text_.word()));
        } else if (option == "-clamp") {
            if (lower_case(text_.word()) == "on") texture.wrap_u = texture.wrap_v = Wrap::clamp;
        } else if (option == "-imfchan") {
            const std::string name = lower_case(text_.word());
            const size_t channel = name.size() == 1 ? std::string_view("rgbm").find(name) : std::string_view::npos;
            map.channel = channel != std::string_view::npos ? static_cast<Channel>(channel) : Channel::luminance;
            if (map.channel == Channel::luminance && name != "l") ignore();
        } else if (option == "-colorspace") {
            texture.color_space = lower_case(text_.word()) == "srgb" ? ColorSpace::srgb : ColorSpace::linear;
        } else if (option == "-t" || option == "-mm") {
            if (read_up_to_three(0) != vec2(0, option == "-mm" ? 1 : 0)) ignore();
        } else if (const std::string value = lower_case(text_.word());
                   option == "-type" || (option == "-cc" && value == "on")) {
            ignore();  // the others only tune how texels are filtered
        }
    }

    // Returns the file's name.
    std::string_view read_options(SceneTexture& texture, Map& map) {
        while (is_at_option()) read_option(texture, map);
        const char* start = text_.peek_word().data();
        std::string_view last;
        do {
            last = text_.word();
        } while (!last.empty() && !(last.find('.') != std::string_view::npos && is_at_option()));
        // Some programs write the options after the name.
        if (last.empty()) last = text_.rest_of_line();
        std::string_view name(start, last.data() + last.size());
        name = name.substr(0, name.find_last_not_of(" \t") + 1);
        while (is_at_option()) read_option(texture, map);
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
        map.mention = mention_;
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
            load_texture_image(texture, fmt::format("material '{}'", material), loading_);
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
                material.bump = bump.times(bump.bump_strength * model_size_ * kBumpHeightPerModelSize);
            }
        }
        material.normal = normal.texture;
        material.normal_scale = normal.bump_strength;
    }

    float opacity(const Statements& s) const {
        const float by_transparency = 1 - s.number("tr", 0);
        if (s.has("d") || by_transparency > 0) return saturate(s.number("d", by_transparency));
        // Scanning programs write it for an opaque surface.
        warnings_.add(s.named.origin, "'Tr 1' without 'd' is taken as opaque; write 'd 0' for an invisible material");
        return 1;
    }

    void set_transparency(const Statements& s, SceneMaterial& material) const {
        const float stopped = opacity(s);
        const int model = static_cast<int>(clamp(s.number("illum", 2), 0, 10));
        for (const char* filter : {"tf", "kt"}) {
            s.pass_over_if(filter, 0);
            s.pass_over_if(filter, 1);
        }
        // Maya gives everything illum 4, so only the refracting models mean glass. Blender's 6 is metal with alpha.
        if ((model == 6 && blenders_sharpest_ == 0) || model == 7) {
            material.transmission = {1};
            const vec3 filter = glm::clamp(s.color("tf", s.color("kt", vec3(1))), 0.0f, 1.0f);
            if (material.color.texture == kNone) material.color = {max_component(filter) > 0.25f ? filter : vec3(1)};
            material.specular = {1};
            if (!s.has("ns") && !s.has("pr")) material.roughness = {0};
        } else {
            const Map cut_out = s.map("map_d");
            material.alpha = {cut_out.texture != kNone && stopped == 0 ? 1 : stopped, cut_out.texture, cut_out.channel};
        }
    }

    // Blender packs its Principled BSDF into the old keys.
    void read_as_blender_writes(const Statements& s, SceneMaterial& material) const {
        const float model = s.number("illum", 2);
        if (!s.has("pr") && s.has("ns"))
            material.roughness.factor = 1 - sqrtf(saturate(s.number("ns", 0) / blenders_sharpest_));
        if (!s.has("pm") && (model == 3 || model == 6)) material.metallic.factor = saturate(s.number("ka", 1));
        if (const Map map = s.map("map_ns"); map.texture != kNone) material.roughness = map.times(1);
        if (const Map map = s.map(s.maps.contains("refl") ? "refl" : "map_refl"); map.texture != kNone)
            material.metallic = map.times(1);
    }

    void finish_material() {
        if (!current_) return;
        const Statements& s = *current_;
        SceneMaterial material;
        static_cast<Named&>(material) = s.named;
        material.color = s.mapped_color("kd", material.color.factor);
        if (material.color.texture == kNone) material.color.factor = glm::min(material.color.factor, 1.0f);
        material.emission = s.mapped_color("ke", vec3(0));
        if (s.number("ni", 1) > 1) material.ior.factor = min(s.number("ni", 1), 6);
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
        material.specular = {saturate(2 * max_component(highlight.factor)), highlight.texture,
                             highlight.texture == kNone ? Channel::by_use : Channel::luminance};
        const float model = s.number("illum", 2);
        if (blenders_sharpest_ > 0) {
            read_as_blender_writes(s, material);
        } else if ((model == 3 || model == 5) && !s.has("pm") &&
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
    float blenders_sharpest_ = 0;  // the Ns of a roughness of 0, if Blender wrote the file
    Mention mention_;              // of the statement that is being read
    std::optional<Statements> current_;
    std::map<std::filesystem::path, BumpMap> bump_maps_;
};

}  // namespace

void read_mtl(const std::filesystem::path& file, float model_size, Scene& scene, Loading& loading) {
    MtlParser(file, model_size, scene, loading).parse();
}

void find_cut_outs(Scene& scene, Loading& loading) {
    const auto source_of = [&](const SceneMaterial& material) {
        if (material.alpha.texture != kNone)
            return material.alpha.channel == Channel::by_use ? material.alpha.texture : kNone;
        if (material.color.texture == kNone || material.transmission.factor > 0) return kNone;
        return extension_of(scene.textures[material.color.texture].file).starts_with(".jp") ? kNone
                                                                                            : material.color.texture;
    };
    Scene wanted;
    for (const SceneMaterial& material : scene.materials) {
        SceneMaterial& user = wanted.materials.emplace_back();
        user.name = material.name;
        user.color.texture = source_of(material);
    }
    // One that is missing is warned of when the whole scene's images are loaded.
    Warnings found([&](const Warning& warning) {
        if (!warning.asset_missing && warning.left_out == 0) loading.warnings.pass_on(warning);
    });
    Loading quietly(loading, found);
    std::swap(wanted.textures, scene.textures);
    load_scene_images(wanted, quietly);
    std::swap(wanted.textures, scene.textures);
    for (size_t i = 0; i < scene.materials.size(); ++i) {
        const Index texture = wanted.materials[i].color.texture;
        if (texture == kNone || scene.textures[texture].image == nullptr) continue;
        const Image& image = *scene.textures[texture].image;
        ScalarInput& alpha = scene.materials[i].alpha;
        if (image.has_transparency) alpha.texture = texture;
        if (!image.has_alpha && alpha.texture != kNone) alpha.channel = Channel::luminance;
    }
}

}  // namespace blitray
