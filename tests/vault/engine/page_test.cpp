#include <cstring>
#include <set>

#include "tests/vault/engine/jobs.h"
#include "vault/engine/software/aead.h"

namespace pxc::test {
namespace {

using enum VaultOperation;

PageItem& pageIn(Work& work) { return *reinterpret_cast<PageItem*>(work.bytes.data()); }

vault::Aead openSslFor(const PageItem& page) {
  return {vaultPageKey(), page.label.seal.nonce, viewOf(&page.label.binding, sizeof(PageBinding))};
}

// The first two have the smallest and the largest blocks.
std::vector<Work> somePages(size_t count) {
  std::vector<Work> works;
  for (size_t i = 0; i < count; ++i) {
    works.push_back({0, randomBytes(sizeof(PageItem), i)});
    if (i < 2) std::memset(pageIn(works.back()).text, i == 0 ? 0 : 0xff, kPageSize);
  }
  return works;
}

}  // namespace

TEST_SUITE_BEGIN("vault/engine/page");

TEST_CASE("OpenSSL opens the pages that the engine seals, and no nonce comes twice") {
  std::vector<Work> clear = somePages(byEngine(5000, 300, 6));
  std::set<std::string> nonces;
  for (int round = 0; round < 2; ++round) {
    std::vector<Work> sealed = runAll(SealPage, clear);
    for (size_t i = 0; i < sealed.size(); ++i) {
      REQUIRE(sealed[i].status == ItemStatus::Done);
      PageItem& page = pageIn(sealed[i]);
      REQUIRE(nonces.insert(toHex(page.label.seal.nonce)).second);
      REQUIRE(openSslFor(page).decrypt(page.text, page.label.seal.tag, page.text));
      REQUIRE(std::memcmp(&page, clear[i].bytes.data(), kPageSize + sizeof(PageBinding)) == 0);
    }
  }
}

TEST_CASE("the engine opens the pages that OpenSSL seals") {
  // Random bytes serve as ciphertext, so that the extreme blocks reach Poly1305.
  std::vector<Work> sealed = somePages(byEngine(5000, 300, 6));
  std::vector<Bytes> clear;
  for (Work& work : sealed) {
    PageItem& page = pageIn(work);
    Bytes& text = clear.emplace_back(kPageSize);
    openSslFor(page).encrypt(page.text, text, page.label.seal.tag);
    openSslFor(page).encrypt(text, page.text, page.label.seal.tag);
  }
  const std::vector<Work> opened = runAll(OpenPage, sealed);
  for (size_t i = 0; i < opened.size(); ++i) {
    REQUIRE(opened[i].status == ItemStatus::Done);
    REQUIRE(std::ranges::equal(ByteView(opened[i].bytes).first(kPageSize), clear[i]));
  }
}

TEST_CASE("a change anywhere in a page, its binding or its seal is refused, and releases nothing") {
  const Work sealed = runAll(SealPage, somePages(3))[2];
  constexpr size_t kPadding = offsetof(PageItem, label.seal.zero);
  std::vector<Work> changed;
  for (size_t at = 0; at < sizeof(PageItem); at += at < kPageSize ? byEngine(1, 16, 256) : 4) {
    if (at != kPadding) changed.emplace_back(sealed).bytes[at] ^= static_cast<uint8_t>(1 << at % 7);
  }
  const std::vector<Work> refused = runAll(OpenPage, changed);
  for (size_t i = 0; i < refused.size(); ++i) {
    REQUIRE(refused[i].status == ItemStatus::Forged);
    REQUIRE(refused[i].bytes == changed[i].bytes);
  }
  CHECK(runOne(OpenPage, 0, sealed.bytes).status == ItemStatus::Done);
}

TEST_CASE("an item that is not a page is refused") {
  for (const VaultOperation operation : {SealPage, OpenPage}) {
    for (const size_t size : {size_t{0}, sizeof(PageItem) - 16, sizeof(PageItem) + 16}) {
      const Bytes bytes = randomBytes(size, 1);
      const Work refused = runOne(operation, 0, bytes);
      CHECK(refused.status == ItemStatus::Malformed);
      CHECK(refused.bytes == bytes);
    }
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
