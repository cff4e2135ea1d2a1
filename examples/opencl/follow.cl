// Follows collider -> material -> texture -> texel through the bytes that blitray's own kernels read.
#include "kernels/layout.h"

// OpenCL 1.2 cannot keep a pointer in a buffer, so the texel buffers lie end to end, and `starts` says where.
// Gives each collider's colour texture as its width, its height, and the RGBA of its last texel.
kernel void follow(global const BlitrayCollider* colliders, global const BlitrayMaterial* materials,
                   global const BlitrayTexture* textures, global const uchar* texels, global const ulong* starts,
                   global uint* results) {
    global uint* result = results + 3 * get_global_id(0);
    result[0] = result[1] = result[2] = 0;

    global const BlitrayMaterial* material = &materials[colliders[get_global_id(0)].material];
    const int index = material->textures[BLITRAY_SLOT_COLOR].texture;
    if (index == BLITRAY_NONE) return;
    const BlitrayTexture texture = textures[index];
    global const uchar* first = texels + starts[texture.buffer] + texture.offset;
    const uint last = texture.width * texture.height - 1;

    result[0] = texture.width;
    result[1] = texture.height;
    if (texture.format == BLITRAY_TEXELS_GREY8) result[2] = first[last] * 0x01010100u | 0xffu;
    if (texture.format == BLITRAY_TEXELS_RGBA8) result[2] = as_uint(vload4(last, first).wzyx);
}
