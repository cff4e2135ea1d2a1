#include "formats/foreign/assembly.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include "formats/images/scene_images.h"
#include "kernels/geometry/panorama.h"
#include "kernels/shading/fresnel.h"
#include "kernels/shading/texture.h"
#include "scene/fields.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

vec3 linear_texel(const Image& image, size_t index) {
    const vec3 texel = image.get(index);
    return image.format == kTexelsRgba32f ? texel : srgb_to_linear(texel);
}

vec3 mean_color(const SceneTexture& texture) {
    if (texture.pattern != Pattern::image) return 0.5f * (texture.color1 + texture.color2);
    if (texture.image == nullptr) return vec3(1);
    const size_t probes = std::min<size_t>(texture.image->texel_count(), 4099);
    vec3 sum(0);
    for (size_t i = 0; i < probes; ++i) sum += linear_texel(*texture.image, i * texture.image->texel_count() / probes);
    return sum / static_cast<float>(probes);
}

// The share of diffuse light that a coat's underside sends back down.
float internal_reflectance(float ior) {
    constexpr int kSteps = 64;
    float outer = 0;
    for (int i = 0; i < kSteps; ++i)
        outer += fresnel_dielectric(sqrtf((static_cast<float>(i) + 0.5f) / kSteps), ior) / kSteps;
    return 1 - (1 - outer) / square(ior);
}

bool is_hollow(const SceneMaterial& material) {
    return material.boundary || material.is_mix() ||
           material.transmission.factor + material.diffuse_transmission.factor > 0;
}

}  // namespace

Index Assembly::define_material(SceneMaterial material, bool nonlinear) {
    return append(surfaces_, {std::move(material), nonlinear});
}

Index Assembly::material_for(Index surface, const ShapeExtras& extras) {
    SceneMaterial material = surfaces_[surface].material;
    const SceneFog medium = is_hollow(material) ? SceneFog(extras.medium) : SceneFog{};
    std::vector<float> key = {
        static_cast<float>(surface), static_cast<float>(extras.emission.texture), extras.emit_both_sides ? 1.0f : 0.0f,
        extras.alpha.factor,         static_cast<float>(extras.alpha.texture),    medium.anisotropy};
    const ColorInput emission = limited(extras.emission, 1e15f);
    for (const vec3& v : {emission.factor, medium.absorption, medium.scattering})
        key.insert(key.end(), {v.x, v.y, v.z});
    const auto [entry, is_new] = materials_.try_emplace(key);
    if (!is_new) return entry->second;

    material.emission = emission;
    material.emit_both_sides = extras.emit_both_sides;
    if (extras.alpha.factor != 1 || extras.alpha.texture != kNone) material.alpha = extras.alpha;
    material.holds_medium = material.thin && medium.absorption + medium.scattering != vec3(0);
    material.absorption += medium.absorption;
    material.scattering += medium.scattering;
    if (medium.scattering != vec3(0)) material.scattering_anisotropy = medium.anisotropy;
    entry->second = append(scene.materials, std::move(material));
    if (surfaces_[surface].nonlinear) nonlinear_materials_.push_back(entry->second);
    return entry->second;
}

SceneMaterial Assembly::mix_of(const Named& named, Index first, Index second, const ScalarInput& share) {
    SceneMaterial mix{named};
    mix.first = material_for(first, {});
    mix.second = material_for(second, {});
    mix.mix = share;
    return mix;
}

ColorInput Assembly::function_of(const Named& named, const char* operation, const ColorInput& a, const ColorInput& b,
                                 bool is_float) {
    const auto operand = [&](const ColorInput& input) { return is_float ? FieldValue(to_scalar(input)) : input; };
    return {vec3(1), add_node(scene, named, is_float ? NodeType::math : NodeType::vector_math,
                              {{"operation", std::string(operation)}, {"a", operand(a)}, {"b", operand(b)}})};
}

ColorInput Assembly::product(const Named& named, const ColorInput& a, const ColorInput& b, bool is_float) {
    if (a.texture != kNone && b.texture != kNone) return function_of(named, "multiply", a, b, is_float);
    return limited({a.factor * b.factor, std::max(a.texture, b.texture)}, 1e15f);
}

ColorInput Assembly::blend_of(const Named& named, const ColorInput& a, const ColorInput& b, const ScalarInput& share,
                              bool is_float) {
    if (a.texture == b.texture && share.texture == kNone)
        return {blend(a.factor, b.factor, saturate(share.factor)), a.texture};
    if (!is_float)
        return {vec3(1), add_node(scene, named, NodeType::mix,
                                  {{"a", a}, {"b", b}, {"factor", share}, {"clamp_factor", false}})};
    return {vec3(1),
            add_node(scene, named, NodeType::math,
                     {{"operation", std::string("mix")}, {"a", to_scalar(a)}, {"b", to_scalar(b)}, {"c", share}})};
}

