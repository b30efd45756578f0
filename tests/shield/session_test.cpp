// Tests which clients the daemon opens a sealed page for.
#include <deque>

#include "tests/shield/page_client.h"

namespace pxc::test {
namespace {

using vault::ForkToken;
using vault::Operation;

class SessionVault : public RunningVault {
 public:
  SessionVault() { REQUIRE(parent.enrol() == PXC_OK); }

  const Bytes text = randomBytes(kPageSize, 1);
  PageClient parent{*this};
};

}  // namespace

TEST_SUITE_BEGIN("shield/session");

TEST_CASE_FIXTURE(SessionVault, "the daemon assigns the owner and the version, whatever is asked") {
  const SealedPage first = parent.seal(text);
  const SealedPage second = parent.seal(text, first.label.binding);
  CHECK(second.label.binding.identity == 7);
  CHECK(second.label.binding.version > first.label.binding.version);
  CHECK(second.text != first.text);

  PageClient other(*this);
  REQUIRE(other.enrol() == PXC_OK);
  CHECK(other.seal(text, first.label.binding).label.binding.owner != first.label.binding.owner);
}

TEST_CASE_FIXTURE(SessionVault, "a page opens only with its own binding") {
  const SealedPage older = parent.seal(text);
  const SealedPage newer = parent.seal(text);
  SealedPage given = older;
  SUBCASE("a stale one") { given.label.binding = newer.label.binding; }
  SUBCASE("in another place") { ++given.label.binding.identity; }
  SUBCASE("with another nonce") { given.label.seal.nonce[0] ^= 1; }
  SUBCASE("with another tag") { given.label.seal.tag[15] ^= 1; }
  CHECK(parent.open(given) == PXC_ERROR_AUTHENTICATION);
  CHECK(parent.page() == given.text);
  CHECK(parent.open(older) == PXC_OK);
  CHECK(parent.page() == text);
}

TEST_CASE_FIXTURE(SessionVault, "one client cannot have another's page opened") {
  SealedPage sealed = parent.seal(text);
  PageClient other(*this);
  CHECK(other.open(sealed) == PXC_ERROR_STATE);
  CHECK(other.ask({Operation::CreateForkToken}) == PXC_ERROR_STATE);
  CHECK(other.enrol(ForkToken{}) == PXC_ERROR_DENIED);
  REQUIRE(other.enrol() == PXC_OK);
  CHECK(other.enrol(parent.requestForkToken()) == PXC_ERROR_DENIED);
  CHECK(other.open(sealed) == PXC_ERROR_DENIED);
  sealed.label.binding.owner = other.seal(text).label.binding.owner;
  CHECK(other.open(sealed) == PXC_ERROR_AUTHENTICATION);
}

TEST_CASE_FIXTURE(SessionVault, "a child opens what it inherited, and nothing later") {
  const SealedPage inherited = parent.seal(text);
  const ForkToken forkToken = parent.requestForkToken();
  SealedPage later = parent.seal(text);
  PageClient child(*this);
  REQUIRE(child.enrol(forkToken) == PXC_OK);
  CHECK(child.open(inherited) == PXC_OK);
  CHECK(child.page() == text);
  CHECK(child.open(later) == PXC_ERROR_DENIED);
  CHECK(parent.open(child.seal(text)) == PXC_ERROR_DENIED);

  PageClient grandchild(*this);
  CHECK(grandchild.enrol(forkToken) == PXC_ERROR_DENIED);
  REQUIRE(grandchild.enrol(child.requestForkToken()) == PXC_OK);
  CHECK(grandchild.open(inherited) == PXC_OK);
  CHECK(grandchild.open(later) == PXC_ERROR_DENIED);
  later.label.binding.version = inherited.label.binding.version;
  CHECK(grandchild.open(later) == PXC_ERROR_AUTHENTICATION);
}

TEST_CASE_FIXTURE(SessionVault,
                  "a shielded process's connection reaches no key, and cannot stop the daemon") {
  CHECK(parent.ask({Operation::Status}) == PXC_ERROR_DENIED);
  CHECK(parent.ask({Operation::Stop, 0, 1}) == PXC_ERROR_DENIED);
}

TEST_CASE_FIXTURE(SessionVault, "a user at the limit of shielded processes can still stop the daemon") {
  std::deque<PageClient> others;
  pxc_status status = PXC_OK;
  while (status == PXC_OK) status = others.emplace_back(*this).enrol();
  CHECK(status == PXC_ERROR_LIMIT);
  CHECK(others.size() == 240);
  must("pixelcrypt-vault stop --force");
}

TEST_CASE_FIXTURE(SessionVault, "each start of the daemon has a key of its own") {
  const SealedPage before = parent.seal(text);
  stopDaemon(SIGKILL);
  startDaemon();
  PageClient again(*this);
  REQUIRE(again.enrol() == PXC_OK);
  const SealedPage after = again.seal(text);
  REQUIRE(after.label.binding.owner == before.label.binding.owner);
  CHECK(after.text != before.text);
  CHECK(again.open(before) == PXC_ERROR_AUTHENTICATION);
}

TEST_CASE_FIXTURE(SessionVault, "a request for too many pages, or without their labels, is refused") {
  constexpr uint32_t kLabelSize = sizeof(PageLabel);
  CHECK(parent.ask({Operation::SealPages, vault::kMaxPages, vault::kMaxPages * kLabelSize}) == PXC_OK);
  CHECK(parent.ask({Operation::SealPages, vault::kMaxPages + 1, vault::kMaxPages * kLabelSize}) ==
        PXC_ERROR_ARGUMENT);
  CHECK(parent.ask({Operation::SealPages, 2, kLabelSize}) == PXC_ERROR_ARGUMENT);
}

TEST_SUITE_END();

}  // namespace pxc::test
