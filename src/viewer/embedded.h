// Files that are built into the program.
#pragma once

namespace blitray {

extern const char* const kDisplayVertexShader;
extern const char* const kDisplayFragmentShader;
extern const char* const kToneMapShader;
extern const char* const kStarterScene;

}  // namespace blitray