void Assembly::set_roughness(SceneMaterial& material, const ScalarInput& input, float power) {
    material.roughness = to_scalar(function_of({material.name + ".roughness", material.origin}, "power",
                                               {vec3(input.factor), input.texture}, {vec3(0.5f * power)}, true));
}

void Assembly::put_off(const Cost& cost, const Location& where) {
    loading.budget.count(cost, where);
    put_off_ += cost;
}

std::shared_ptr<const Mesh> Assembly::mesh_later(const std::string& key, std::function<Mesh()> read, const Cost& cost) {
    std::shared_ptr<Mesh>& mesh = meshes_[key];
    if (mesh != nullptr) return mesh;
    put_off(cost, whole_);
    pending_.push_back({mesh = std::make_shared<Mesh>(), std::move(read)});
    return mesh;
}

Assembly::MediumUse& Assembly::use_of(const std::shared_ptr<const GridMedium>& medium) {
    const auto [entry, is_new] = medium_numbers_.try_emplace(medium.get(), grid_media_.size());
    return is_new ? grid_media_.emplace_back(MediumUse{medium}) : grid_media_[entry->second];
}

void Assembly::set_camera_medium(const ForeignMedium& medium) {
    scene.fog = medium;
    if (medium.grid != nullptr) use_of(medium.grid).is_around_camera = true;
}

void Assembly::add_shape(Node node, std::vector<Node>& nodes, const ForeignMedium& inside) {
    if (inside.grid != nullptr && is_hollow(scene.materials[node.imported_material])) {
        if (&nodes == &scene.nodes) use_of(inside.grid).holders.push_back(static_cast<Index>(nodes.size()));
        if (&nodes != &scene.nodes)
            warnings.add(node.origin, "a medium on a grid is left out of a shape that has instances");
    }
    // An object's parts count once for each instance.
    loading.budget.count(&nodes == &scene.nodes ? Cost::of_nodes(1) : Cost::of_bytes(sizeof(Node)), node.origin);
    nodes.push_back(std::move(node));
}

void Assembly::add_instance(const Named& named, std::shared_ptr<const std::vector<Node>> parts,
                            const glm::dmat4& matrix) {
    put_off(Cost::of_nodes(1 + parts->size()), named.origin);
    instances_.push_back({scene.nodes.size(), std::move(parts)});
    set_transform(scene.nodes.emplace_back(Node{named}), matrix);
}

// Each instance's parts follow it.
void Assembly::expand_instances() {
    if (instances_.empty()) return;
    std::vector<Node> written = std::exchange(scene.nodes, {});
    scene.nodes.reserve(written.size() + static_cast<size_t>(put_off_.nodes));
    auto instance = instances_.begin();
    for (size_t i = 0; i < written.size(); ++i) {
        const Index parent = append(scene.nodes, std::move(written[i]));
        if (instance == instances_.end() || instance->node != i) continue;
        for (const Node& part : *instance++->parts) scene.nodes.emplace_back(part).parent = parent;
    }
}

bool Assembly::claim_environment(const Location& where) {
    if (scene.environment.type != EnvironmentType::none) {
        warnings.add(where, "a scene has one environment, so this further one is ignored");
        return false;
    }
    scene.environment.type = EnvironmentType::color;
    scene.environment.origin = where;
    return true;
}

void Assembly::resample_environment(uint32_t width, const std::function<vec3(vec3)>& radiance) {
    constexpr uint32_t kLeastWidth = 256;
    constexpr uint32_t kProbes = 4;
    width = std::clamp<uint32_t>(width, kLeastWidth, 16384);
    loading.budget.spend(Cost::of_bytes(sizeof(vec4) * width * (width / 2)), scene.environment.origin);
    const auto image = std::make_shared<Image>(width, width / 2, kTexelsRgba32f);
    tbb::parallel_for(size_t{0}, image->texel_count(), [&](size_t i) {
        vec3 sum(0);
        for (uint32_t probe = 0; probe < kProbes; ++probe) {
            const vec2 inside = (vec2(probe % 2, probe / 2) + 0.5f) / 2.0f;
            // A quarter turn puts the image's centre towards +X.
            sum += radiance(panorama_to_direction((vec2(i % width, i / width) + inside) / vec2(width, image->height) +
                                                  vec2(0.25f, 0)));
        }
        image->set(i, vec4(limited({sum / float{kProbes}}, 1e15f).factor, 1));
    });
    scene.environment.type = EnvironmentType::image;
    scene.environment.image = image;
}

