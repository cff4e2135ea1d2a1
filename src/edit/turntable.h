// Turning a product before the camera, or the camera around it.
#pragma once

#include "scene/hierarchy.h"

namespace blitray {

// Those at the top that have something to turn: no planes, shadow catchers, emitters or sweeps.
std::vector<Index> product_nodes(const Scene& scene);

// A group that turns whatever is put into it about the vertical through the middle of these nodes, once in so many
// frames. Throws unless they have one parent.
Node turntable_for(const Scene& scene, const std::vector<Index>& nodes, int frames_a_turn);

// Moves a camera's target along its axis, to the smallest thing that this meets. It takes a camera in the world.
void aim_at_subject(SceneCamera& view, const Scene& scene);

}  // namespace blitray
