#include "scene.h"

#include <stdio.h>
#include <stdlib.h>

void check(blitray_status status) {
    if (status == BLITRAY_OK) return;
    fprintf(stderr, "%s\n", blitray_last_error());
    exit(1);
}

static int32_t add_tiles(blitray_scene* scene) {
    uint8_t pixels[64][64];
    int32_t texture;
    for (int y = 0; y < 64; ++y) {
        for (int x = 0; x < 64; ++x) pixels[y][x] = (x / 32 + y / 32) % 2 == 0 ? 220 : 90;
    }
    check(blitray_add_texture(scene, pixels, sizeof pixels, 64, 64, 1, BLITRAY_UINT8, 0, &texture));
    return texture;
}

/* Rows of 7 RGB pixels, padded to 24 bytes. */
static int32_t add_stripes(blitray_scene* scene) {
    uint8_t pixels[3][8][3] = {{{0}}};
    int32_t texture;
    for (int y = 0; y < 3; ++y) {
        for (int x = 0; x < 7; ++x) {
            pixels[y][x][0] = x % 2 == 0 ? 240 : 30;
            pixels[y][x][1] = 40 + 80 * y;
            pixels[y][x][2] = 36 * x;
        }
    }
    check(blitray_add_texture(scene, pixels, sizeof pixels, 7, 3, 3, BLITRAY_UINT8, sizeof pixels[0], &texture));
    return texture;
}

blitray_scene* make_scene(void) {
    blitray_scene* scene;
    check(blitray_create_scene(&scene));

    blitray_material materials[4];
    for (int i = 0; i < 4; ++i) {
        check(blitray_default_material(&materials[i], sizeof materials[i]));
        materials[i].color = (blitray_vec3){1, 1, 1};
    }
    materials[0].color_texture = add_tiles(scene);
    materials[1].color_texture = add_stripes(scene);
    materials[2].color = (blitray_vec3){1, 0.75F, 0.25F};
    materials[2].metallic = 1;
    materials[2].roughness = 0.25F;
    materials[3].transmission = 1;
    materials[3].roughness = 0;
    check(blitray_set_materials(scene, 0, 4, materials, sizeof materials[0]));

    blitray_collider colliders[4];
    for (int i = 0; i < 4; ++i) {
        check(blitray_default_collider(&colliders[i], sizeof colliders[i]));
        colliders[i].material = i;
    }
    colliders[0].shape = BLITRAY_PLANE;
    colliders[1].position = (blitray_vec3){0, 1, 0};
    colliders[2].position = (blitray_vec3){-2.25F, 1, -0.5F};
    colliders[3].position = (blitray_vec3){1.75F, 0.5F, 1};
    colliders[3].radius = 0.5F;
    check(blitray_set_colliders(scene, 0, 4, colliders, sizeof colliders[0]));

    blitray_settings settings;
    check(blitray_get_settings(scene, &settings, sizeof settings));
    settings.width = 320;
    settings.height = 160;
    settings.spp = 16;
    check(blitray_set_settings(scene, &settings, sizeof settings));
    return scene;
}
