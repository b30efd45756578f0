// What is in the host memory of a process that reads and writes age files on an engine.
#include <fmt/ranges.h>
#include <sodium/crypto_scalarmult.h>

#include "age/host/aead.h"
#include "base/host_crypto.h"
#include "tests/age/files.h"
#include "tests/support/memory_scan.h"

namespace pxc::test {
namespace {

// Follows the specification from the identity to each of a file's secrets.
void addSecretsOf(Needles& needles, ByteView file, ByteView identity) {
  const age::Input input(age::sourceOf(file));
  const age::X25519Stanza& stanza = input.stanzas().x25519.at(0);
  const auto derived = [&](const char* kind, ByteView secret, ByteView salt, std::string_view info) {
    Bytes key(age::kDerivedKeySize);
    hkdfSha256(secret, salt, viewOf(info), key);
    needles.addKey(kind, ByteView(key).first(16));
    return key;
  };
  Bytes shared(age::kCurveKeySize);
  REQUIRE(crypto_scalarmult(shared.data(), identity.data(), stanza.share.data()) == 0);
  needles.addKey("shared secret", ByteView(shared).first(16));
  Bytes fileKey(age::kFileKeySize);
  REQUIRE(age::Aead(
              derived("wrap key", shared, stanza.salt(age::recipientOf(identity)), age::X25519Stanza::kInfo))
              .open({}, stanza.body, fileKey));
  needles.addKey("file key", fileKey);
  derived("MAC key", fileKey, {}, age::kHeaderInfo);
  derived("payload key", fileKey, input.nonce(), age::kPayloadInfo);
}

}  // namespace

TEST_CASE_FIXTURE(Sandbox, "a GPU's process has no secret during a read or after a write, and the CPU's has" *
                               doctest::test_suite("age/scan")) {
  const bool isControl = std::string_view(backendName()) == "cpu";
  if (!isControl && !onDiscreteGpu()) skipSuite("there is no discrete GPU");
  const age::NewIdentity me = age::generateIdentity();
  const age::IdentityFile keys(me.fileText.view());
  const Bytes plaintext = randomBytes(12 * kMiB, 1);
  write("me.key", me.fileText.view());
  write("plain", plaintext);
  must("pixelcrypt encrypt -i me.key -o file.age plain; touch copy.age");

  Needles needles;
  needles.addKey("identity", keys.identities()[0].subspan(1, 16));
  needles.add("identity", me.fileText.view().last(30).first(24));
  for (size_t at = 0; at < plaintext.size(); at += 20000)
    needles.add("plaintext", ByteView(plaintext).subspan(at, 24));
  addSecretsOf(needles, read("file.age"), keys.identities()[0]);
  const std::string command = fmt::format("age-holder {}", backendName());
  const std::string during = scanPaused(*this, command + " during", needles);

  const auto holder = start("exec " + command);
  REQUIRE(eventually([&] { return !holder->output().empty(); }));
  REQUIRE(holder->output() == "paused\n");
  addSecretsOf(needles, read("copy.age"), keys.identities()[0]);
  const Findings after = scan(holder->id(), needles);
  if (isControl) {
    CHECK(during.find("identity, payload key, plaintext") != std::string::npos);
    CHECK(std::ranges::includes(after, Findings{"identity", "payload key", "plaintext"}));
  } else {
    INFO(during, "; ", fmt::format("{}", fmt::join(after, ", ")));
    CHECK((during.empty() && after.empty()));
  }
}

}  // namespace pxc::test
