/* Compiling this asserts every size and offset as C99 sees them. */
#include "kernels/layout.h"

int blitray_material_size_in_c(void) { return (int)sizeof(BlitrayMaterial); }
