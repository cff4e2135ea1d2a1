#include "formats/mitsuba/plugins.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <pugixml.hpp>

#include "formats/files.h"
#include "formats/foreign/includes.h"
#include "formats/foreign/shapes.h"
#include "formats/text_cursor.h"
#include "kernels/geometry/direction.h"
#include "kernels/shading/srgb.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;

constexpr int kMaxPluginNesting = 64;
constexpr size_t kMaxFolders = 256;
constexpr size_t kLongestSubstitution = size_t{1} << 20;

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_in_name(char c) { return is_upper(c) || (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; }

class MitsubaParser {
public:
    MitsubaParser(MitsubaDocument& document, Loading& loading)
        : document_(document),
          loading_(loading),
          includes_([this](const std::filesystem::path& file) { return skim(file); }) {}

    void read_file(const std::filesystem::path& file, const Location& wanted_at, Plugin& scene, int depth) {
        includes_.enter(file, wanted_at);
        const std::string text = loading_.read_text(file, wanted_at);
        pugi::xml_document xml;
        const pugi::xml_parse_result parsed =
            xml.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        if (!parsed) {
            throw Error(LineCounter(file.string(), text).locate(parsed.offset),
                        "invalid XML: " + lower_case(parsed.description()));
        }
        const Source source{text, TextCursor(file.string(), text)};
        const Source* outer = std::exchange(source_, &source);
        const pugi::xml_node root = xml.document_element();
        if (std::string_view(root.name()) != "scene")
            throw Error(where(root), "this is no Mitsuba scene: its root is not <scene>");
        if (outer == nullptr) {
            const int version = root.attribute("version").as_int(3);
            document_.is_old = version < 2;
            document_.is_version_3 = version >= 3;
        }
        read_children(root, scene, depth);
        source_ = outer;
        includes_.leave();
    }

    void define(const std::string& lines, const std::filesystem::path& file) {
        std::istringstream stream(lines);
        for (std::string line; std::getline(stream, line);) {
            const size_t equals = line.find('=');
            if (equals == 0 || equals == std::string::npos)
                throw Error({file.string()},
                            fmt::format("the definition '{}' must be name=value", shortened(line, 80)));
            const std::string name = line.substr(0, equals);
            if (defaults_.contains(name)) defaults_[name].mention.use();
            defaults_[name] = {line.substr(equals + 1),
                               {loading_.warnings,
                                {file.string()},
                                fmt::format("the definition of '{}', which the file never asks for,", name)}};
        }
    }

    // For when all files are read.
    void resolve_references() {
        for (const Reference& reference : references_) {
            std::string id = reference.id;
            for (int hops = 0; !ids_.contains(id) && aliases_.contains(id) && hops < kMaxPluginNesting; ++hops)
                id = aliases_[id];
            reference.parent->children[reference.child].plugin = find_named(ids_, id, "plugin", reference.location);
        }
        std::map<const Plugin*, int> heights;
        for (Plugin& plugin : document_.plugins) {
            if (height_of(plugin, 0, heights) > kMaxPluginNesting) refuse_nesting(plugin.location);
            plugin.parameters.mention_all(plugin.description(), loading_.warnings);
            for (PluginChild& child : plugin.children) {
                const std::string what =
                    child.name.empty() ? child.plugin->description() : fmt::format("'{}'", child.name);
                child.mention = {loading_.warnings, child.plugin->location,
                                 fmt::format("{} of {}", what, plugin.description())};
            }
        }
    }

private:
    struct Default {
        std::string value;
        Mention mention{};
    };

    // To a plugin that comes later.
    struct Reference {
        Plugin* parent;
        size_t child;
        std::string id;
        Location location;
    };

    [[noreturn]] static void refuse_nesting(const Location& where) {
        throw Error(where, fmt::format("plugins hold themselves, or are nested more than {} deep", kMaxPluginNesting));
    }

    static int height_of(const Plugin& plugin, int depth, std::map<const Plugin*, int>& known) {
        if (const auto found = known.find(&plugin); found != known.end()) return found->second;
        if (depth > kMaxPluginNesting) refuse_nesting(plugin.location);
        int height = 1;
        for (const PluginChild& child : plugin.children)
            height = std::max(height, height_of(*child.plugin, depth + 1, known) + 1);
        return known[&plugin] = height;
    }

    struct Source {
        std::string_view text;
        TextCursor cursor;
    };

    FileOutline skim(const std::filesystem::path& file) {
        pugi::xml_document xml;
        xml.load_string(read_text(file).c_str());
        FileOutline outline;
        const auto visit = [&](pugi::xml_node node) {
            const std::string_view tag = node.name();
            outline.nodes +=
                tag == "shape" || tag == "sensor" || (tag == "emitter" && node.parent() == xml.document_element()) ? 1
                                                                                                                   : 0;
            if (tag != "include") return false;
            if (const auto included = loading_.note_asset(document_.folders.back(), node.attribute("filename").value()))
                outline.includes.push_back(*included);
            return false;
        };
        xml.find_node(visit);
        return outline;
    }

    Location where(pugi::xml_node node) const {
        return source_->cursor.location_of(
            source_->text.substr(std::clamp<size_t>(node.offset_debug() - 1, 0, source_->text.size())));
    }

    const std::string& default_of(const std::string& name, pugi::xml_node node) const {
        try {
            const Default& found = find_named(defaults_, name, "default", {});
            found.mention.use();
            return found.value;
        } catch (const Error& error) {
            throw Error(where(node), fmt::format("{}; give it with -D {}=VALUE", error.cause(), shortened(name, 40)));
        }
    }

    std::string attribute(pugi::xml_node node, const char* name) const {
        const std::string_view given = node.attribute(name).value();
        std::string value;
        for (size_t i = 0; i < given.size();) {
            if (given[i] != '$') {
                value += given[i++];
                continue;
            }
            size_t end = i + 1;
            while (end < given.size() && is_in_name(given[end])) ++end;
            value += default_of(std::string(given.substr(i + 1, end - i - 1)), node);
            if (value.size() > kLongestSubstitution)
                throw Error(where(node), "this value grows too long by substitution");
            i = end;
        }
        if (value.size() > given.size()) loading_.budget.count(Cost::of_bytes(value.size()), where(node));
        return value;
    }

    std::string required(pugi::xml_node node, const char* name) const {
        if (!node.attribute(name)) throw Error(where(node), fmt::format("<{}> needs '{}'", node.name(), name));
        return attribute(node, name);
    }

    // Separated by blanks, commas or colons.
    std::vector<double> numbers(pugi::xml_node node, std::string text) const {
        std::replace_if(
            text.begin(), text.end(), [](char c) { return c == ',' || c == ':' || c == '#'; }, ' ');
        std::vector<double> values;
        TextCursor words("", text);
        for (std::string_view word = words.next_word(); !word.empty(); word = words.next_word()) {
            const std::optional<double> value = parse_number(word);
            if (!value || !(std::abs(*value) < 1e30))
                throw Error(where(node), fmt::format("'{}' is not a finite number", shortened(word, 40)));
            values.push_back(*value);
        }
        return values;
    }

    double number(pugi::xml_node node, const char* name) const {
        const std::vector<double> values = numbers(node, required(node, name));
        if (values.size() != 1)
            throw Error(where(node),
                        fmt::format("'{}' must be one number, with a point and not a comma for decimals", name));
        return values[0];
    }

    dvec3 triple(pugi::xml_node node, const char* name) const {
        const std::vector<double> v = numbers(node, required(node, name));
        if (v.size() != 1 && v.size() != 3)
            throw Error(where(node),
                        fmt::format("'{}' must be one number or three, with points and not commas for decimals", name));
        return v.size() == 1 ? dvec3(v[0]) : glm::make_vec3(v.data());
    }

    // From `value`, or from x, y and z.
    dvec3 vector(pugi::xml_node node, double fallback) const {
        if (node.attribute("value")) return triple(node, "value");
        const auto part = [&](const char* name) { return node.attribute(name) ? number(node, name) : fallback; };
        return {part("x"), part("y"), part("z")};
    }

    // Mitsuba 3 takes the axis for a unit vector, so one that is not also stretches.
    dmat4 rotate(double degrees, dvec3 axis, const Location& location) const {
        if (document_.is_old || std::abs(length(axis) - 1) < 1e-4 || axis == dvec3(0))
            return rotation(degrees, axis, location);
        const double angle = glm::radians(degrees);
        const glm::dmat3 crossing(0, axis.z, -axis.y, -axis.z, 0, axis.x, axis.y, -axis.x, 0);
        return {glm::dmat3(std::cos(angle)) + crossing * std::sin(angle) +
                outerProduct(axis, axis) * (1 - std::cos(angle))};
    }

    dmat4 transform_step(pugi::xml_node node) const {
        const std::string tag = lower_case(node.name());
        if (tag == "translate") return glm::translate(dmat4(1), vector(node, 0));
        if (tag == "scale") return glm::scale(dmat4(1), vector(node, 1));
        if (tag == "rotate") return rotate(number(node, "angle"), vector(node, 0), where(node));
        if (tag == "lookat") {
            const dvec3 eye = triple(node, "origin");
            const dvec3 target = triple(node, "target");
            const dvec3 up = node.attribute("up") ? triple(node, "up") : dvec3(0);
            return look_at(eye, target, up != dvec3(0) ? up : dvec3(document_.frame_along(normalize(target - eye)).x),
                           where(node));
        }
        if (tag != "matrix")
            throw Error(where(node),
                        fmt::format("unknown transform <{}>{}", tag,
                                    suggestion(tag, {"translate", "scale", "rotate", "lookat", "matrix"})));
        const std::vector<double> v = numbers(node, required(node, "value"));
        if (v.size() != 9 && v.size() != 16) throw Error(where(node), "a matrix needs 9 or 16 numbers");
        return transpose(v.size() == 9 ? dmat4(glm::make_mat3(v.data())) : glm::make_mat4(v.data()));
    }

    dvec3 srgb_color(pugi::xml_node node) const {
        const std::string text = required(node, "value");
        if (!text.starts_with('#')) return srgb_to_linear(vec3(triple(node, "value")));
        const auto rgb = strtoul(text.c_str() + 1, nullptr, 16);
        return srgb_to_linear(vec3(rgb >> 16 & 0xffu, rgb >> 8 & 0xffu, rgb & 0xffu) / 255.0f);
    }

    void note_file(const std::string& name) const {
        for (const std::filesystem::path& folder : document_.folders) loading_.note_asset(folder, name);
    }

    Parameter read_parameter(pugi::xml_node node, const std::string& tag) const {
        Parameter parameter{snake_case(required(node, "name")), tag, where(node), {}, {}};
        if (tag == "float" || tag == "integer") {
            parameter.numbers = {number(node, "value")};
        } else if (tag == "string" || tag == "boolean") {
            parameter.texts = {required(node, "value")};
            if (parameter.name == "filename") note_file(parameter.texts[0]);
        } else if (tag == "spectrum" && node.attribute("filename")) {
            parameter.numbers = read_spectrum_file(
                loading_.require_asset(document_.folders.back(), attribute(node, "filename"), where(node)), loading_);
        } else if (tag == "spectrum") {
            parameter.numbers = numbers(node, required(node, "value"));
            if (attribute(node, "value").find(':') == std::string::npos) parameter.type = "uniform";
        } else if (tag == "blackbody") {
            std::string kelvin = required(node, "temperature");
            std::erase_if(kelvin, [](char c) { return c == 'K' || c == 'k'; });
            parameter.numbers =
                numbers(node, kelvin + " " + (node.attribute("scale") ? attribute(node, "scale") : "1"));
        } else if (tag == "transform" || tag == "animation") {
            if (tag == "animation")
                loading_.warnings.add(where(node), "motion is ignored: the scene is shown at its first key");
            dmat4 matrix(1);
            for (const pugi::xml_node step : (tag == "animation" ? node.child("transform") : node).children()) {
                if (step.type() == pugi::node_element) matrix = transform_step(step) * matrix;
            }
            for (int i = 0; i < 16; ++i) parameter.numbers.push_back(matrix[i / 4][i % 4]);
        } else {
            const dvec3 v = tag == "srgb" ? srgb_color(node) : (tag == "rgb" ? triple(node, "value") : vector(node, 0));
            parameter.numbers = {v.x, v.y, v.z};
        }
        return parameter;
    }

    void refer(Plugin& parent, pugi::xml_node node) {
        const std::string id = required(node, "id");
        const auto known = ids_.find(id);
        if (known == ids_.end()) references_.push_back({&parent, parent.children.size(), id, where(node)});
        parent.children.push_back({snake_case(attribute(node, "name")), known == ids_.end() ? nullptr : known->second});
    }

    // Each is searched for each file.
    void add_folder(pugi::xml_node node) {
        std::vector<std::filesystem::path>& folders = document_.folders;
        const std::filesystem::path folder = folders.back() / required(node, "value");
        folders.erase(std::remove(folders.begin(), folders.end() - 1, folder), folders.end() - 1);
        if (folders.size() > kMaxFolders)
            throw OverBudget(where(node),
                             fmt::format("this takes the scene past its limit of {} search paths", kMaxFolders));
        folders.insert(folders.begin(), folder);
    }

    void read_children(pugi::xml_node element, Plugin& plugin, int depth) {
        static const std::vector<std::string_view> values = {"float",    "integer",   "string",    "boolean",
                                                             "point",    "vector",    "rgb",       "srgb",
                                                             "spectrum", "blackbody", "transform", "animation"};
        static const std::vector<std::string_view> plugins = {
            "bsdf",    "emitter", "film",  "integrator", "medium",     "phase",   "rfilter",
            "sampler", "sensor",  "shape", "spectrum",   "subsurface", "texture", "volume"};
        if (depth > kMaxPluginNesting) refuse_nesting(where(element));
        for (const pugi::xml_node node : element.children()) {
            if (node.type() != pugi::node_element) continue;
            const std::string tag = node.name();
            const auto among = [&](const std::vector<std::string_view>& tags) {
                return std::find(tags.begin(), tags.end(), tag) != tags.end();
            };
            if (among(plugins) && (tag != "spectrum" || node.attribute("type"))) {
                Plugin& child = document_.plugins.emplace_back(
                    Plugin{tag, required(node, "type"), attribute(node, "id"), where(node), {}, {}});
                read_children(node, child, depth + 1);
                if (!child.id.empty()) ids_[child.id] = &child;
                plugin.children.push_back({snake_case(attribute(node, "name")), &child});
            } else if (among(values)) {
                plugin.parameters.all.push_back(read_parameter(node, tag));
            } else if (tag == "ref") {
                refer(plugin, node);
            } else if (tag == "alias") {
                const std::string id = aliases_[required(node, "as")] = required(node, "id");
                if (ids_.contains(id)) ids_[required(node, "as")] = ids_[id];
            } else if (tag == "default") {
                if (!defaults_.contains(required(node, "name")))
                    defaults_[required(node, "name")] = {required(node, "value")};
            } else if (tag == "path") {
                add_folder(node);
            } else if (tag == "include") {
                const Location location = where(node);
                read_file(loading_.require_asset(document_.folders.back(), required(node, "filename"), location),
                          location, plugin, depth + 1);
            } else {
                std::vector<std::string_view> known = values;
                known.insert(known.end(), plugins.begin(), plugins.end());
                throw Error(where(node), fmt::format("unknown element <{}>{}", tag, suggestion(tag, known)));
            }
        }
    }

    MitsubaDocument& document_;
    Loading& loading_;
    IncludeStack includes_;
    const Source* source_ = nullptr;
    std::map<std::string, Default> defaults_;
    std::map<std::string, const Plugin*> ids_;
    std::map<std::string, std::string> aliases_;
    std::vector<Reference> references_;
};

}  // namespace

