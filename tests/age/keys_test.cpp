// Identities, recipients and their files.
#include "age/bech32.h"
#include "base/key_file/key_file.h"
#include "tests/age/files.h"

namespace pxc::test {
namespace {

std::string inUtf16(std::string_view text, bool isLittleEndian) {
  std::string wide;
  for (const char character : text)
    wide += isLittleEndian ? std::string{character, 0} : std::string{0, character};
  return wide;
}

std::vector<std::string> savedFormsOf(std::string_view key) {
  const std::string crlf = fmt::format("# created: today\r\n\r\n{}\r\n", key);
  return {std::string(key),
          crlf,
          "\xef\xbb\xbf" + crlf,
          fmt::format("\xef\xbb\xbf{}\n", key),
          "\xff\xfe" + inUtf16(crlf, true),
          "\xfe\xff" + inUtf16(crlf, false),
          inUtf16(crlf, true),
          fmt::format("# old Mac\r{}\r", key),
          fmt::format("# Zo\xc3\xab\n# Zo\xeb\n \t{}\xc2\xa0 # laptop\n\n\n", key)};
}

Refusal refusalOfIdentities(std::string_view text) {
  return refusalOf([&] { const age::IdentityFile file(viewOf(text)); });
}

Refusal refusalOfRecipients(std::string_view text) {
  return refusalOf([&] { age::parseRecipientsFile(viewOf(text)); });
}

}  // namespace

TEST_SUITE_BEGIN("age/keys");

TEST_CASE("the specification's example is written as age-keygen writes it") {
  const Secret text = age::identityFileText(exampleIdentity(), age::recipientOf(exampleIdentity()), 86461);
  CHECK(std::string(text.view().begin(), text.view().end()) ==
        fmt::format("# created: 1970-01-02T00:01:01Z\n# public key: {}\n{}\n", kExampleRecipient,
                    kExampleIdentity));
}

TEST_CASE("Bech32 reads back any data, and notices any one wrong character") {
  for (size_t size = 0; size <= 40; ++size) {
    const Bytes data = randomBytes(size, size);
    Bytes text(age::bech32Size("AGE-", size));
    age::toBech32("AGE-", data, text);
    Bytes back(size);
    CHECK((age::fromBech32("AGE-", text, back) && back == data));
  }
  size_t accepted = 0;
  for (size_t at = 0; at < kExampleRecipient.size(); ++at) {
    std::string text(kExampleRecipient);
    age::Recipient recipient{};
    for (int character = 0; character < 256; ++character) {
      text[at] = static_cast<char>(character);
      accepted += age::fromBech32("age", viewOf(text), recipient) ? 1 : 0;
    }
  }
  CHECK(accepted == kExampleRecipient.size());
}

TEST_CASE("files are read as editors and shells save them") {
  for (const std::string& form : savedFormsOf(kExampleIdentity)) {
    const age::IdentityFile file(viewOf(form));
    REQUIRE(file.identities().size() == 1);
    CHECK(std::ranges::equal(file.identities()[0], exampleIdentity()));
  }
  for (const std::string& form : savedFormsOf(kExampleRecipient))
    CHECK(age::parseRecipientsFile(viewOf(form)) == std::vector{age::recipientOf(exampleIdentity())});
}

TEST_CASE("a file may be full of identities, up to its limit") {
  std::string text;
  while (text.size() + kExampleIdentity.size() < age::kMaxIdentityFileSize)
    text.append(kExampleIdentity) += '\n';
  CHECK(age::IdentityFile(viewOf(text)).identities().size() == 873);
  CHECK(refusalOfIdentities(text.append(kExampleIdentity)).says("limit of 64 KiB"));
  CHECK(refusalOfRecipients(std::string(kMiB + 1, '\n')).says("limit of 1 MiB"));
  CHECK(refusalOfIdentities("# nothing\n").says("no identity"));
  CHECK(refusalOfRecipients("").says("no recipient"));
}

TEST_CASE("an error gives the line's number and its kind, but not its contents") {
  const std::vector<std::pair<std::string, const char*>> lines = {
      {"ssh-ed25519 GFPYYSJZ me@home", "ssh-ed25519"},
      {"ssh-rsa GFPYYSJZ", "ssh-rsa"},
      {"-----BEGIN OPENSSH PRIVATE KEY-----\nGFPYYSJZ", "SSH private key"},
      {"AGE-SECRET-KEY-PQ-1GFPYYSJZ", "post-quantum"},
      {"age1pq1GFPYYSJZ", "post-quantum"},
      {"age1tag1GFPYYSJZ", "p256tag"},
      {"AGE-PLUGIN-YUBIKEY-1GFPYYSJZ", "plugin"},
      {"age1yubikey1GFPYYSJZ", "plugin"},
      {"GFPYYSJZ", "not an age"}};
  for (const auto& [line, name] : lines) {
    for (const Refusal& refusal : {refusalOfIdentities(fmt::format("{}\r\n\r\n{}", kExampleIdentity, line)),
                                   refusalOfRecipients(fmt::format("{}\n#\n{}", kExampleRecipient, line))}) {
      INFO(refusal.message);
      CHECK(refusal.status == PXC_ERROR_WRONG_KEY);
      CHECK((refusal.says("line 3: ") && refusal.says(name) && !refusal.says("GFPY")));
    }
  }
  CHECK(refusalOfIdentities(kExampleIdentity.substr(0, 73)).says("mistyped"));
  CHECK(refusalOfIdentities(kExampleRecipient).says("is a public key"));
  CHECK(refusalOfRecipients(kExampleIdentity).says("is a secret identity"));
  CHECK(refusalOfIdentities("8f3ac1d27be6049155e2a7c90d6b3f48\n").says("pixelcrypt key file"));
  for (const std::string& form : savedFormsOf(kExampleIdentity))
    CHECK(refusalOf([&] { KeyFile::parse(viewOf(form)); }).says("is an age identity"));
}

TEST_CASE("nothing is encrypted to a recipient of low order") {
  for (const age::Recipient recipient : {age::Recipient{}, age::Recipient{1}})
    CHECK(refusalOf([&] { age::FileKey::generate().headerFor({recipient}); }).status == PXC_ERROR_WEAK_KEY);
}

TEST_CASE("an identity file under a passphrase opens, in binary and in armour however it was saved") {
  const age::FileKey key = age::FileKey::generate();
  Bytes binary;
  age::encrypt(key.headerFor(viewOf("words"), 4), key, {age::sourceOf(viewOf(kExampleIdentity))},
               appendingTo(binary));
  const Bytes armoured = inArmour(binary);
  const std::string wide = "\xff\xfe" + inUtf16(std::string(armoured.begin(), armoured.end()), true);
  const auto open = [](ByteView file, const char* passphrase) {
    return age::decryptIdentityFile(age::encryptedIdentityFile(file).value(),
                                    [&] { return Secret::copyOf(viewOf(passphrase)); });
  };
  for (const ByteView file : {ByteView(binary), ByteView(armoured), viewOf(wide)}) {
    CHECK(std::ranges::equal(open(file, "words").identities().at(0), exampleIdentity()));
    CHECK(refusalOf([&] { open(file, "other"); }).says("passphrase is wrong"));
  }
  for (size_t cut = 1; cut <= kExampleIdentity.size() + age::kChunkTagSize; ++cut)
    CHECK(refusalOf([&] { open(ByteView(binary).first(binary.size() - cut), "words"); }).says("cut off"));
  CHECK(!age::encryptedIdentityFile(viewOf(kExampleIdentity)));
}

TEST_SUITE_END();

}  // namespace pxc::test
