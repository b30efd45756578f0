#include "base/secret.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace pxc {
namespace {

size_t pageSize() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

uint8_t* mapBetweenGuards(size_t size) {
  void* mapping = mmap(nullptr, size + 2 * pageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) fail(PXC_ERROR_OUT_OF_MEMORY, "there is no memory left for a key");
  uint8_t* data = static_cast<uint8_t*>(mapping) + pageSize();
  if (mprotect(data, size, PROT_READ | PROT_WRITE) != 0 || mlock(data, size) != 0 ||
      madvise(data, size, MADV_DONTDUMP) != 0) {
    munmap(mapping, size + 2 * pageSize());
    fail(PXC_ERROR_OUT_OF_MEMORY, "cannot lock memory for a key; raise the limit with 'ulimit -l'");
  }
  if (madvise(data, size, MADV_WIPEONFORK) != 0) madvise(data, size, MADV_DONTFORK);
  return data;
}

}  // namespace

Secret::Secret(size_t size)
    : data_(nullptr, Release{roundUp(std::max<size_t>(size, 1), pageSize())}), size_(size) {
  data_.reset(mapBetweenGuards(data_.get_deleter().size));
}

Secret Secret::copyOf(ByteView bytes) {
  Secret secret(bytes.size());
  copySecret(secret.bytes().data(), bytes);
  return secret;
}

void Secret::Release::operator()(uint8_t* data) const {
  wipe({data, size});
  munmap(data - pageSize(), size + 2 * pageSize());
}

void copySecret(void* to, ByteView from) {
  volatile uint8_t* next = static_cast<uint8_t*>(to);
  for (uint8_t byte : from) *next++ = byte;
}

void wipe(MutableBytes bytes) {
  if (!bytes.empty()) explicit_bzero(bytes.data(), bytes.size());
}

void excludeFromDumps(MutableBytes bytes) {
  const size_t intoPage = reinterpret_cast<uintptr_t>(bytes.data()) % pageSize();
  // The kernel refuses MADV_DONTDUMP only for device mappings, which it never dumps.
  madvise(bytes.data() - intoPage, bytes.size() + intoPage, MADV_DONTDUMP);
}

}  // namespace pxc
