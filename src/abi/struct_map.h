// Between a struct of blitray/structs.h and the item of a scene that it stands for. Fields are paired with the scene's
// keys by name, and the field table gives their ranges.
#pragma once

#include "abi/layouts.h"
#include "abi/mesh_list.h"
#include "scene/items.h"

namespace blitray {

class StructMap {
public:
    static const StructMap& of(Section section);

    const StructLayout& layout() const { return *layout_; }

    // As a message calls it: "colliders[3]", or "settings".
    std::string name_of(Index index) const;

    // `size` is one that require_known_size accepts. The bytes need no alignment.
    void write_struct(const Scene& scene, const MeshList& meshes, Index index, void* bytes, size_t size) const;
    void write_default(void* bytes, size_t size) const;

    // Takes the fields that differ from the item's. Throws for a bad one, and may have taken others by then.
    void read_struct(const void* bytes, size_t size, Scene& scene, const MeshList& meshes, Index index) const;

    // Adds an item that has the struct's defaults.
    void append_default(Scene& scene) const;

private:
    enum class Part { whole, texture, channel, width, height, camera, mesh, material };

    struct Link {
        const LayoutField* field;
        const Field* key;  // null for a mesh
        Part part;
    };

    StructMap(Section section, std::string_view struct_name, std::string list_name);

    void write_field(const Link& link, const Scene& scene, const MeshList& meshes, Item item, std::byte* to) const;
    void read_field(const Link& link, const std::byte* from, Scene& scene, const MeshList& meshes, Item item) const;

    Section section_;
    const StructLayout* layout_;
    std::string list_name_;
    std::vector<Link> links_;
};

}  // namespace blitray
