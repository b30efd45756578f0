// Decrypts an MP4 as a copy of itself. Only the ciphertext and the boxes of the encryption change, so
// everything else keeps its bytes and its offset, in any codec.
#pragma once

#include "media/cenc/host_decryptor.h"
#include "media/cenc/key_trial.h"
#include "media/source.h"

namespace pxc::media {

struct Mp4Copy {
  Source& source;  // it must be able to seek
  HostDecryptor& decryptor;
  KeyTrial& trial;
  DamageHandler refuse;  // it must throw
  std::function<void(ByteView)> write;
};

// Returns null if the copy is complete. Otherwise it returns why a copy would be wrong, and what has been
// written must be discarded.
const char* copyDecrypted(const Mp4Copy& copy);

}  // namespace pxc::media
