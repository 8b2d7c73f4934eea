#version 450
#extension GL_GOOGLE_include_directive : require

// The header declares the storage buffer of texels, here.
#define TEXELDB_BINDING 0
#include "beaufort.glsl"

layout(local_size_x = 64) in;
layout(binding = 1) readonly buffer Speeds { float speeds[]; };
layout(binding = 2) writeonly buffer Forces { int forces[]; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    if (i < speeds.length()) {
        const TEXELDB db = texeldb_view(0u); // The texels start at the buffer's start.
        const beaufort_row band = beaufort_find(db, speeds[i]);
        forces[i] = band.found ? band.force : -1;
    }
}
