#include "tests/fuzz/store_harness.h"

#include <algorithm>

#include "base/error.h"
#include "base/host_crypto.h"
#include "vault/algorithms/algorithm.h"
#include "vault/store/layout.h"

namespace pxc::test {

bool fuzzVaultStore(ByteView file) {
  const Bytes repaired = vault::joinStore({file.first(file.size() - std::min(file.size(), sizeof(Digest)))});
  try {
    const ByteView body = vault::splitStore(repaired).body;
    const vault::StoreContents contents = vault::parseBody(body);
    if (!std::ranges::equal(vault::encodeBody(addressesOf(contents)), body)) {
      throw std::logic_error("a store's records changed on their way through");
    }
    for (const vault::KeyRecord& record : contents.records) {
      vault::keyPropertiesOf(record.type, record.wrapped.binding, record.publicKey);
    }
    return true;
  } catch (const Error& error) {
    const pxc_status status = error.status();
    if (status != PXC_ERROR_FORMAT && status != PXC_ERROR_VERSION && status != PXC_ERROR_UNSUPPORTED) throw;
    return false;
  }
}

}  // namespace pxc::test
