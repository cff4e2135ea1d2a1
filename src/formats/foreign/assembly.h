// Putting together a scene from another renderer's parts.
#pragma once

#include <functional>
#include <map>

#include "formats/foreign/grid_media.h"
#include "formats/foreign/parameters.h"
#include "formats/loading.h"
#include "scene/node_table.h"

namespace blitray {

struct ForeignMedium : SceneFog {
    std::shared_ptr<const GridMedium> grid{};  // in place of the coefficients
};

// What those renderers give to a shape, and blitray to its material.
struct ShapeExtras {
    ColorInput emission{vec3(0)};
    bool emit_both_sides = false;
    ScalarInput alpha{1};
    ForeignMedium medium;  // inside
};

class Assembly {
public:
    Scene scene;
    Loading& loading;
    Warnings& warnings;

    Assembly(const std::filesystem::path& file, Loading& load)
        : loading(load), warnings(load.warnings), whole_{file.string()} {}

    // `nonlinear` darkens the diffuse colour as light that bounces beneath a coat does.
    Index define_material(SceneMaterial material, bool nonlinear = false);
    const SceneMaterial& defined(Index surface) const { return surfaces_[surface].material; }
    bool is_nonlinear(Index surface) const { return surfaces_[surface].nonlinear; }

    // The scene's material for a defined one with these extras.
    Index material_for(Index surface, const ShapeExtras& extras);

    // A material that blends two defined ones.
    SceneMaterial mix_of(const Named& named, Index first, Index second, const ScalarInput& share);

    // Each is a node of a graph, unless a texture and a factor can say the same. A number is read from each texture of
    // those with `is_float`.
    ColorInput product(const Named& named, const ColorInput& a, const ColorInput& b, bool is_float);
    ColorInput blend_of(const Named& named, const ColorInput& a, const ColorInput& b, const ScalarInput& share,
                        bool is_float);
    ColorInput function_of(const Named& named, const char* operation, const ColorInput& a, const ColorInput& b,
                           bool is_float);

    // From a texture that gives GGX's alpha to this power.
    void set_roughness(SceneMaterial& material, const ScalarInput& input, float power);

    // The mesh is filled in by `finish`, which reads all of them in parallel. Equal keys share one.
    // `cost` is what `read` does not spend itself.
    std::shared_ptr<const Mesh> mesh_later(const std::string& key, std::function<Mesh()> read, const Cost& cost = {});

    // Into the scene's nodes, or into the parts of an object.
    void add_shape(Node node, std::vector<Node>& nodes, const ForeignMedium& inside = {});
    void set_camera_medium(const ForeignMedium& medium);

    // `finish` copies the parts, which have no parents, beneath a new node.
    void add_instance(const Named& named, std::shared_ptr<const std::vector<Node>> parts, const glm::dmat4& matrix);

    // Returns false, with a warning, if the scene has one already.
    bool claim_environment(const Location& where);
    // Takes the radiance from each direction of the world.
    void resample_environment(uint32_t width, const std::function<vec3(vec3)>& radiance);

    // `channel_of` tells what a number reads of an image in colour.
    Scene finish(const std::function<Channel(const Image&)>& channel_of);

private:
    struct Surface {
        SceneMaterial material;
        bool nonlinear;
    };
    struct PendingMesh {
        std::shared_ptr<Mesh> mesh;
        std::function<Mesh()> read;
    };
    struct Instance {
        size_t node;
        std::shared_ptr<const std::vector<Node>> parts;
    };

    struct MediumUse {
        std::shared_ptr<const GridMedium> medium;
        std::vector<Index> holders{};
        bool is_around_camera = false;
    };

    MediumUse& use_of(const std::shared_ptr<const GridMedium>& medium);
    void put_off(const Cost& cost, const Location& where);
    void expand_instances();
    void choose_channels(const std::function<Channel(const Image&)>& channel_of);

    Location whole_;
    std::vector<Surface> surfaces_;
    std::map<std::vector<float>, Index> materials_;
    std::vector<Index> nonlinear_materials_;
    std::map<std::string, std::shared_ptr<Mesh>> meshes_;
    std::vector<PendingMesh> pending_;
    std::vector<Instance> instances_;
    std::vector<MediumUse> grid_media_;
    std::map<const GridMedium*, size_t> medium_numbers_;
    Cost put_off_;  // counted, and not yet in memory
};

// Sets roughness and anisotropy from GGX's alphas along u and v.
void set_alphas(SceneMaterial& material, float alpha_u, float alpha_v);

// A sheet that reflects and transmits diffusely.
void set_diffuse_sheet(SceneMaterial& material, ColorInput reflectance, ColorInput transmittance);

// Clear and smooth.
void set_glass(SceneMaterial& material, float ior, bool thin);

// A grey stays as it is to the last bit, since checkpoints hold a checksum of it.
inline ScalarInput to_scalar(const ColorInput& input) {
    const glm::dvec3 factor(input.factor);
    return {static_cast<float>((factor.x + factor.y + factor.z) / 3), input.texture};
}

// A texture's factor may stay above `high`, since it is the product that counts.
inline ColorInput limited(ColorInput input, float high = 1) {
    if (input.texture != kNone) high = 1e15f;
    input.factor = {clamp(input.factor.x, 0, high), clamp(input.factor.y, 0, high), clamp(input.factor.z, 0, high)};
    return input;
}

bool has_textures(SceneMaterial material);

// GGX loses light between its facets, and blitray gives that back. From this alpha on, that shows.
constexpr float kAlphaThatLosesLight = 0.08f;

// Bilinear, in linear light. `position` is in texels, with the first one's centre at 0; it wraps in x if asked.
vec3 filter_image(const Image& image, vec2 position, bool wraps);

// The value of a name, or an error that suggests the nearest.
template <class T>
const T& find_named(const std::map<std::string, T>& known, const std::string& name, std::string_view kind,
                    const Location& where) {
    if (const auto found = known.find(name); found != known.end()) return found->second;
    std::vector<std::string_view> names;
    names.reserve(known.size());
    for (const auto& entry : known) names.emplace_back(entry.first);
    throw Error(where, "no " + std::string(kind) + " is named '" + name + "'" + suggestion(name, names));
}

}  // namespace blitray
