/* cc spheres.c scene.c $(pkg-config --cflags --libs blitray) -o spheres && ./spheres spheres.png [DEVICE] */
#include <stdio.h>

#include "scene.h"

static int32_t show_progress(void* stream, uint32_t samples, uint32_t goal) {
    fprintf(stream, "\r%u of %u samples%s", samples, goal, samples == goal ? "\n" : "");
    return 0;
}

int main(int argc, char** argv) {
    blitray_scene* scene = make_scene();
    blitray_renderer* renderer;
    check(blitray_create_renderer(scene, argc > 2 ? argv[2] : "auto", &renderer));
    fputs(blitray_last_warnings(), stderr);
    check(blitray_render(renderer, 0, show_progress, stderr));
    check(blitray_save_image(renderer, argc > 1 ? argv[1] : "spheres.png", 0));
    blitray_destroy_renderer(renderer);
    blitray_destroy_scene(scene);
    return 0;
}