std::string snake_case(std::string_view name) {
    std::string result;
    for (size_t i = 0; i < name.size(); ++i) {
        if (i > 0 && is_upper(name[i]) && !is_upper(name[i - 1]) && name[i - 1] != '_') result += '_';
        result += name[i];
    }
    return lower_case(result);
}

const Plugin& PluginChild::use() const {
    mention.use();
    plugin->is_reached = true;
    return *plugin;
}

const PluginChild* Plugin::peek(std::string_view child_tag, std::string_view name) const {
    const auto found = std::find_if(children.begin(), children.end(), [&](const PluginChild& c) {
        return c.plugin->tag == child_tag && (name.empty() || c.name == name);
    });
    return found == children.end() ? nullptr : &*found;
}

const Plugin* Plugin::child(std::string_view child_tag, std::string_view name) const {
    const PluginChild* found = peek(child_tag, name);
    return found == nullptr ? nullptr : &found->use();
}

void Plugin::pass_over_all() const {
    parameters.pass_over_all();
    for (const PluginChild& each : children) each.mention.use();
}

void MitsubaDocument::pass_over_unreached() const {
    for (const Plugin& plugin : plugins) {
        if (!plugin.is_reached) plugin.pass_over_all();
    }
}

Frame MitsubaDocument::frame_along(vec3 d) const {
    if (!is_old) return frame_around(d);
    const vec3 second = unit(fabsf(d.x) > fabsf(d.y) ? vec3(d.z, 0, -d.x) : vec3(0, d.z, -d.y));
    return {cross(second, d), second, d};
}

