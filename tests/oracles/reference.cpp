#include "tests/oracles/reference.h"

#include <openssl/hmac.h>
#include <turbojpeg.h>

#include <algorithm>

#include "base/host_crypto.h"

namespace pxc::reference {
namespace {

constexpr uint8_t kPhotograph[] = {
#include "coffee.bytes"
};

uint32_t mirrored(uint32_t at, uint32_t size) {
  return at / size % 2 == 0 ? at % size : size - 1 - at % size;
}

Bytes hmac(ByteView key, ByteView text) {
  Bytes mac(32);
  const uint8_t* result = HMAC(EVP_sha256(), key.empty() ? mac.data() : key.data(),
                               static_cast<int>(key.size()), text.data(), text.size(), mac.data(), nullptr);
  checkOpenSsl(result != nullptr ? 1 : 0, "make an HMAC");
  return mac;
}

}  // namespace

Encryptor::Encryptor(const std::string& cipher, ByteView key, ByteView iv, ByteView aad, size_t sectorSize)
    : context_(EVP_CIPHER_CTX_new()), sectorSize_(sectorSize), sector_(iv.begin(), iv.end()) {
  EVP_CIPHER_CTX* context = context_.get();
  checkOpenSsl(EVP_EncryptInit_ex(context, EVP_get_cipherbyname(cipher.c_str()), nullptr, nullptr, nullptr),
               "find the cipher");
  if (EVP_CIPHER_CTX_get_mode(context) == EVP_CIPH_GCM_MODE) {
    checkOpenSsl(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_IVLEN, static_cast<int>(iv.size()), nullptr),
                 "size the IV");
  }
  checkOpenSsl(EVP_EncryptInit_ex(context, nullptr, nullptr, key.data(), iv.data()), "set the key");
  int written = 0;
  if (!aad.empty())
    checkOpenSsl(EVP_EncryptUpdate(context, nullptr, &written, aad.data(), static_cast<int>(aad.size())),
                 "hash");
}

void Encryptor::restart(ByteView iv) {
  checkOpenSsl(EVP_EncryptInit_ex(context_.get(), nullptr, nullptr, nullptr, iv.data()), "set the IV");
}

void Encryptor::update(MutableBytes text) {
  const bool inSectors = EVP_CIPHER_CTX_get_mode(context_.get()) == EVP_CIPH_XTS_MODE;
  while (!text.empty()) {
    const size_t size = inSectors ? std::min(sectorSize_, text.size()) : text.size();
    int written = 0;
    checkOpenSsl(
        EVP_EncryptUpdate(context_.get(), text.data(), &written, text.data(), static_cast<int>(size)),
        "encrypt");
    text = text.subspan(size);
    if (!inSectors) continue;
    for (size_t i = 0; i < sector_.size() && ++sector_[i] == 0;) ++i;
    restart(sector_);
  }
}

Bytes Encryptor::finish() {
  if ((EVP_CIPHER_get_flags(EVP_CIPHER_CTX_get0_cipher(context_.get())) & EVP_CIPH_FLAG_AEAD_CIPHER) == 0)
    return {};
  Bytes tag(16);
  int written = 0;
  checkOpenSsl(EVP_EncryptFinal_ex(context_.get(), tag.data(), &written), "finish");
  checkOpenSsl(EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_GET_TAG, 16, tag.data()), "make the tag");
  return tag;
}

CbcChain::CbcChain(const char* cipher, ByteView key, bool encrypting)
    : context_(allocated(EVP_CIPHER_CTX_new())) {
  checkOpenSsl(EVP_CipherInit(context_.get(), EVP_get_cipherbyname(cipher), key.data(), Bytes(16).data(),
                              encrypting ? 1 : 0),
               "set the key");
  checkOpenSsl(EVP_CIPHER_CTX_set_padding(context_.get(), 0), "turn padding off");
}

void CbcChain::update(ByteView input, MutableBytes output) {
  int written = 0;
  checkOpenSsl(
      EVP_CipherUpdate(context_.get(), output.data(), &written, input.data(), static_cast<int>(input.size())),
      "run CBC");
}

