// A sandbox with the test videos in "media", the encrypted ones in "cenc", and their keys in "keys".
#pragma once

#include "tests/support/sandbox.h"

namespace pxc::test {

// Makes "encrypted.mp4", under the sandbox's own key.
inline void encryptWithFfmpeg(const Sandbox& sandbox, const std::string& arguments) {
  sandbox.must(
      fmt::format("ffmpeg -v error -y {} -c copy -encryption_scheme cenc-aes-ctr -encryption_key {} "
                  "-encryption_kid {} encrypted.mp4",
                  arguments, Sandbox::kKey, Sandbox::kKeyId));
}

struct EncryptedFiles : Sandbox {
  static constexpr const char* kFirstKeyId = "000102030405060708090a0b0c0d0e0f";
  static constexpr const char* kSecondKeyId = "0102030405060708090a0b0c0d0e0f00";

  EncryptedFiles() {
    engine();
    need({"ffmpeg"});
    must(fmt::format("ln -s '{}' media && ln -s media/cenc cenc && cp cenc/test.key keys",
                     absolute(dataFile("media")).native()));
  }
};

}  // namespace pxc::test
