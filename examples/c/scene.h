/* The examples' scene: three spheres on a plane, with two textures of different sizes. */
#ifndef EXAMPLE_SCENE_H
#define EXAMPLE_SCENE_H

#include <blitray/blitray.h>

/* Ends the program with the library's message. */
void check(blitray_status status);

blitray_scene* make_scene(void);

#endif
