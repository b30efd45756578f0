#version 450
// Requests as much as its constants say, so that tests can exceed a limit. With INT64 it also needs 64-bit integers.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : enable

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint kSharedWords = 1u;
layout(binding = 0) buffer Words { uint words[]; };

shared uint kept[kSharedWords];
shared uvec4 more;

void main() {
  kept[words[0]] = words[1];
  more[words[2]] = words[3];
  barrier();
  words[0] = kept[words[1]] + more.x;
#ifdef INT64
  words[1] = uint(uint64_t(words[2]) * words[3] >> 32);
#endif
}