std::filesystem::path MitsubaDocument::locate(const Plugin& plugin, std::string_view parameter) const {
    if (plugin.parameters.find(parameter) == nullptr)
        throw Error(plugin.location, fmt::format("{} needs a '{}'", plugin.description(), parameter));
    const std::string name = plugin.parameters.text(parameter);
    std::error_code ignored;
    for (const std::filesystem::path& folder : folders) {
        if (std::filesystem::exists(folder / name, ignored)) return folder / name;
    }
    return folders.back() / name;
}

std::filesystem::path MitsubaDocument::existing_file(const Plugin& plugin, Loading& loading) const {
    std::filesystem::path file = locate(plugin);
    loading.note_asset(file);
    std::error_code ignored;
    if (std::filesystem::exists(file, ignored)) return file;
    return loading.require_asset(folders.back(), plugin.parameters.text("filename"),
                                 plugin.parameters.find("filename")->location);
}

MitsubaDocument parse_mitsuba(const std::filesystem::path& file, const std::string& define, Loading& loading) {
    MitsubaDocument document{{}, {file.parent_path()}};
    Plugin& scene = document.plugins.emplace_back();
    scene.is_reached = true;
    MitsubaParser parser(document, loading);
    parser.define(define, file);
    parser.read_file(file, {}, scene, 0);
    parser.resolve_references();
    return document;
}

}  // namespace blitray
