// Scans the memory of a live viewer. The test is its server, and so knows its secrets.
#include <fmt/ranges.h>

#include "base/host_crypto.h"
#include "tests/apps/pixelcrypt-remote/remote.h"
#include "tests/support/memory_scan.h"

namespace pxc::test {
namespace {

Bytes chained(std::initializer_list<ByteView> parts) {
  Bytes bytes;
  for (const ByteView part : parts) append(bytes, part);
  return bytes;
}

// Finds the seed of the offered pair by RFC 9180's DeriveKeyPair, which also shows that the needle is right.
void addKeyPair(Needles& needles, ByteView seeds, ByteView offer) {
  const Bytes suite = chained({viewOf("HPKE-v1KEM"), hex("0020")});
  for (; !seeds.empty(); seeds = seeds.subspan(32)) {
    const Bytes secret = reference::hkdf(chained({suite, viewOf("dkp_prk"), seeds.first(32)}), {},
                                         chained({hex("0020"), suite, viewOf("sk")}), 32);
    const Owned<EVP_PKEY, EVP_PKEY_free> pair(
        EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, nullptr, secret.data(), secret.size()));
    PublicKey point{};
    size_t size = point.size();
    EVP_PKEY_get_raw_public_key(pair.get(), point.data(), &size);
    if (!std::ranges::equal(point, offer.last(size))) continue;
    needles.addKey("seed", seeds.first(32));
    // Clamping changes only the ends.
    return needles.addKey("private key", ByteView(secret).subspan(8));
  }
  FAIL("the offer came from none of the seeds");
}

void addStreamKeys(Needles& needles, const reference::BareSender& sender) {
  const Bytes base =
      reference::hkdf(sender.streamKey, sender.preamble().salt, viewOf("pixelcrypt 1 base key"), 32);
  const Bytes track =
      reference::hkdf(base, {}, chained({viewOf("SFrame 1.0 Secret key "), hex("00000000000000000004")}), 16);
  needles.addKey("stream key", sender.streamKey);
  needles.addKey("base key", base);
  needles.addKey("track key", track);
  addRoundKeys(needles, track);
}

// Returns the findings while the private key waits for its grant, and again once frames have been drawn.
std::pair<Findings, Findings> scanViewer() {
  const Sandbox sandbox;
  const File listener = remote::listenOn(remote::resolve("127.0.0.1:0"));
  const auto spy = testsFolder() / "libseed-spy.so";
  const auto viewer =
      sandbox.start(fmt::format("LD_PRELOAD='{}' exec pixelcrypt-remote view {} --key key --headless",
                                spy.native(), remote::addressOf(listener).name()));
  ManualLink link(listener);
  const Bytes offer = link.await(remote::RecordKind::Request).value();
  Needles needles;
  addKeyPair(needles, sandbox.read("seeds"), offer);
  const Findings waiting = scan(viewer->id(), needles);

  const auto deliver = [&](const Bytes& message) {
    link.send({remote::RecordKind::Message, message});
    REQUIRE(link.await(remote::RecordKind::Done));
  };
  reference::BareSender sender;
  addStreamKeys(needles, sender);
  deliver(sender.grantFor(offer));
  Surface desktop = reference::textScreen({1280, 720});
  for (const bool allowsLossy : {true, false}) {
    desktop.paste({320, 0}, reference::videoFrame({960, 720}, 0));
    frames::Planner planner(desktop.size, allowsLossy);
    const frames::CodedUpdate update = reference::codeChanges(planner, desktop, true);
    for (size_t at = 0; at + 24 < update.payload.size(); at += update.payload.size() / 100)
      needles.add("payload", ByteView(update.payload).subspan(at, 24));
    deliver(sender.seal(update, true));
  }
  addPixels(needles, {desktop.size, desktop.rgb()});
  const Findings drawing = scan(viewer->id(), needles);
  CHECK_MESSAGE(viewer->output().find("message") == std::string::npos, viewer->output());
  return {waiting, drawing};
}

}  // namespace

TEST_CASE("a live viewer's memory has no seed, private key, stream key or pixels" *
          doctest::test_suite("apps/pixelcrypt-remote/scan")) {
  if (!onDiscreteGpu()) skipSuite("the device keeps its data in host memory");
  const auto [waiting, drawing] = scanViewer();
  CHECK(fmt::format("{}", fmt::join(waiting, ", ")).empty());
  CHECK(fmt::format("{}", fmt::join(drawing, ", ")).empty());
}

TEST_CASE("on a software GPU the same search finds them" *
          doctest::test_suite("apps/pixelcrypt-remote/scan:software")) {
  if (onDiscreteGpu()) skipSuite("the device has memory of its own");
  const auto [waiting, drawing] = scanViewer();
  CHECK(waiting.contains("private key"));
  for (const char* kind : {"track key", "round key", "payload", "pixel row"})
    CHECK_MESSAGE(drawing.contains(kind), std::string(kind));
}

}  // namespace pxc::test
