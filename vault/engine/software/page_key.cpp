#include "vault/engine/software/page_key.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "vault/engine/engine.h"
#include "vault/engine/software/aead.h"

namespace pxc::vault {
namespace {

Aead aeadOf(ByteView key, const PageLabel& label) {
  return {key, label.seal.nonce, viewOf(&label.binding, sizeof label.binding)};
}

}  // namespace

PageKey::PageKey(ByteView given) { fillPageKey(key_.bytes().first<kPageKeySize>(), given); }

ItemStatus PageKey::seal(MutableBytes bytes) {
  if (bytes.size() != sizeof(PageItem)) return ItemStatus::Malformed;
  auto& page = *reinterpret_cast<PageItem*>(bytes.data());
  const uint64_t nonce = ++nonces_;
  page.label.seal = {};
  std::memcpy(page.label.seal.nonce, &nonce, sizeof nonce);
  aeadOf(key_.view(), page.label).encrypt(page.text, page.text, page.label.seal.tag);
  return ItemStatus::Done;
}

ItemStatus PageKey::open(MutableBytes bytes) const {
  if (bytes.size() != sizeof(PageItem)) return ItemStatus::Malformed;
  auto& page = *reinterpret_cast<PageItem*>(bytes.data());
  // std::to_array would expand to an expression for each byte, which takes GCC half a minute to optimise.
  std::array<uint8_t, kPageSize> ciphertext;
  std::ranges::copy(page.text, ciphertext.begin());
  if (aeadOf(key_.view(), page.label).decrypt(ciphertext, page.label.seal.tag, page.text))
    return ItemStatus::Done;
  std::ranges::copy(ciphertext, page.text);
  return ItemStatus::Forged;
}

}  // namespace pxc::vault
