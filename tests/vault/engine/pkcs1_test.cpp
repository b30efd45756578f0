#include <algorithm>

#include <fstream>

#include "tests/vault/engine/jobs.h"
#include "vault/algorithms/algorithm.h"
#include "vault/algorithms/padding.h"
#include "vault/engine/software/implicit_rejection.h"

namespace pxc::test {
namespace {

struct Pkcs1Case {
  std::string name;
  Bytes ciphertext;
  Bytes message;
};

struct Pkcs1Key {
  vault::ClearKey clear;
  std::vector<Pkcs1Case> cases;
};

std::vector<Pkcs1Key> readPkcs1Vectors() {
  std::ifstream file(dataFile("vectors/implicit-rejection.txt"));
  std::vector<Pkcs1Key> keys;
  for (std::string name, first, second; file >> name;) {
    if (name == "#") {
      std::getline(file, first);
    } else if (file >> first; name == "key") {
      const Bytes der = hex(first);
      const uint8_t* next = der.data();
      keys.push_back(
          {vault::clearKeyOf(vault::OpenSslKey(d2i_AutoPrivateKey(nullptr, &next, std::ssize(der))).get())});
    } else {
      file >> second;
      keys.back().cases.push_back({name, hex(first), second == "-" ? Bytes() : hex(second)});
    }
  }
  REQUIRE(keys.size() == 7);
  return keys;
}

// Nothing but the message may be left, or the item would show whether its padding was right.
void checkHoldsOnly(const Work& work, const Bytes& message) {
  REQUIRE(work.status == ItemStatus::Done);
  const ByteView found = vault::pkcs1MessageIn(work.bytes);
  CHECK(toHex(found) == toHex(message));
  CHECK(std::none_of(work.bytes.data(), found.data(), std::identity()));
}

}  // namespace

TEST_SUITE_BEGIN("vault/engine/pkcs1");

TEST_CASE("PKCS#1 v1.5 gives OpenSSL's messages, real and synthetic, with keys of several sizes in a warp") {
  const std::vector<Pkcs1Key> keys = readPkcs1Vectors();
  std::vector<Work> works;
  std::vector<const Pkcs1Case*> cases;
  for (const Pkcs1Key& key : keys) {
    const uint32_t index = loadClearKey(key.clear.binding, key.clear.material.view());
    for (const Pkcs1Case& each : key.cases) {
      works.push_back({index, pkcs1Item(each.ciphertext, key.clear.binding.size)});
      cases.push_back(&each);
    }
  }
  const std::vector<Work> together = runAll(VaultOperation::RsaDecryptPkcs1, works);
  for (size_t i = 0; i < works.size(); ++i) {
    INFO(cases[i]->name, " of ", cases[i]->ciphertext.size(), " bytes");
    checkHoldsOnly(together[i], cases[i]->message);
    // A single item runs on doubled lane groups.
    if (!isEmulated() || i % 11 == 1)
      checkHoldsOnly(runAll(VaultOperation::RsaDecryptPkcs1, {works[i]})[0], cases[i]->message);
  }
}

TEST_CASE("a key without the hash of its exponent rejects under a secret of its own") {
  Pkcs1Key key = std::move(readPkcs1Vectors().front());
  const MutableBytes material = key.clear.material.bytes();
  wipe(material.subspan(material.size() / 2 + offsetof(RsaShare, coefficient), kChunkSize));
  const uint32_t index = loadClearKey(key.clear.binding, material);
  for (const Pkcs1Case& each : std::span(key.cases).first(3)) {
    Bytes encoded = runOne(VaultOperation::RsaDecrypt, index, each.ciphertext).bytes;
    const uint32_t size = vault::decodePkcs1(material.subspan(offsetof(RsaShare, exponent), kChunkSize),
                                             each.ciphertext, encoded);
    const Bytes expected(encoded.end() - size, encoded.end());
    CHECK((expected == each.message) == (each.name == "valid"));
    checkHoldsOnly(
        runOne(VaultOperation::RsaDecryptPkcs1, index, pkcs1Item(each.ciphertext, key.clear.binding.size)),
        expected);
  }

  for (const uint8_t size : Bytes{0, 10, 129}) {
    Bytes item = pkcs1Item(key.cases[0].ciphertext, key.clear.binding.size);
    item[128] = size;
    const Work work = runOne(VaultOperation::RsaDecryptPkcs1, index, item);
    CHECK((work.status == ItemStatus::Malformed && work.bytes == item));
  }
  CHECK(runOne(VaultOperation::RsaDecryptPkcs1, index, key.cases[0].ciphertext).status ==
        ItemStatus::Malformed);
}

TEST_SUITE_END();

}  // namespace pxc::test
