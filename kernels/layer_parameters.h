// The parameters of a material beyond its base, listed once. Material's fields and texture slots, packing, and the
// values at a MaterialPoint all follow from this list. Each name is that of a field of SceneMaterial.
//
//   FACTOR(type, name, slot, adds_lobe)  a factor, times the texture in its slot. With `adds_lobe`, a factor above
//                                        zero gives the material the feature kLayers.
//   MAP(name, slot)                      a texture that material_point.h reads in a way of its own
//   NUMBER(type, name)                   the same all over the surface, unless it has a slot past kSlotCount
#pragma once

// clang-format off
#define BLITRAY_SURFACE_PARAMETERS(FACTOR, MAP, NUMBER) \
    NUMBER(vec3, conductor_eta) \
    NUMBER(vec3, conductor_k) \
    FACTOR(float, anisotropy, kSlotAnisotropy, true) \
    NUMBER(float, anisotropy_rotation) /* in radians */ \
    MAP(anisotropy_direction, kSlotAnisotropyDirection) \
    FACTOR(float, coat, kSlotCoat, true) \
    FACTOR(float, coat_roughness, kSlotCoatRoughness, false) \
    NUMBER(float, coat_ior) \
    MAP(coat_normal, kSlotCoatNormal) \
    NUMBER(float, coat_normal_scale) \
    FACTOR(vec3, sheen, kSlotSheen, true) \
    FACTOR(float, sheen_roughness, kSlotSheenRoughness, false) \
    FACTOR(float, iridescence, kSlotIridescence, true) \
    NUMBER(float, iridescence_ior) \
    MAP(iridescence_thickness, kSlotIridescenceThickness) \
    NUMBER(float, iridescence_thinnest) /* in nanometres, where that map is 0 */ \
    NUMBER(float, iridescence_thickness) /* and where it is 1 */

#define BLITRAY_INTERIOR_PARAMETERS(FACTOR, MAP, NUMBER) \
    FACTOR(float, transmission, kSlotTransmission, true) \
    NUMBER(float, dispersion) /* 20 / Abbe number */ \
    FACTOR(float, diffuse_transmission, kSlotDiffuseTransmission, true) \
    FACTOR(vec3, diffuse_transmission_color, kSlotDiffuseTransmissionColor, false) \
    FACTOR(float, subsurface, kSlotSubsurface, true) \
    NUMBER(vec3, subsurface_radius)
// clang-format on

#define BLITRAY_LAYER_PARAMETERS(FACTOR, MAP, NUMBER) \
    BLITRAY_SURFACE_PARAMETERS(FACTOR, MAP, NUMBER) BLITRAY_INTERIOR_PARAMETERS(FACTOR, MAP, NUMBER)

// For a kind of row that is not wanted.
#define BLITRAY_SKIP(...)