void Assembly::choose_channels(const std::function<Channel(const Image&)>& channel_of) {
    const Image colored(1, 1, kTexelsRgba32f);  // as a pattern is
    const auto choose_in = [&](const FieldTable& fields, void* object) {
        for (const Field& field : fields) {
            if (field.kind != FieldKind::scalar_input) continue;
            ScalarInput& input = *static_cast<ScalarInput*>(field.storage(object));
            if (input.texture == kNone) continue;
            const Image* image = scene.textures[input.texture].image.get();
            const Channel channel = channel_of(image != nullptr ? *image : colored);
            if (channel != Channel::alpha || field.key != "alpha") input.channel = channel;
        }
    };
    for (SceneMaterial& material : scene.materials) choose_in(fields_of<SceneMaterial>(), &material);
    for (SceneTexture& texture : scene.textures) choose_in(fields_of(texture), &texture);
}

Scene Assembly::finish(const std::function<Channel(const Image&)>& channel_of) {
    require_host_memory(put_off_, whole_);
    tbb::parallel_invoke([&] { load_scene_images(scene, loading); },
                         [&] {
                             tbb::parallel_for(size_t{0}, pending_.size(),
                                               [&](size_t i) { *pending_[i].mesh = pending_[i].read(); });
                         });
    choose_channels(channel_of);
    for (const MediumUse& use : grid_media_) place_medium(*use.medium, use.holders, use.is_around_camera, scene);
    expand_instances();
    // Exact for a plain colour, and at a texture's mean.
    for (const Index index : nonlinear_materials_) {
        SceneMaterial& material = scene.materials[index];
        const vec3 mean =
            material.color.factor *
            (material.color.texture == kNone ? vec3(1) : mean_color(scene.textures[material.color.texture]));
        const float trapped = internal_reflectance(material.ior.factor);
        material.color.factor *= (1 - trapped) / (1.0f - trapped * limited({mean}).factor);
    }
    return std::move(scene);
}

void set_alphas(SceneMaterial& material, float alpha_u, float alpha_v) {
    const float low = saturate(min(alpha_u, alpha_v));
    const float high = saturate(max(alpha_u, alpha_v));
    material.roughness = {sqrtf(low)};
    if (high == low) return;
    material.anisotropy = {sqrtf((high - low) / (1 - low))};
    material.anisotropy_rotation = alpha_v > alpha_u ? 90 : 0;
}

bool has_textures(SceneMaterial material) {
    bool found = material.is_mix();  // its parts may
    for_each_texture(material, [&](Index) { found = true; });
    return found;
}

void set_diffuse_sheet(SceneMaterial& material, ColorInput reflectance, ColorInput transmittance) {
    reflectance = limited(reflectance);
    transmittance = limited(transmittance);
    const float through = max_component(transmittance.factor);
    const float sum = through + max_component(reflectance.factor);
    material.specular = {0};
    material.diffuse_transmission_adds = sum > 1;
    if (material.diffuse_transmission_adds) {
        material.diffuse_transmission = {1};
        material.color = reflectance;
        material.diffuse_transmission_color = transmittance;
        return;
    }
    const float share = through / max(sum, 1e-20f);
    material.diffuse_transmission = {share};
    material.color = limited({reflectance.factor / max(1 - share, 1e-20f), reflectance.texture});
    material.diffuse_transmission_color = limited({transmittance.factor / max(share, 1e-20f), transmittance.texture});
}

void set_glass(SceneMaterial& material, float ior, bool thin) {
    material.color = {vec3(1)};
    material.transmission = {1};
    material.roughness = {0};
    material.ior.factor = clamp(ior, 1, 6);
    material.thin = thin;
}

vec3 filter_image(const Image& image, vec2 position, bool wraps) {
    const Taps x = filter_taps((position.x + 0.5f) / static_cast<float>(image.width), image.width,
                               wraps ? kWrapRepeat : kWrapClamp, false);
    const Taps y = filter_taps((position.y + 0.5f) / static_cast<float>(image.height), image.height, kWrapClamp, false);
    const auto row = [&](size_t r) {
        return blend(linear_texel(image, r * image.width + x.first), linear_texel(image, r * image.width + x.second),
                     x.weight);
    };
    return blend(row(y.first), row(y.second), y.weight);
}

}  // namespace blitray
