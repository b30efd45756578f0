// Decrypts on the CPU with OpenSSL, for plaintext that is on the host by its nature.
#pragma once

#include "media/cenc/key_index.h"

struct evp_cipher_ctx_st;

namespace pxc::media {

// Only one thread at a time may use it.
class HostDecryptor : public NonCopyable {
 public:
  // It keeps a copy of the keys, in locked memory.
  explicit HostDecryptor(const KeyFile& file);

  const KeyIndex& keys() const { return index_; }
  // Decrypts in place. Throws as KeyIndex::indexOf does.
  void decrypt(const Protection& protection, MutableBytes sample);
  // Decrypts an HLS segment with METHOD=AES-128, whose key has no id. Each key is tried, and the one counts
  // that gives valid padding and media. Returns false, and changes nothing, if none does.
  bool decryptSegment(const Block& iv, Bytes& segment);
  // Whether some key gives the start of a transport stream or an MP4.
  bool opensStartOf(const Block& iv, ByteView segment);

 private:
  static void freeCipher(evp_cipher_ctx_st* cipher);
  void start(size_t key, bool isCbc, ByteView iv);
  void transform(MutableBytes bytes);
  Bytes headOf(size_t key, const Block& iv, ByteView segment);
  bool fitsSegment(size_t key, const Block& iv, ByteView segment);

  KeyIndex index_;
  Secret secrets_;
  std::vector<size_t> usable_;  // the keys of the right size, with the latest to open a segment first
  Owned<evp_cipher_ctx_st, freeCipher> cipher_;
  std::optional<std::pair<size_t, bool>> scheduled_;
};

}  // namespace pxc::media
