// Mitsuba's shapes.
#pragma once

#include "formats/mitsuba/media.h"

namespace blitray {

class MitsubaShapes {
public:
    // As the integrator has them.
    bool has_media = true;
    bool hides_emitters = false;

    MitsubaMedia media;

    MitsubaShapes(const MitsubaDocument& document, MitsubaBsdfs& bsdfs, Assembly& assembly, const Location& whole);

    // Any kind, into the scene's nodes or those of a group.
    void add(const Plugin& shape, std::vector<Node>& nodes);

    // A medium outside a shape comes from the solid or fog that the shape lies in. So it is used if there is one.
    void use_outside_media(const Plugin* around_camera);

private:
    void add_curves(const Plugin& shape, std::vector<Node>& nodes);
    void add_instance(const Plugin& instance);
    bool add_with_obj_materials(const Plugin& shape, const ShapeExtras& extras, std::vector<Node>& nodes);
    Index surface_of(const Plugin& shape);
    ShapeExtras extras_of(const Plugin& shape, bool is_turned_back);
    void read_mesh(const Plugin& shape, bool flipped, bool textured, Node& node);
    glm::dmat4 read_analytic(const Plugin& shape, bool flipped, bool textured, Node& node);

    const MitsubaDocument& document_;
    MitsubaBsdfs& bsdfs_;
    Assembly& assembly_;
    std::vector<Index> default_surfaces_;  // of a shape, and of an emitter
    std::map<const Plugin*, std::shared_ptr<std::vector<Node>>> groups_;
    std::map<std::filesystem::path, std::shared_ptr<const Bytes>> serialized_files_;
    std::set<const Plugin*> merges_, inside_media_;
    std::vector<const PluginChild*> outside_media_;
};

}  // namespace blitray
