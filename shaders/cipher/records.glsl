// What every cipher shader binds, under the names that engine/kernels uses.

layout(local_size_x_id = 0) in;

#include "shaders/report.glsl"
layout(binding = 1) readonly buffer TablesBuffer { Tables tables; };
layout(binding = 2) readonly buffer Keys { KeyRecord keys[]; };
layout(binding = 3) readonly buffer Messages { MessageRecord messages[]; };
layout(binding = 4) buffer WorkBlocks { uvec4 workBlocks[]; };
layout(binding = 5) buffer StreamStates { uvec4 streamStates[]; };
