// The cipher passes of the shader variant.
#pragma once

#include <map>

#include "gl/pixel_backend.h"
#include "gl/shader/keys.h"

namespace pxc::gl {

class ShaderCiphers : public NonCopyable {
 public:
  ShaderCiphers(Context& context, const Tile& tile);

  // With `lastRound`, AES stops after that round and outputs its state.
  void transform(const Work& work, const BlockRun& run, std::optional<uint32_t> lastRound = {});

 private:
  const Program& programFor(Mode mode, bool decrypting);

  Context& context_;
  const Tile& tile_;
  Texture sbox_;
  Texture inverseSbox_;
  std::map<std::pair<Mode, bool>, Program> programs_;
};

}  // namespace pxc::gl
