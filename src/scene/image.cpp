#include "scene/image.h"

#include "kernels/shading/texture.h"

namespace blitray {
namespace {

template <class T>
glm::vec<4, T> load_texel(const Bytes& texels, size_t index) {
    T parts[4];
    memcpy(parts, &texels[index * sizeof parts], sizeof parts);
    return {parts[0], parts[1], parts[2], parts[3]};
}

template <class T>
void store_texel(Bytes& texels, size_t index, vec4 value) {
    const T parts[4] = {static_cast<T>(value.x), static_cast<T>(value.y), static_cast<T>(value.z),
                        static_cast<T>(value.w)};
    memcpy(&texels[index * sizeof parts], parts, sizeof parts);
}

}  // namespace

Image::Image(uint32_t columns, uint32_t rows, uint32_t texel_format)
    : width(columns), height(rows), format(texel_format), texels(texel_count() * texel_bytes(texel_format)) {}

vec4 Image::get(size_t index) const {
    switch (format) {
        case kTexelsGrey8: return {vec3(static_cast<float>(texels[index]) / 255), 1};
        case kTexelsRgba8: return vec4(load_texel<uint8_t>(texels, index)) / 255.0f;
        case kTexelsRgba16: return vec4(load_texel<uint16_t>(texels, index)) / 65535.0f;
        default: return load_texel<float>(texels, index);
    }
}

void Image::set(size_t index, vec4 value) {
    const vec4 bounded = glm::clamp(value, 0.0f, 1.0f);
    switch (format) {
        case kTexelsGrey8: texels[index] = static_cast<uint8_t>(lrintf(bounded.x * 255)); break;
        case kTexelsRgba8: store_texel<uint8_t>(texels, index, bounded * 255.0f + 0.5f); break;
        case kTexelsRgba16: store_texel<uint16_t>(texels, index, bounded * 65535.0f + 0.5f); break;
        default: store_texel<float>(texels, index, value);
    }
}

}  // namespace blitray
