#include "age/base64.h"

#include <openssl/evp.h>

namespace pxc::age {

std::string toBase64(ByteView bytes, Padding padding) {
  std::string text(4 * divideUp(bytes.size(), 3) + 1, '\0');
  EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()), bytes.data(), static_cast<int>(bytes.size()));
  text.resize(padding == Padding::None ? divideUp(4 * bytes.size(), 3) : text.size() - 1);
  return text;
}

std::optional<Bytes> fromBase64(std::string_view text, Padding padding) {
  std::string padded(text);
  padded.resize(roundUp(text.size(), 4), '=');
  Bytes bytes(padded.size() / 4 * 3 + 1);
  if (EVP_DecodeBlock(bytes.data(), viewOf(padded).data(), static_cast<int>(padded.size())) < 0)
    return std::nullopt;
  bytes.resize((text.find_last_not_of('=') + 1) * 3 / 4);
  // OpenSSL forgives white space, misplaced padding and left-over bits. Encoding again catches them all.
  if (toBase64(bytes, padding) != text) return std::nullopt;
  return bytes;
}

}  // namespace pxc::age
