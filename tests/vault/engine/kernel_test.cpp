#include <unistd.h>

#include <algorithm>
#include <set>

#include "tests/support/sandbox.h"
#include "tests/vault/engine/jobs.h"
#include "vault/algorithms/aes.h"
#include "vault/algorithms/algorithm.h"

namespace pxc::test {

TEST_SUITE_BEGIN("vault/engine/kernel");

TEST_CASE("the task rings wrap around, and each start has another seed") {
  std::vector<Bytes> firstKeys;
  for (int start = 0; start < 2; ++start) {
    const auto engine = startOnGpu(std::chrono::seconds(20));
    KeyItem made{{vault::aesBinding(128)}};
    REQUIRE(runOnKey(VaultOperation::Generate, made, 0, *engine) == ItemStatus::Done);
    firstKeys.emplace_back(made.key.material, made.key.material + 16);

    const Bytes secret = randomBytes(16, 1);
    const uint32_t key = loadClearKey(vault::aesBinding(128), secret, *engine);
    Bytes text(32);
    reference::Encryptor("aes-128-cbc", secret, Bytes(16)).update(MutableBytes(text).last(16));
    const auto works = runAll(VaultOperation::AesCbcDecrypt, std::vector<Work>(300000, {key, text}), *engine);
    CHECK(std::ranges::all_of(works, [](const Work& work) { return work.bytes == Bytes(32); }));
  }
  CHECK(firstKeys[0] != firstKeys[1]);
}

TEST_CASE("no job repeats another's random bytes, or a page's nonce") {
  const auto engine = startOnGpu(std::chrono::seconds(20));
  const KeyItem blank{{vault::aesBinding(128)}};
  std::set<std::string> drawn;
  for (int job = 0; job < 50; ++job) {
    for (const Work& key :
         runAll(VaultOperation::Generate,
                std::vector<Work>(9, {0, behindRoom(0, viewOf(&blank, sizeof blank))}), *engine))
      CHECK(drawn.insert(toHex(ByteView(key.bytes).subspan(offsetof(WrappedKey, nonce), 12))).second);
    for (const Work& page :
         runAll(VaultOperation::SealPage, std::vector<Work>(9, {0, Bytes(sizeof(PageItem))}), *engine))
      CHECK(
          drawn.insert(toHex(ByteView(page.bytes).subspan(offsetof(PageItem, label.seal.nonce), 12))).second);
  }
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Sandbox, "the kernel ends if its process is suspended, and the engine says so" *
                               doctest::test_suite("vault/engine/kernel:watchdog")) {
  const auto engine = startOnGpu(std::chrono::seconds(1));
  must("sleep 1.5");
  engine->checkAlive();
  must(fmt::format("kill -STOP {0}; sleep 1.5; kill -CONT {0}", getpid()));
  CHECK(eventually([&] { return statusOf([&] { engine->checkAlive(); }) == PXC_ERROR_DEVICE; }));
}

}  // namespace pxc::test
