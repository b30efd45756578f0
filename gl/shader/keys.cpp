#include "gl/shader/keys.h"

#include <algorithm>

#include "core/host_crypto.h"
#include "core/kernel/tables.h"
#include "core/secret.h"
#include "shaders/gl/key_schedule.h"
#include "shaders/gl/sha256.h"

namespace pxc::gl {
namespace {

constexpr uint64_t kKeyRecordSize = kMaxKeySize + ShaderKey::kRoundKeyCount * kAesBlockSize;
constexpr size_t kHashBlockSize = 64;

void addHashPadding(Bytes& message) {
  const uint64_t bits = 8 * message.size();
  message.push_back(0x80);
  message.resize(roundUp(message.size() + 8, kHashBlockSize) - 8);
  appendBigEndian(message, bits, 8);
}

}  // namespace

ShaderKey::ShaderKey(Context& context, Buffers& buffers, size_t secretSize)
    : context_(context),
      buffers_(buffers),
      secretSize_(secretSize),
      buffer_(buffers.allocate(kKeyRecordSize)) {
  buffers_.zero(secret(), kKeyRecordSize);
}

ShaderKey::~ShaderKey() {
  bestEffort([&] {
    context_.run([&] {
      buffers_.zero(secret(), kKeyRecordSize);
      glFinish();
    });
  });
}

ShaderKeys::ShaderKeys(Context& context, Buffers& buffers, const Tile& tile)
    : context_(context),
      buffers_(buffers),
      tile_(tile),
      schedule_(context, kKeyScheduleGlsl),
      sha256_(context, kSha256Glsl) {
  static constexpr kernel::Tables kConstants = kernel::makeTables();
  sha256_.use();
  glUniform1uiv(sha256_.uniform("tables.sha256Rounds"), std::size(kConstants.sha256Rounds),
                kConstants.sha256Rounds);
  glUniform1uiv(sha256_.uniform("tables.sha256Start"), std::size(kConstants.sha256Start),
                kConstants.sha256Start);
}

std::unique_ptr<ShaderKey> ShaderKeys::import(KeyType type, ByteView secret) {
  auto key = std::make_unique<ShaderKey>(context_, buffers_, type.size);
  const Staging staging = buffers_.staging();
  const MutableBytes staged = staging.host.first(secret.size());
  copySecret(staged.data(), secret);
  try {
    buffers_.copy(key->secret(), staging.device, secret.size());
    glFinish();
  } catch (...) {
    wipe(staged);
    throw;
  }
  wipe(staged);
  expand(type.cipher, *key);
  return key;
}

std::unique_ptr<ShaderKey> ShaderKeys::derive(KeyType type, const ShaderKey& parent, ByteView salt,
                                              ByteView info) {
  if (type.size > sizeof(Digest)) fail(PXC_ERROR_UNSUPPORTED, "the gl backend derives at most 32 bytes");
  // HMAC hashes a key that is longer than a block. A salt is public, so the host may do that.
  if (salt.size() > kHashBlockSize) return derive(type, parent, sha256(salt), info);
  Bytes numbered(info.begin(), info.end());
  numbered.push_back(1);
  const std::unique_ptr<ShaderKey> extracted = hmac({salt}, {.secret = &parent});
  std::unique_ptr<ShaderKey> key = hmac({.secret = extracted.get()}, {numbered});
  tile_.wipeFirstRow();
  expand(type.cipher, *key);
  return key;
}

std::unique_ptr<ShaderKey> ShaderKeys::hmac(Operand key, Operand text) {
  const std::unique_ptr<ShaderKey> inner = hash(key, 0x36, text);
  return hash(key, 0x5c, {.secret = inner.get()});
}

// The host lays out the message with zeros where the secrets go, and the shader XORs them in.
std::unique_ptr<ShaderKey> ShaderKeys::hash(Operand key, uint8_t pad, Operand text) {
  Bytes message(kHashBlockSize + (text.secret != nullptr ? text.secret->secretSize() : text.bytes.size()));
  std::ranges::copy(key.bytes, message.begin());
  std::ranges::copy(text.bytes, message.begin() + kHashBlockSize);
  for (size_t i = 0; i < kHashBlockSize; ++i) message[i] ^= pad;
  addHashPadding(message);

  auto digest = std::make_unique<ShaderKey>(context_, buffers_, sizeof(Digest));
  sha256_.use();
  glUniform1i(sha256_.uniform("blockCount"), static_cast<GLint>(message.size() / kHashBlockSize));
  sha256_.setWords("message", message);
  // The digest's buffer still holds zeros, so it stands for an operand that has no secret.
  bindKey(kKey, (key.secret != nullptr ? *key.secret : *digest).secret());
  bindKey(kSecondKey, (text.secret != nullptr ? *text.secret : *digest).secret());
  tile_.draw(sizeof(Digest) / kAesBlockSize, digest->secret());
  return digest;
}

void ShaderKeys::expand(const Cipher* cipher, const ShaderKey& key) {
  if (cipher == nullptr || cipher->mode == Mode::ChaCha20) return;
  schedule_.use();
  glUniform1ui(schedule_.uniform("keyWords"), static_cast<GLuint>(cipher->keySize / 4));
  bindKey(kKey, key.secret());
  tile_.draw(ShaderKey::kRoundKeyCount, key.roundKeys());
  tile_.wipeFirstRow();
}

}  // namespace pxc::gl
