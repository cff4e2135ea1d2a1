// The syntax of a Mitsuba XML file: a tree of plugins with parameters.
#pragma once

#include <deque>

#include "formats/foreign/assembly.h"
#include "kernels/geometry/direction.h"

namespace blitray {

struct Plugin;

struct PluginChild {
    std::string name;  // the role that it plays in its parent; may be empty
    const Plugin* plugin;
    Mention mention{};

    const Plugin& use() const;
};

struct Plugin {
    std::string tag;   // such as "bsdf"
    std::string type;  // such as "diffuse"
    std::string id;
    Location location;
    Parameters parameters;
    std::vector<PluginChild> children;
    mutable bool is_reached = false;  // through a child that was used

    // The first with this tag, and this name if one is given; or null. `child` uses it.
    const PluginChild* peek(std::string_view child_tag, std::string_view name = "") const;
    const Plugin* child(std::string_view child_tag, std::string_view name = "") const;

    // For one that has been warned of as a whole.
    void pass_over_all() const;

    Named named() const { return {id.empty() ? type : id, location}; }
    void warn(Warnings& warnings, std::string_view how, WarningKind kind = WarningKind::of_caller()) const {
        warnings.add(location, description() + " is " + std::string(how), kind);
    }
    std::string description() const { return type.empty() ? "the scene" : "a '" + type + "' " + tag; }
};

struct MitsubaDocument {
    std::deque<Plugin> plugins;                  // the first is the scene
    std::vector<std::filesystem::path> folders;  // where files are looked for
    bool is_old = false;                         // from before version 2
    bool is_version_3 = false;                   // or later

    // The frame that Mitsuba makes up around a direction.
    Frame frame_along(vec3 direction) const;

    // What nothing has reached changes no picture, or has been warned of as a whole.
    void pass_over_unreached() const;

    // The file that a parameter names. One that is not there is taken to be beside the scene.
    std::filesystem::path locate(const Plugin& plugin, std::string_view parameter = "filename") const;
    // The same, or an error.
    std::filesystem::path existing_file(const Plugin& plugin, Loading& loading) const;
};

// intIOR becomes int_ior.
std::string snake_case(std::string_view name);

// Defaults are substituted, includes read and references resolved. Old names such as toWorld become to_world.
// `define` has lines of name=value, which come before the file's own defaults.
MitsubaDocument parse_mitsuba(const std::filesystem::path& file, const std::string& define, Loading& loading);

}  // namespace blitray
