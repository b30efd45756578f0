// C2SP's test kit (age-encryption.org/testkit). Each file has lines of "name: value", a blank line, and an
// age file.
#include <zlib.h>

#include <fstream>
#include <map>

#include "base/host_crypto.h"
#include "tests/age/on_engine.h"

namespace pxc::test {
namespace {

struct KitVector {
  explicit KitVector(const std::filesystem::path& path) {
    std::ifstream stream(path, std::ios::binary);
    for (std::string line; std::getline(stream, line) && !line.empty();)
      fields[line.substr(0, line.find(':'))].push_back(line.substr(line.find(':') + 2));
    file.assign(std::istreambuf_iterator<char>(stream), {});
    if (!fields.contains("compressed")) return;
    Bytes whole(20 * kMiB);
    uLongf size = whole.size();
    REQUIRE(uncompress(whole.data(), &size, file.data(), file.size()) == Z_OK);
    file.assign(whole.data(), whole.data() + size);
  }

  std::map<std::string, std::vector<std::string>> fields;
  Bytes file;
};

age::FileKey kitFileKey(const age::Input& input, KitVector& vector) {
  for (const std::string& text : vector.fields["identity"]) {
    if (text.starts_with("AGE-SECRET-KEY-PQ-")) continue;
    if (auto key = age::FileKey::fromIdentity(input, age::IdentityFile(viewOf(text)).identities().at(0)))
      return std::move(*key);
  }
  for (const std::string& passphrase : vector.fields["passphrase"]) {
    if (auto key = age::FileKey::fromPassphrase(input, viewOf(passphrase))) return std::move(*key);
  }
  fail(PXC_ERROR_WRONG_KEY, "no match");
}

// Gives an outcome the kit's name for it.
std::string kitNameOf(const Refusal& refusal) {
  if (refusal.status == PXC_OK) return "success";
  if (refusal.status == PXC_ERROR_WRONG_KEY) return "no match";
  if (refusal.says("its MAC is wrong")) return "HMAC failure";
  if (refusal.says("armour")) return "armor failure";
  if (refusal.says("header")) return "header failure";
  return refusal.says("payload") ? "payload failure" : refusal.message;
}

void checkKitVector(const std::filesystem::path& path, bool isRandom) {
  KitVector vector(path);
  Bytes released;
  const Refusal refusal = refusalOf([&] {
    age::Input input(age::sourceOf(vector.file));
    age::decrypt(input, isRandom ? randomSourceOf(vector.file) : nullptr, kitFileKey(input, vector),
                 appendingTo(released));
  });
  INFO(path.filename().native(), ": ", refusal.message);
  const std::vector<std::string>& identities = vector.fields["identity"];
  const auto isPostQuantum = [](const std::string& text) { return text.starts_with("AGE-SECRET-KEY-PQ-"); };
  if (!identities.empty() && std::ranges::all_of(identities, isPostQuantum)) {
    // These need ML-KEM, so their identities are refused by name, and their stanzas are skipped.
    CHECK(refusalOf([&] { const age::IdentityFile file(viewOf(identities[0])); }).says("post-quantum"));
    CHECK(refusal.status != PXC_OK);
    CHECK(released.empty());
    return;
  }
  CHECK(kitNameOf(refusal) == vector.fields["expect"].at(0));
  if (vector.fields.contains("payload")) {
    CHECK(toHex(sha256(released)) == vector.fields["payload"].at(0));
  } else {
    CHECK(released.empty());
  }
}

// Returns false if the vector has no X25519 identity.
bool checkKitVectorOnEngine(const std::filesystem::path& path) {
  KitVector vector(path);
  std::string identities;
  for (const std::string& text : vector.fields["identity"]) {
    if (!text.starts_with("AGE-SECRET-KEY-PQ-")) identities += text + "\n";
  }
  if (identities.empty() || vector.fields.contains("passphrase")) return false;
  HeldAgeFile held(vector.file);
  Bytes released;
  const Refusal refusal = refusalOf([&] { released = readWhole(held.open(importIdentity(identities))); });
  INFO(path.filename().native(), ": ", refusal.message);
  CHECK(kitNameOf(refusal) == vector.fields["expect"].at(0));
  if (refusal.status == PXC_OK) CHECK(toHex(sha256(released)) == vector.fields["payload"].at(0));
  return true;
}

}  // namespace

TEST_SUITE_BEGIN("age/kit");

TEST_CASE("each file of the kit succeeds or fails as it says, and releases the plaintext that it says") {
  size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(publicVectors("age"))) {
    for (const bool isRandom : {false, true}) checkKitVector(entry.path(), isRandom);
    ++count;
  }
  CHECK(count > 100);
}

TEST_SUITE_END();

TEST_CASE("on an engine, each file of the kit for X25519 succeeds or fails as it says" *
          doctest::test_suite("age/kit:engine")) {
  size_t count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(publicVectors("age")))
    count += checkKitVectorOnEngine(entry.path()) ? 1 : 0;
  MESSAGE(count, " files");
  CHECK(count > 80);
}

}  // namespace pxc::test
