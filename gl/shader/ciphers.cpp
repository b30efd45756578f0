#include "gl/shader/ciphers.h"

#include "gl/sbox.h"
#include "shaders/gl/aes.h"
#include "shaders/gl/chacha20.h"

namespace pxc::gl {
namespace {

constexpr int kTableCount = 5;

Texture tableTexture(Context& context, Direction direction) {
  return {context,         kTables, GL_R32UI,    GL_RED_INTEGER,
          GL_UNSIGNED_INT, 256,     kTableCount, roundTables(direction).data()};
}

}  // namespace

std::vector<uint32_t> roundTables(Direction direction) {
  std::vector<uint32_t> words(size_t{256} * kTableCount);
  const auto add = [&](size_t table, size_t byte, uint8_t factor) {
    const ByteMap map = sboxTimes(direction, factor);
    for (size_t i = 0; i < map.size(); ++i) words[256 * table + i] |= uint32_t{map[i]} << (8 * byte);
  };
  for (size_t i = 0; i < 16; ++i) add(i / 4, i % 4, mixingFactor(direction, i % 4, i / 4));
  add(4, 0, 1);
  return words;
}

ShaderCiphers::ShaderCiphers(Context& context, const Tile& tile)
    : context_(context),
      tile_(tile),
      encryptionTables_(tableTexture(context, Direction::Encrypt)),
      decryptionTables_(tableTexture(context, Direction::Decrypt)) {}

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
  const uint32_t rounds = aesRounds(work.cipher.keySize);
  const Program& program = programFor(work.cipher.mode, decrypting);
  program.use();
  program.setWords("start", run.start);
  glUniform1i(program.uniform("rounds"), static_cast<GLint>(rounds));
  glUniform1i(program.uniform("lastRound"), static_cast<GLint>(lastRound.value_or(rounds)));
  (decrypting ? decryptionTables_ : encryptionTables_).bind();
  bindKey(kKey, static_cast<const ShaderKey*>(run.key)->secret());
  tile_.load(run.input, run.blocks);
  tile_.draw(run.blocks, run.output);
}

}  // namespace pxc::gl
