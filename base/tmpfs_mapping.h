// Lets many threads fill one file on tmpfs. Calls of write on it take turns, and so do most faults on small
// pages, so this maps the file and asks for huge ones.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "base/file.h"
#include "base/owned.h"

namespace pxc {

class TmpfsMapping : public NonCopyable {
 public:
  // Makes the file at least that long. Returns null unless it is on tmpfs, and open for reading and writing.
  static std::unique_ptr<TmpfsMapping> of(const File& file, uint64_t size);
  TmpfsMapping(MutableBytes reserved, MutableBytes mapped);
  ~TmpfsMapping() override;

  // Returns false, having written nothing, if the file system is full or the kernel is older than 5.14.
  bool write(uint64_t offset, ByteView bytes);

 private:
  void makeHuge(uint64_t page);

  MutableBytes reserved_;
  MutableBytes mapped_;
  std::vector<std::once_flag> hugePages_;
  std::atomic<bool> hasHugePages_ = true;
};

}  // namespace pxc
