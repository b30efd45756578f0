#include "tests/fuzz/request_harness.h"

#include <algorithm>
#include <cstdlib>

#include "vault/daemon/request.h"

namespace pxc::test {
namespace {

void copyZeroPadded(void* field, size_t size, ByteView& rest) {
  const size_t taken = std::min(size, rest.size());
  std::fill_n(std::copy_n(rest.begin(), taken, static_cast<uint8_t*>(field)), size - taken, 0);
  rest = rest.subspan(taken);
}

bool meetsInvariants(const vault::Request& request) {
  if (isPaging(request.operation)) return request.count >= 1 && request.count <= vault::kMaxPages;
  uint64_t used = 0;
  for (const vault::Entry& entry : std::span(request.entries).first(request.count)) {
    used += entry.span();
    const bool fits =
        isCbc(request.operation)
            ? entry.size >= 16 && entry.size % 16 == 0 && entry.capacity == entry.size
            : entry.size <= (request.operation <= vault::Operation::DecryptPkcs1 ? PXC_VAULT_MAX_SIGNATURE
                                                                                 : vault::kRingDataSize);
    if (!fits) return false;
  }
  return used <= vault::kRingDataSize && (request.count != 0) == isBatch(request.operation) &&
         request.oaep.label_size <= vault::kMaxLabelSize && request.arguments.binding.size <= kMaxMaterial &&
         request.arguments.publicKey.size() <= PXC_VAULT_MAX_PUBLIC_KEY;
}

}  // namespace

bool fuzzVaultRequest(ByteView bytes) {
  static vault::RingSlot slot;
  static vault::Request request;
  copyZeroPadded(&slot.request, sizeof slot.request, bytes);
  copyZeroPadded(slot.parameters.data(), std::min(slot.request.parameterSize, vault::kMaxParameterSize),
                 bytes);
  if (slot.request.operation == vault::Operation::WriteObjects)
    copyZeroPadded(slot.data.data(), std::min(slot.request.count, vault::kRingDataSize), bytes);
  copyZeroPadded(slot.entries.data(), sizeof slot.entries, bytes);
  try {
    readRequest(slot, {.maxEntries = {4, 512, 64, vault::kMaxEntries, vault::kMaxEntries}}, request);
  } catch (const Error&) {
    return false;
  }
  if (!meetsInvariants(request)) std::abort();
  return true;
}

}  // namespace pxc::test
