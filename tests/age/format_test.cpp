// Headers, stanzas and armour.
#include <random>

#include "tests/age/files.h"
#include "tests/fuzz/age_harness.h"

namespace pxc::test {
namespace {

Refusal refusalOfStart(std::string_view text) {
  return refusalOf([&] { const age::Input input(age::sourceOf(viewOf(text))); });
}

Refusal refusalOfStanzas(std::vector<age::Stanza> stanzas) {
  return refusalOfStart(textOf(age::Header{std::move(stanzas)}) + std::string(32, 'x'));
}

}  // namespace

TEST_SUITE_BEGIN("age/format");

TEST_CASE("every truncation and every changed byte of a file is refused, with nothing released") {
  const Bytes binary = encryptedToExample({age::sourceOf(viewOf("plaintext"))});
  Bytes armoured = inArmour(binary);
  armoured.pop_back();  // the last line feed is optional
  for (const Bytes& file : {binary, armoured}) {
    Refusal refusal;
    REQUIRE(decryptedByExample(file, false, refusal).size() == 9);
    for (size_t at = 0; at < file.size(); ++at) {
      INFO(at);
      CHECK(decryptedByExample(ByteView(file).first(at), false, refusal).empty());
      CHECK((refusal.status == PXC_ERROR_TRUNCATED || refusal.says("changed or cut off")));
      Bytes changed = file;
      changed[at] ^= static_cast<uint8_t>(1 << at % 8);
      CHECK(decryptedByExample(changed, false, refusal).empty());
      CHECK(refusal.status != PXC_OK);
    }
  }
}

TEST_CASE("armour of any size, written in any pieces, reads back") {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (const size_t size : {0, 1, 2, 3, 46, 47, 48, 49, 96, 49151, 49152, 49153, 98304, 200000}) {
    const Bytes bytes = randomBytes(size, size);
    Bytes text;
    age::ArmourWriter writer(appendingTo(text));
    for (ByteView rest = bytes; !rest.empty();) {
      const size_t step = std::min<size_t>(rest.size(), random() % 30000);
      writer.write(rest.first(step));
      rest = rest.subspan(step);
    }
    writer.finish();
    CHECK((text == inArmour(bytes)));
    age::BufferedSource source(age::sourceOf(text));
    Bytes back(size + 1);
    back.resize(age::withoutArmour(source)(back));
    CHECK((back == bytes));
  }
}

TEST_CASE("an error in armour gives its line") {
  Bytes text = inArmour(encryptedToExample({age::sourceOf(Bytes(100000))}));
  text[age::kArmourBegin.size() + 1 + size_t{65} * 1500 + 7] = '*';
  Refusal refusal;
  decryptedByExample(text, false, refusal);
  CHECK(refusal.says("line 1502 is not canonical base64"));
}

TEST_CASE("other recipient types are skipped, or named if there is nothing else") {
  const age::Stanza ssh{{"ssh-ed25519", "tag", "share"}, Bytes(48)};
  CHECK(refusalOfStanzas({ssh, stanzaOf(age::X25519Stanza{})}).status == PXC_OK);
  const Refusal refusal = refusalOfStanzas({ssh, ssh, {{"mlkem768x25519"}}});
  CHECK(refusal.status == PXC_ERROR_WRONG_KEY);
  CHECK(refusal.says("(ssh-ed25519, mlkem768x25519)"));
}

TEST_CASE("a header's limits hold") {
  const age::Stanza stanza = stanzaOf(age::X25519Stanza{});
  CHECK(refusalOfStanzas(std::vector(age::kMaxStanzas, stanza)).status == PXC_OK);
  CHECK(refusalOfStanzas(std::vector(age::kMaxStanzas + 1, stanza)).says("limit of 4096 recipients"));
  const std::vector<age::Recipient> crowd(age::kMaxStanzas + 1);
  CHECK(refusalOf([&] { age::FileKey::generate().headerFor(crowd); }).status == PXC_ERROR_LIMIT);
  CHECK(refusalOfStanzas({stanza, {{"long"}, Bytes(3 * kMiB)}}).says("limit of 4 MiB"));
  CHECK(refusalOfStanzas({stanza, {{std::string(64 * kKiB, 'a')}}}).says("line 4 is too long"));
  CHECK(refusalOfStanzas({stanzaOf(age::ScryptStanza{.workFactor = 22})}).status == PXC_OK);
  CHECK(refusalOfStanzas({stanzaOf(age::ScryptStanza{.workFactor = 23})}).status == PXC_ERROR_LIMIT);
}

TEST_CASE("what is not age v1 is named") {
  CHECK(refusalOfStart("\x89PNG").status == PXC_ERROR_FORMAT);
  CHECK(refusalOfStart("age-encryption.org/v2\n").status == PXC_ERROR_VERSION);
  CHECK(refusalOfStart("age-encryption.org/v1\r\n").says("copied as text"));
  CHECK(refusalOfStart("\xff\xfe-").says("PowerShell"));
}

TEST_CASE("whatever the parsers accept of mutated files has only one form") {
  const age::Header header{{stanzaOf(age::X25519Stanza{}), {{"other", "type"}, randomBytes(48, 1)}}};
  const std::string binary = textOf(header) + std::string(40, 'x');
  const Bytes armoured = inArmour(viewOf(binary));
  constexpr std::string_view kLikely = "\n\r =-A/1#";
  std::mt19937 random(2);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (const ByteView seed :
       {viewOf(binary), ByteView(armoured), viewOf(kExampleIdentity), viewOf(kExampleRecipient)}) {
    REQUIRE(fuzzAge(seed));
    size_t accepted = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      Bytes bytes(seed.begin(), seed.end());
      const auto at = bytes.begin() + static_cast<ptrdiff_t>(random() % bytes.size());
      const auto byte = static_cast<uint8_t>(trial % 2 == 0 ? random() : kLikely[random() % kLikely.size()]);
      if (trial % 3 == 0) *at = byte;
      if (trial % 3 == 1) bytes.insert(at, byte);
      if (trial % 3 == 2) bytes.erase(at);
      accepted += fuzzAge(bytes) ? 1 : 0;
    }
    CHECK(accepted < 500);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