Bytes encryptPadded(const std::string& cipher, ByteView key, ByteView iv, ByteView plaintext) {
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context(EVP_CIPHER_CTX_new());
  Bytes ciphertext(plaintext.size() + EVP_MAX_BLOCK_LENGTH);
  int body = 0;
  int rest = 0;
  checkOpenSsl(
      EVP_EncryptInit_ex(context.get(), EVP_get_cipherbyname(cipher.c_str()), nullptr, key.data(), iv.data()),
      "set the key");
  checkOpenSsl(EVP_EncryptUpdate(context.get(), ciphertext.data(), &body, plaintext.data(),
                                 static_cast<int>(plaintext.size())),
               "encrypt");
  checkOpenSsl(EVP_EncryptFinal_ex(context.get(), &ciphertext.at(body), &rest), "pad");
  ciphertext.resize(body + rest);
  return ciphertext;
}

Bytes hkdf(ByteView secret, ByteView salt, ByteView info, size_t size) {
  Bytes text(info.begin(), info.end());
  text.push_back(1);
  Bytes key = hmac(hmac(salt, secret), text);
  key.resize(size);
  return key;
}

Bytes x25519(ByteView secret, ByteView point) {
  using Pair = Owned<EVP_PKEY, EVP_PKEY_free>;
  const Pair ours(EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, secret.data(), secret.size()));
  const Pair theirs(EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, nullptr, point.data(), point.size()));
  const Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new(ours.get(), nullptr));
  checkOpenSsl(EVP_PKEY_derive_init(context.get()), "start X25519");
  checkOpenSsl(EVP_PKEY_derive_set_peer(context.get(), theirs.get()), "take the point");
  Bytes shared(point.size());
  size_t size = shared.size();
  checkOpenSsl(EVP_PKEY_derive(context.get(), shared.data(), &size), "run X25519");
  return shared;
}

Bytes randomBytes(size_t size, uint64_t seed) {
  Bytes bytes(size);
  fillRandomly(bytes, seed);
  return bytes;
}

void fillRandomly(MutableBytes bytes, uint64_t seed) {
  Bytes key(8);
  appendBigEndian(key, seed, 8);
  std::ranges::fill(bytes, 0);
  Encryptor("aes-128-ctr", key, Bytes(16)).update(bytes);
}

Rgb decodeJpeg(ByteView jpeg) {
  const Owned<void, tjDestroy> decoder(tjInitDecompress());
  int width = 0;
  int height = 0;
  int ignored = 0;
  Rgb image;
  if (tjDecompressHeader3(decoder.get(), jpeg.data(), jpeg.size(), &width, &height, &ignored, &ignored) ==
      0) {
    image = {{static_cast<uint32_t>(width), static_cast<uint32_t>(height)},
             Bytes(size_t{3} * width * height)};
    if (tjDecompress2(decoder.get(), jpeg.data(), jpeg.size(), image.pixels.data(), 0, 0, 0, TJPF_RGB,
                      TJFLAG_ACCURATEDCT) == 0)
      return image;
  }
  fail(PXC_ERROR_FORMAT, "libjpeg-turbo failed: {}", tjGetErrorStr2(decoder.get()));
}

Rgb photograph(Size size, uint32_t shift) {
  static const Rgb tile = decodeJpeg(kPhotograph);
  Rgb image{size, Bytes(size_t{3} * size.width * size.height)};
  uint8_t* next = image.pixels.data();
  for (uint32_t y = 0; y < size.height; ++y) {
    const uint8_t* row = &tile.pixels[size_t{3} * tile.size.width * mirrored(y, tile.size.height)];
    for (uint32_t x = 0; x < size.width; ++x)
      next = std::copy_n(row + size_t{3} * mirrored(x + shift, tile.size.width), 3, next);
  }
  return image;
}

int largestDifference(ByteView a, ByteView b) {
  if (a.size() != b.size()) return 256;
  int largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

}  // namespace pxc::reference
