// age's C API, for the tests.
#pragma once

#include <fcntl.h>

#include <atomic>

#include "tests/age/files.h"

namespace pxc::test {

inline IdentityHandle importIdentity(std::string_view text = kExampleIdentity, pxc_engine* on = engine()) {
  return create<IdentityHandle>(pxc_identity_import, on, text.data(), text.size());
}

// An age file in host memory, which counts the bytes that are read from it.
struct HeldAgeFile {
  explicit HeldAgeFile(Bytes file) : bytes(std::move(file)) {}

  AgeFileHandle open(const IdentityHandle& identity = importIdentity()) {
    const auto read = [](void* user, uint64_t offset, void* to, size_t size) {
      auto& held = *static_cast<HeldAgeFile*>(user);
      if (offset + size > held.bytes.size()) return 1;
      std::copy_n(&held.bytes[offset], size, static_cast<uint8_t*>(to));
      held.readSize += size;
      return 0;
    };
    return create<AgeFileHandle>(pxc_age_open_callback, identity.get(), +read, this, bytes.size());
  }

  Bytes bytes;
  std::atomic<uint64_t> readSize = 0;
};

inline Bytes encryptedOnHost(ByteView plaintext) { return encryptedToExample({age::sourceOf(plaintext)}); }

inline Bytes readWhole(const AgeFileHandle& file) {
  const uint64_t size = pxc_age_size(file.get());
  if (size == 0) return {};
  const OnDevice memory((Bytes(size)));
  const pxc_age_range range{.memory = memory.all()};
  checkStatus(pxc_age_read(file.get(), &range, 1, nullptr));
  return memory.read();
}

}  // namespace pxc::test
