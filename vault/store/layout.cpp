#include "vault/store/layout.h"

#include <algorithm>

#include "base/error.h"
#include "base/host_crypto.h"
#include "vault/store/header.h"
#include "vault/store/seal.h"

namespace pxc::vault {

Bytes joinStore(const StoreParts& parts) {
  Bytes file;
  file.reserve(parts.header.size() + parts.body.size() + parts.seal.size() + sizeof(Digest));
  for (const ByteView part : {parts.header, parts.body, parts.seal}) append(file, part);
  append(file, sha256(file));
  return file;
}

StoreParts splitStore(ByteView file) {
  checkStoreVersion(file);
  constexpr size_t kAroundBody = kStoreHeaderSize + kSealSize + sizeof(Digest);
  if (file.size() < kAroundBody ||
      !std::ranges::equal(sha256(file.first(file.size() - sizeof(Digest))), file.last(sizeof(Digest)))) {
    fail(PXC_ERROR_FORMAT, "the store is damaged or cut short: its checksum is wrong; restore a copy");
  }
  const ByteView header = file.first(kStoreHeaderSize);
  costOf(header);
  const ByteView body = file.subspan(header.size(), file.size() - kAroundBody);
  return {header, body, file.subspan(header.size() + body.size(), kSealSize)};
}

}  // namespace pxc::vault
