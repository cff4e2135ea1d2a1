#include "abi/released_structs.h"

#include <stdexcept>
#include <type_traits>
#include <utility>

namespace blitray {
namespace {

template <class Own>
using Numbering = std::initializer_list<std::pair<Own, uint32_t>>;

const Numbering<ShapeKind> kReleasedShapes = {
    {ShapeKind::sphere, BLITRAY_SHAPE_SPHERE}, {ShapeKind::plane, BLITRAY_SHAPE_PLANE},
    {ShapeKind::quad, BLITRAY_SHAPE_QUAD},     {ShapeKind::disk, BLITRAY_SHAPE_DISK},
    {ShapeKind::box, BLITRAY_SHAPE_BOX},       {ShapeKind::cylinder, BLITRAY_SHAPE_CYLINDER},
    {ShapeKind::mesh, BLITRAY_SHAPE_MESH},     {ShapeKind::curves, BLITRAY_SHAPE_MESH}};
const Numbering<LightKind> kReleasedLights = {{LightKind::point, BLITRAY_LIGHT_POINT},
                                              {LightKind::spot, BLITRAY_LIGHT_SPOT},
                                              {LightKind::smooth_spot, BLITRAY_LIGHT_SPOT},
                                              {LightKind::linear_spot, BLITRAY_LIGHT_SPOT},
                                              {LightKind::sun, BLITRAY_LIGHT_SUN},
                                              {LightKind::rectangle_lamp, BLITRAY_LIGHT_SPOT},
                                              {LightKind::disk_lamp, BLITRAY_LIGHT_SPOT},
                                              {LightKind::surface, BLITRAY_LIGHT_SURFACE},
                                              {LightKind::triangle, BLITRAY_LIGHT_TRIANGLE},
                                              {LightKind::parallelogram, BLITRAY_LIGHT_PARALLELOGRAM},
                                              {LightKind::rectangle, BLITRAY_LIGHT_RECTANGLE},
                                              {LightKind::ellipse, BLITRAY_LIGHT_ELLIPSE}};
const Numbering<uint32_t> kReleasedColliderFlags = {{kRayCamera, BLITRAY_RAY_CAMERA},
                                                    {kRayBounce, BLITRAY_RAY_BOUNCE},
                                                    {kRayShadow, BLITRAY_RAY_SHADOW},
                                                    {kColliderFlattened, BLITRAY_COLLIDER_FLATTENED},
                                                    {kColliderMirrored, BLITRAY_COLLIDER_MIRRORED},
                                                    {kColliderUnskewed, BLITRAY_COLLIDER_UNSKEWED},
                                                    {kColliderOpenEnded, BLITRAY_COLLIDER_OPEN_ENDED},
                                                    {kColliderCutOut, BLITRAY_COLLIDER_CUT_OUT},
                                                    {kColliderHoldout, BLITRAY_COLLIDER_HOLDOUT},
                                                    {kColliderShadowCatcher, BLITRAY_COLLIDER_SHADOW_CATCHER}};
const Numbering<uint32_t> kReleasedMaterialFlags = {
    {kMaterialAlphaMask, BLITRAY_MATERIAL_ALPHA_MASK},
    {kMaterialAlphaBlend, BLITRAY_MATERIAL_ALPHA_BLEND},
    {kMaterialEmits, BLITRAY_MATERIAL_EMITS},
    {kMaterialEmitsBothSides, BLITRAY_MATERIAL_EMITS_BOTH_SIDES},
    {kMaterialUnlit, BLITRAY_MATERIAL_UNLIT},
    {kMaterialConductor, BLITRAY_MATERIAL_CONDUCTOR},
    {kMaterialSolid, BLITRAY_MATERIAL_SOLID},
    {kMaterialBoundary, BLITRAY_MATERIAL_BOUNDARY},
    {kMaterialSharedRoughnessMetallic, BLITRAY_MATERIAL_SHARED_ROUGHNESS_METALLIC},
    {kMaterialHiddenBack, BLITRAY_MATERIAL_HIDDEN_BACK}};
const Numbering<Slot> kReleasedSlots = {{kSlotColor, BLITRAY_SLOT_COLOR},
                                        {kSlotAlpha, BLITRAY_SLOT_ALPHA},
                                        {kSlotEmission, BLITRAY_SLOT_EMISSION},
                                        {kSlotRoughness, BLITRAY_SLOT_ROUGHNESS},
                                        {kSlotMetallic, BLITRAY_SLOT_METALLIC},
                                        {kSlotNormal, BLITRAY_SLOT_NORMAL},
                                        {kSlotBump, BLITRAY_SLOT_BUMP},
                                        {kSlotSpecular, BLITRAY_SLOT_SPECULAR},
                                        {kSlotSpecularColor, BLITRAY_SLOT_SPECULAR_COLOR},
                                        {kSlotTransmission, BLITRAY_SLOT_TRANSMISSION},
                                        {kSlotCoat, BLITRAY_SLOT_COAT},
                                        {kSlotCoatRoughness, BLITRAY_SLOT_COAT_ROUGHNESS},
                                        {kSlotCoatNormal, BLITRAY_SLOT_COAT_NORMAL},
                                        {kSlotSheen, BLITRAY_SLOT_SHEEN},
                                        {kSlotSheenRoughness, BLITRAY_SLOT_SHEEN_ROUGHNESS},
                                        {kSlotAnisotropy, BLITRAY_SLOT_ANISOTROPY},
                                        {kSlotAnisotropyDirection, BLITRAY_SLOT_ANISOTROPY_DIRECTION},
                                        {kSlotIridescence, BLITRAY_SLOT_IRIDESCENCE},
                                        {kSlotIridescenceThickness, BLITRAY_SLOT_IRIDESCENCE_THICKNESS},
                                        {kSlotDiffuseTransmission, BLITRAY_SLOT_DIFFUSE_TRANSMISSION},
                                        {kSlotDiffuseTransmissionColor, BLITRAY_SLOT_DIFFUSE_TRANSMISSION_COLOR},
                                        {kSlotSubsurface, BLITRAY_SLOT_SUBSURFACE}};

template <class Own>
uint32_t released_number(Own own, Numbering<Own> numbering) {
    for (const auto& [known, released] : numbering) {
        if (known == own) return released;
    }
    throw std::logic_error("a kind has no counterpart in kernels/layout.h");
}

uint32_t released_flags(uint32_t flags, Numbering<uint32_t> numbering) {
    uint32_t result = 0;
    for (const auto& [own, released] : numbering) result |= (flags & own) != 0 ? released : 0;
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name types and members.
template <class Released, class Own>
constexpr bool has_released_layout() {
    bool is_same = sizeof(Released) == sizeof(Own);
#define BLITRAY_COMPARE(Type, field, offset) \
    if constexpr (std::is_same_v<Type, Released>) is_same &= offsetof(Own, field) == (offset);
    BLITRAY_FOR_EACH_FIELD(BLITRAY_COMPARE)
#undef BLITRAY_COMPARE
    return is_same;
}

// Copies each field that has the same name and size, in the struct or among a material's layers.
template <class Released, class Own>
Released with_same_fields(const Own& own) {
    Released released{};
    const auto copy = [](auto& to, const auto& from) {
        if constexpr (sizeof to == sizeof from) memcpy(&to, &from, sizeof to);
    };
#define BLITRAY_COPY(Type, field, offset)                                                     \
    if constexpr (std::is_same_v<Type, Released>) {                                           \
        if constexpr (requires { own.field; }) copy(released.field, own.field);               \
        if constexpr (requires { own.layers.field; }) copy(released.field, own.layers.field); \
    }
    BLITRAY_FOR_EACH_FIELD(BLITRAY_COPY)
#undef BLITRAY_COPY
    return released;
}
// NOLINTEND(bugprone-macro-parentheses)

// One of these that is to change needs an as_released of its own.
static_assert(has_released_layout<BlitrayVertex, Vertex>() && has_released_layout<BlitrayTriangle, Triangle>() &&
              has_released_layout<BlitrayTexture, Texture>() && has_released_layout<BlitrayTextureRef, TextureRef>() &&
              has_released_layout<BlitrayMedium, Medium>());

}  // namespace

BlitrayCollider as_released(const Collider& collider, int32_t bvh_root) {
    auto released = with_same_fields<BlitrayCollider>(collider);
    // Curves pass for a mesh without triangles.
    released.bvh_root = collider.shape == ShapeKind::curves ? kNone : bvh_root;
    if (collider.shape == ShapeKind::curves) released.first_triangle = 0;
    released.shape = released_number(collider.shape, kReleasedShapes);
    released.flags = released_flags(collider.flags, kReleasedColliderFlags);
    return released;
}

BlitrayMaterial as_released(const Material& material) {
    auto released = with_same_fields<BlitrayMaterial>(material);
    released.flags = released_flags(material.flags, kReleasedMaterialFlags);
    if (has_any(material.features, kRareFeatures)) released.flags |= BLITRAY_MATERIAL_EXTENDED;
    released.texture_mask = 0;
    for (const auto& [own, slot] : kReleasedSlots) {
        released.texture_mask |= (material.texture_mask >> own & 1) << slot;
        released.textures[slot] = bit_cast<BlitrayTextureRef>(material.textures[own]);
        if (released.textures[slot].channel >= kChannelLuminance) released.textures[slot].channel = 0;
    }
    return released;
}

BlitrayLight as_released(const Light& light) {
    auto released = with_same_fields<BlitrayLight>(light);
    released.type = released_number(light.type, kReleasedLights);
    return released;
}

}  // namespace blitray
