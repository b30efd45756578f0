// A client of a daemon that is not this release's.
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/vault/daemon/gated_engine.h"
#include "tests/vault/daemon/messages.h"
#include "vault/client/link.h"
#include "vault/daemon/listener.h"
#include "vault/protocol/descriptions.h"

namespace pxc::test {

TEST_SUITE_BEGIN("vault/client/foreign_daemon");

TEST_CASE("a welcome of a later version is refused by its number, whatever follows it") {
  const RunningVault sandbox(RunningVault::Start::Later);
  const vault::Listener listener(sandbox.socket());
  for (const char* welcome :
       {"505843560002003d", "5058435600020000", "5058435600020000ffffffffffffffffffffff"}) {
    const auto listing = sandbox.start("pixelcrypt-vault list");
    int accepted = -1;
    REQUIRE(eventually([&] {
      return (accepted = accept4(listener.socket().descriptor(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
    }));
    File client(accepted, "the client");
    client.write(hex(welcome));
    const Outcome outcome = listing->wait();
    CHECK_MESSAGE((outcome.status == 1 &&
                   outcome.says("speaks version 2, and this client version 1; upgrade the client")),
                  outcome.output);
  }
}

TEST_CASE("a key's name in an answer must be a possible one") {
  const auto statusWith = [](const char* name) {
    Bytes answer;
    vault::appendDescription(answer, {.name = name, .type = PXC_VAULT_AES});
    return statusOf([&] { vault::decodeKeyPage(answer); });
  };
  CHECK(statusWith("www.example.org") == PXC_OK);
  for (const char* name : {kOddText, "two\nlines", ""}) CHECK(statusWith(name) == PXC_ERROR_FORMAT);
}

TEST_CASE("a daemon's reasons and the library's messages are plain text") {
  const File memory(memfd_create("ring", MFD_CLOEXEC), "a ring");
  REQUIRE(ftruncate(memory.descriptor(), sizeof(vault::Ring)) == 0);
  vault::Link link(vault::newSocket(), vault::newSocket(), vault::mapRing(memory), {});
  std::ranges::copy(std::string_view(kOddText), link.slot(0).reason.begin());
  CHECK(link.reason(0) == "odd?[2J??J??");

  const pxc_vault_options options{sizeof options, "unused", kOddText};
  pxc_vault* client = nullptr;
  CHECK(pxc_vault_create(&options, &client) == PXC_ERROR_ARGUMENT);
  CHECK(std::string(pxc_vault_error_message()).starts_with("there is no user 'odd?[2J??J??"));
}

TEST_SUITE_END();

}  // namespace pxc::test
