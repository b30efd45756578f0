#include "vault/modules/pkcs11/saved_digests.h"

#include <cstring>

#include "base/host_crypto.h"

namespace pxc::pkcs11 {
namespace {

// The standard has no call that frees a state.
constexpr size_t kMaxSavedDigests = 16384;

}  // namespace

// A state from another process must not pass for one of ours.
SavedDigests::SavedDigests() {
  fillFromKernel({reinterpret_cast<uint8_t*>(&oldestNumber_), sizeof oldestNumber_});
}

void SavedDigests::save(const Digesting& digesting, Output<CK_BYTE> state) {
  if (!state.reportLength(sizeof oldestNumber_)) return;
  const std::scoped_lock lock(mutex_);
  const uint64_t number = oldestNumber_ + saved_.size();
  saved_.push_back(digesting);
  state.put(viewOf(&number, sizeof number));
  if (saved_.size() <= kMaxSavedDigests) return;
  saved_.pop_front();
  ++oldestNumber_;
}

Digesting SavedDigests::restore(ByteView state) const {
  uint64_t number = 0;
  require(state.size() == sizeof number, CKR_SAVED_STATE_INVALID);
  std::memcpy(&number, state.data(), sizeof number);
  const std::scoped_lock lock(mutex_);
  require(number - oldestNumber_ < saved_.size(), CKR_SAVED_STATE_INVALID);
  return saved_[number - oldestNumber_];
}

}  // namespace pxc::pkcs11
