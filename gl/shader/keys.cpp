#include "gl/shader/keys.h"

#include <algorithm>

#include "base/host_crypto.h"
#include "base/secret.h"
#include "engine/kernels/tables.h"
#include "shaders/gl/key_schedule.h"
#include "shaders/gl/sha256.h"

namespace pxc::gl {
namespace {

constexpr size_t kHashBlockSize = 64;

void addHashPadding(Bytes& message) {
  const uint64_t bits = 8 * message.size();
  message.push_back(0x80);
  message.resize(roundUp(message.size() + 8, kHashBlockSize) - 8);
  appendBigEndian(message, bits, 8);
}

}  // namespace

ShaderKeys::ShaderKeys(Context& context, Buffers& buffers, const Tile& tile)
    : context_(context),
      buffers_(buffers),
      tile_(tile),
      bounceBuffer_(buffers.allocate(kMaxKeySize)),
      noSecret_(context, tile, 0),
      schedule_(context, kKeyScheduleGlsl),
      sha256_(context, kSha256Glsl) {
  static constexpr kernel::Tables kConstants = kernel::makeTables();
  sha256_.use();
  glUniform1uiv(sha256_.uniform("tables.sha256Rounds"), std::size(kConstants.sha256Rounds),
                kConstants.sha256Rounds);
  glUniform1uiv(sha256_.uniform("tables.sha256Start"), std::size(kConstants.sha256Start),
                kConstants.sha256Start);
}

// The secret goes through a device buffer. NVIDIA's driver would copy so few pixels from the staging into its
// command stream.
std::unique_ptr<ShaderKey> ShaderKeys::import(KeyType type, ByteView secret) {
  auto key = std::make_unique<ShaderKey>(context_, tile_, type.size);
  const Staging staging = buffers_.staging();
  const MutableBytes staged = staging.host.first(kMaxKeySize);
  copySecret(staged.data(), secret);
  try {
    buffers_.copy(bounceBuffer_->memory(), staging.device, staged.size());
    Tile::load(key->pixels, bounceBuffer_->memory(), kMaxKeySize / kAesBlockSize);
    buffers_.zero(bounceBuffer_->memory(), staged.size());
    glFinish();
  } catch (...) {
    wipe(staged);
    throw;
  }
  wipe(staged);
  return expanded(type.cipher, std::move(key));
}

std::unique_ptr<ShaderKey> ShaderKeys::derive(KeyType type, const ShaderKey& parent, ByteView salt,
                                              ByteView info) {
  if (type.size > sizeof(Digest)) fail(PXC_ERROR_UNSUPPORTED, "the gl backend derives at most 32 bytes");
  // HMAC hashes a key that is longer than a block. A salt is public, so the host may do that.
  Digest hashedSalt{};
  if (salt.size() > kHashBlockSize) {
    hashedSalt = sha256(salt);
    salt = hashedSalt;
  }
  Bytes numbered(info.begin(), info.end());
  numbered.push_back(1);
  const std::unique_ptr<ShaderKey> extracted = hmac({salt}, {.secret = &parent});
  return expanded(type.cipher, hmac({.secret = extracted.get()}, {numbered}));
}

std::unique_ptr<ShaderKey> ShaderKeys::hmac(Operand key, Operand text) {
  const std::unique_ptr<ShaderKey> inner = hash(key, 0x36, text);
  return hash(key, 0x5c, {.secret = inner.get()});
}

// The host lays out the message with zeros where the secrets go, and the shader XORs them in.
std::unique_ptr<ShaderKey> ShaderKeys::hash(Operand key, uint8_t pad, Operand text) {
  Bytes message(kHashBlockSize + (text.secret != nullptr ? text.secret->secretSize : text.bytes.size()));
  std::ranges::copy(key.bytes, message.begin());
  std::ranges::copy(text.bytes, message.begin() + kHashBlockSize);
  for (size_t i = 0; i < kHashBlockSize; ++i) message[i] ^= pad;
  addHashPadding(message);

  auto digest = std::make_unique<ShaderKey>(context_, tile_, sizeof(Digest));
  sha256_.use();
  glUniform1i(sha256_.uniform("blockCount"), static_cast<GLint>(message.size() / kHashBlockSize));
  sha256_.setWords("message", message);
  (key.secret != nullptr ? *key.secret : noSecret_).pixels.bind(kKey);
  (text.secret != nullptr ? *text.secret : noSecret_).pixels.bind(kInputTile);
  tile_.draw(digest->pixels, sizeof(Digest) / kAesBlockSize);
  return digest;
}

std::unique_ptr<ShaderKey> ShaderKeys::expanded(const Cipher* cipher, std::unique_ptr<ShaderKey> key) {
  if (cipher == nullptr || cipher->mode == Mode::ChaCha20) return key;
  auto roundKeys = std::make_unique<ShaderKey>(context_, tile_, 0);
  schedule_.use();
  glUniform1ui(schedule_.uniform("keyWords"), static_cast<GLuint>(cipher->keySize / 4));
  key->pixels.bind(kKey);
  noSecret_.pixels.bind(kInputTile);
  tile_.draw(roundKeys->pixels, ShaderKey::kWidth);
  return roundKeys;
}

}  // namespace pxc::gl
