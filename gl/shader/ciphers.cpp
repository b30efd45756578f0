#include "gl/shader/ciphers.h"

#include "gl/sbox.h"
#include "shaders/gl/aes.h"
#include "shaders/gl/chacha20.h"

namespace pxc::gl {

ShaderCiphers::ShaderCiphers(Context& context, const Tile& tile)
    : context_(context),
      tile_(tile),
      sbox_(context, 16, sboxTimes(Direction::Encrypt, 1)),
      inverseSbox_(context, 16, sboxTimes(Direction::Decrypt, 1)) {}

const Program& ShaderCiphers::programFor(Mode mode, bool decrypting) {
  const std::pair kind{mode, decrypting};
  if (const auto known = programs_.find(kind); known != programs_.end()) return known->second;
  const std::string source =
      fmt::format("#define DECRYPTING {}\n#define COUNTING {}\n#define CHAINED {}\n{}", decrypting,
                  mode == Mode::Ctr, mode == Mode::Cbc, mode == Mode::ChaCha20 ? kChacha20Glsl : kAesGlsl);
  return programs_.try_emplace(kind, context_, source).first->second;
}

void ShaderCiphers::transform(const Work& work, const BlockRun& run, std::optional<uint32_t> lastRound) {
  const bool decrypting = work.direction == Direction::Decrypt && work.cipher.takesWholeBlocks();
  const uint32_t rounds = work.cipher.rounds();
  const Program& program = programFor(work.cipher.mode, decrypting);
  program.use();
  program.setWords("start", run.start);
  glUniform1i(program.uniform("rounds"), static_cast<GLint>(rounds));
  glUniform1i(program.uniform("lastRound"), static_cast<GLint>(lastRound.value_or(rounds)));
  (decrypting ? inverseSbox_ : sbox_).bind(kSbox);
  static_cast<const ShaderKey*>(run.key)->pixels.bind(kKey);
  tile_.transform(run.output, run.input, run.blocks);
}

}  // namespace pxc::gl
