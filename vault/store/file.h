// The store on disk. Writes are atomic: whenever the writer is killed, the file is either the old one or the
// new.
#pragma once

#include <functional>

#include "vault/store/lock.h"

namespace pxc::vault {

// Runs when only the rename is left to do. If it throws, the store stays as it was.
using BeforeRename = std::function<void()>;

// Whether the path is one of the files that are made and removed beside that store.
bool isSideFileOf(const std::string& store, const std::string& path);

// Holds the store's lock for its lifetime.
class StoreFile {
 public:
  enum class Expect { Existing, New };

  // Throws PXC_ERROR_STATE if the store is in use, and PXC_ERROR_EXISTS if a new store's path is taken.
  StoreFile(const std::string& path, Expect expect);

  // The path has its symbolic links resolved.
  const std::string& path() const { return path_; }
  // Throws PXC_ERROR_FORMAT if the file is larger than `maxSize`.
  Bytes read(uint64_t maxSize) const;
  // Both return once the file and its folder are synced. A failure leaves the store as it was, unless it is
  // the folder's sync that fails.
  void create(ByteView contents) const;
  void replace(ByteView contents, const BeforeRename& beforeRename = {}) const;

 private:
  std::string path_;
  StoreLock lock_;
};

}  // namespace pxc::vault
