"""From Blender's evaluated scene to the tables of a scene file, and arrays for its meshes. It needs no libblitray."""
