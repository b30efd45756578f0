// The first picture of a sealed file, opened on the CPU from docs/format.md with OpenSSL and libjpeg.
#pragma once

#include <filesystem>

#include "tests/oracles/reference.h"

namespace pxc::test {

struct HostOpening {
  // Throws unless the key check and the message's tag are as the format says.
  HostOpening(const std::filesystem::path& sealed, ByteView userKey);

  Bytes baseKey;
  Bytes trackKey;
  Bytes trackSalt;
  // The cipher stays open, so that its round keys are in memory as in any player that decrypts on the CPU.
  std::unique_ptr<reference::Encryptor> cipher;
  Bytes jpeg;
  reference::Rgb picture;
};

}  // namespace pxc::test
