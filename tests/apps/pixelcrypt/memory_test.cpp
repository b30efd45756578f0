// The central promise: what is, and is not, in a player's host memory. And how much of it there is.
#include <unistd.h>

#include <fstream>

#include "age/identity_file.h"
#include "age/input.h"
#include "tests/apps/pixelcrypt/recipients.h"
#include "tests/support/memory_scan.h"
#include "tests/support/vault/running_vault.h"
#include "tests/support/video/host_opening.h"

namespace pxc::test {
namespace {

Needles needlesFor(const HostOpening& opening) {
  Needles needles;
  needles.addKey("user key", hex(Sandbox::kKey));
  needles.add("user key", viewOf(Sandbox::kKey).first(16));
  needles.add("user key", viewOf(Sandbox::kKey).last(16));
  for (const Bytes& key : {opening.baseKey, opening.trackKey, opening.trackSalt})
    needles.addKey("derived key", key);
  Bytes hashKey(16);
  reference::Encryptor("aes-128-ctr", opening.trackKey, Bytes(16)).update(hashKey);
  needles.addKey("derived key", hashKey);
  addRoundKeys(needles, opening.trackKey);
  // The needles start past the standard tables, which are in libjpeg too.
  for (size_t at = 1000; at + 24 < opening.jpeg.size(); at += 2000)
    needles.add("jpeg data", ByteView(opening.jpeg).subspan(at, 24));
  addPixels(needles, opening.picture);
  return needles;
}

struct Scanning : Sandbox {
  Scanning() {
    writeFootage("footage.y4m", {1280, 720}, 3);
    must("pixelcrypt pack --codec jpeg footage.y4m -o sealed --key key");
  }

  std::string findingsIn(const std::string& player) const {
    return scanPaused(*this, player, needlesFor(HostOpening(path("sealed"), hex(kKey))));
  }
};

struct ScanningForRecipient : WithRecipients {
  ScanningForRecipient() {
    writeFootage("footage.y4m", {1280, 720}, 3);
    must(
        "pixelcrypt pack --codec jpeg footage.y4m -o - --key key | pixelcrypt share - -o sealed --key key -R "
        "ann.pub");
    const Bytes ageFile = privateDataOf("sealed").ageFile;
    write("block", ageFile);
    needles = needlesFor(HostOpening(path("sealed"), hex(kKey)));
    addAgeKeys(age::Input(age::sourceOf(ageFile)));
  }

  void addAgeKeys(const age::Input& input) {
    const Bytes text = read("ann");
    const age::IdentityFile file(text);
    const ByteView identity = file.identities().at(0);
    // X25519 changes the first and last bytes of its own copy.
    needles.addKey("identity", identity.subspan(8, 16));
    needles.add("identity text", ByteView(text).last(40).first(16));

    const age::X25519Stanza& stanza = input.stanzas().x25519.at(0);
    const Bytes shared = reference::x25519(identity, stanza.share);
    const Bytes wrapKey =
        reference::hkdf(shared, stanza.salt(age::parseRecipientsFile(read("ann.pub")).at(0)),
                        viewOf(age::X25519Stanza::kInfo), 32);
    Bytes fileKey(stanza.body.begin(), stanza.body.begin() + age::kFileKeySize);
    reference::Encryptor("chacha20-poly1305", wrapKey, Bytes(12)).update(fileKey);
    needles.addKey("shared secret", shared);
    needles.addKey("wrap key", wrapKey);
    needles.addKey("file key", fileKey);
    needles.addKey("payload key", reference::hkdf(fileKey, input.nonce(), viewOf(age::kPayloadInfo), 32));
  }

  std::string findingsInPlayer() const {
    return scanPaused(*this, "pixelcrypt play sealed --key ann --headless --paused", needles);
  }

  Needles needles;
};

// Polls the process's status, since the peak that wait reports includes what the parent had.
uint64_t peakMemory(const Sandbox& sandbox, const std::string& arguments) {
  const auto process = sandbox.start("exec pixelcrypt " + arguments);
  uint64_t peak = 0;
  for (bool running = true; running; usleep(2000)) {
    std::ifstream status(fmt::format("/proc/{}/status", process->id()));
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("State:\tZ")) running = false;
      if (line.starts_with("VmRSS:") || line.starts_with("VmHWM:"))
        peak = std::max<uint64_t>(peak, std::stoull(line.substr(6)) * kKiB);
    }
  }
  const Outcome outcome = process->wait();
  REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
  REQUIRE(peak > 0);
  return peak;
}

constexpr const char* kPausedPlayer = "pixelcrypt play sealed --key key --headless --paused";

}  // namespace

TEST_CASE_FIXTURE(Scanning, "a player that decrypts on the CPU has keys and plaintext in memory" *
                                doctest::test_suite("apps/pixelcrypt/memory:control")) {
  CHECK(findingsIn("host-player sealed key") == "derived key, jpeg data, pixel row, round key, user key");
}

TEST_CASE_FIXTURE(Scanning, "on a discrete GPU, the player has no keys or plaintext in memory" *
                                doctest::test_suite("apps/pixelcrypt/memory")) {
  if (!onDiscreteGpu()) skipSuite("there is no discrete GPU");
  CHECK(findingsIn(kPausedPlayer) == "");
}

