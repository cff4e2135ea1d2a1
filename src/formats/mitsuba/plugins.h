// The syntax of a Mitsuba XML file: a tree of plugins with parameters.
#pragma once

#include "formats/foreign/assembly.h"

namespace blitray {

struct Plugin;

struct PluginChild {
    std::string name;  // the role that it plays in its parent; may be empty
    std::shared_ptr<const Plugin> plugin;
};

struct Plugin {
    std::string tag;   // such as "bsdf"
    std::string type;  // such as "diffuse"
    std::string id;
    Location location;
    Parameters parameters;
    std::vector<PluginChild> children;
    int height = 1;  // of the tree beneath it, through references too

    // The first with this tag, and this name if one is given; or null.
    const Plugin* child(std::string_view child_tag, std::string_view name = "") const;

    std::string description() const { return "a '" + type + "' " + tag; }
};

struct MitsubaDocument {
    Plugin scene;
    std::vector<std::filesystem::path> folders;  // where files are looked for
    bool is_old = false;                         // from before version 2

    // The file that a parameter names. One that is not there is taken to be beside the scene.
    std::filesystem::path locate(const Plugin& plugin, std::string_view parameter = "filename") const;
};

// Defaults are substituted, includes read and references resolved. Old names such as toWorld become to_world.
MitsubaDocument parse_mitsuba(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
