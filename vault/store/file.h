// The store on disk. Whenever its writer is killed, the file is whole: the old one or the new.
#pragma once

#include <functional>

#include "vault/store/lock.h"

namespace pxc::vault {

// Runs when only the rename is left to do. If it throws, the store stays as it was.
using LastStep = std::function<void()>;

// Whether the path is one of the files that are made and removed beside that store.
bool isSideFileOf(const std::string& store, const std::string& path);

// While it lasts, nobody else can have one of the same store.
class StoreFile {
 public:
  enum class Expect { Existing, New };

  // Throws PXC_ERROR_STATE if the store is in use, and PXC_ERROR_EXISTS if a new one is not new.
  StoreFile(const std::string& path, Expect expect);

  // With links resolved.
  const std::string& path() const { return path_; }
  // Throws PXC_ERROR_FORMAT if there is more.
  Bytes read(uint64_t maxSize) const;
  // Both return once the file and its folder are synced. A failure leaves the store as it was, unless it is
  // the folder's sync that fails.
  void create(ByteView contents) const;
  void replace(ByteView contents, const LastStep& lastStep = {}) const;

 private:
  std::string path_;
  StoreLock lock_;
};

}  // namespace pxc::vault