// A software GPU's memory is the process's, so the scan finds the data in the forms that the shaders use.
TEST_CASE_FIXTURE(Scanning, "on a software GPU, only the user's key is gone" *
                                doctest::test_suite("apps/pixelcrypt/memory:software")) {
  if (onDiscreteGpu() || !must("pixelcrypt devices").says("(software), chosen"))
    skipSuite("the GPU is not software");
  CHECK(findingsIn(kPausedPlayer) == "derived key, jpeg data, pixel row, round key");
}

TEST_CASE_FIXTURE(ScanningForRecipient,
                  "on a discrete GPU, a recipient's player has no keys or plaintext in memory" *
                      doctest::test_suite("apps/pixelcrypt/memory:recipient")) {
  if (!onDiscreteGpu()) skipSuite("there is no discrete GPU");
  CHECK(findingsInPlayer() == "");
}

// With the software engine and no GPU, this shows that the search finds the secrets that each process then
// has.
TEST_CASE_FIXTURE(ScanningForRecipient,
                  "with the identity in the vault, neither it nor its clients have a secret" *
                      doctest::test_suite("apps/pixelcrypt/memory:vault")) {
  if (geteuid() != 0) skipSuite("only root can read the daemon's memory");
  const RunningVault vault;
  vault.import(path("ann"), "ann");
  const bool isProtected = std::string_view(RunningVault::engineName()) == "cuda";
  const std::string gpus =
      isProtected ? ""
                  : "env CUDA_VISIBLE_DEVICES= VK_DRIVER_FILES=/none __EGL_VENDOR_LIBRARY_FILENAMES=/none";
  // The first batch's plaintext shows that it has the keys, and the open pipe keeps it waiting for more.
  must("head -c 2M /dev/zero | pixelcrypt encrypt -R ann.pub -o long.age");
  addAgeKeys(age::Input(age::sourceOf(read("long.age"))));
  const auto decrypting = start(
      fmt::format("exec {} pixelcrypt decrypt -i pixelcrypt:ann >zeros < <(cat long.age; sleep 600)", gpus));
  REQUIRE_MESSAGE(eventually([&] { return has("zeros") && file_size(path("zeros")) > 0; }),
                  decrypting->output());
  const Findings inClient = scan(decrypting->id(), needles);
  if (isProtected) {
    CHECK(inClient.empty());
    CHECK(scanPaused(*this, "pixelcrypt play sealed --key pixelcrypt:ann --headless --paused", needles) ==
          "");
    CHECK(scan(vault.daemon().id(), needles).empty());
  } else {
    CHECK((inClient.contains("payload key") && !inClient.contains("identity") &&
           !inClient.contains("shared secret")));
    CHECK(scan(vault.daemon().id(), needles).contains("identity"));
  }
}

// The pipe stays open, so age waits for the file's end with all of its keys in memory.
TEST_CASE_FIXTURE(ScanningForRecipient, "the same search finds the identity and the file key in age" *
                                            doctest::test_suite("apps/pixelcrypt/memory:recipient-control")) {
  need({"age"});
  const auto process = start("exec age -d -i ann < <(cat block; sleep 600)");
  // A scan that began before the shell had become age would find no memory to read.
  REQUIRE(eventually([&] {
    std::string program;
    std::getline(std::ifstream(fmt::format("/proc/{}/cmdline", process->id())), program, '\0');
    return program == "age";
  }));
  const Findings held = {"file key", "identity", "identity text", "payload key", "shared secret", "wrap key"};
  CHECK(eventually([&] { return scan(process->id(), needles) == held; }));
}

TEST_CASE_FIXTURE(ScanningForRecipient, "on a software GPU, the search finds a recipient's stream keys" *
                                            doctest::test_suite("apps/pixelcrypt/memory:software")) {
  if (onDiscreteGpu() || !must("pixelcrypt devices").says("(software), chosen"))
    skipSuite("the GPU is not software");
  CHECK(findingsInPlayer() == "derived key, jpeg data, pixel row, round key");
}

TEST_CASE_FIXTURE(Sandbox, "memory does not grow with the input" *
                               doctest::test_suite("apps/pixelcrypt/memory:peak")) {
  const bool real = onDiscreteGpu();
  writeFootage("footage.y4m", real ? Size{1920, 1080} : Size{320, 180}, 100);
  const auto peaksFor = [&](int times) {
    const std::string footage =
        fmt::format("cat footage.y4m; for ((i = 1; i < {}; ++i)); do tail -n +2 footage.y4m; done",
                    (real ? 1 : 3) * times);
    return std::array{
        peakMemory(*this, fmt::format("pack --codec jpeg - -o sealed --key key --force < <({})", footage)),
        peakMemory(*this, "play sealed --key key --headless"),
        peakMemory(*this, fmt::format("cipher encrypt --cipher aes-128-gcm --key key --iv 00 - "
                                      "/dev/null < <(head -c {}M /dev/zero)",
                                      (real ? 400 : 16) * times))};
  };
  peaksFor(1);  // compiling the shaders takes memory once
  const std::array peaks = {peaksFor(1), peaksFor(10)};
  for (size_t i = 0; i < 3; ++i) {
    fmt::print("{}: {} MB, and {} MB for ten times as much\n", std::array{"pack", "play", "cipher"}[i],
               peaks[0][i] / 1000000, peaks[1][i] / 1000000);
    // A short video may end before the player has filled its 32 MiB of read-ahead.
    CHECK(peaks[1][i] < peaks[0][i] + (i == 1 && real ? 40 : 8) * kMiB);
    CHECK(peaks[1][i] < 500000000);
  }
}

}  // namespace pxc::test
