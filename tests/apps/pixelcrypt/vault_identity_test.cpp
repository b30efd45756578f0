#include "tests/support/vault/running_vault.h"

namespace pxc::test {
namespace {

struct VaultWithIdentity : RunningVault {
  VaultWithIdentity() {
    need({"age", "age-keygen"});
    generate("x25519", "me");
    write("text", randomBytes(3 * kMiB + 5, 1));
    must(
        "pixelcrypt-vault public --name me >me.pub; age-keygen -o other.key; age-keygen -y other.key "
        ">other.pub");
  }
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/vault_identity");

TEST_CASE_FIXTURE(VaultWithIdentity, "decrypt opens what age encrypts to a key in the vault") {
  must(
      "age -R other.pub -R me.pub -o text.age text && pixelcrypt decrypt -i pixelcrypt:me text.age | cmp - "
      "text");
  must("age -a -R me.pub text | pixelcrypt decrypt -i other.key -i pixelcrypt:me | cmp - text");
  must("age -R other.pub text | pixelcrypt decrypt -i pixelcrypt:me -i other.key | cmp - text");
  CHECK(must("pixelcrypt-vault metrics").says("operation=\"rewrap-file-key\",outcome=\"done\"} 2"));

  // The last of more stanzas than one request holds.
  must(
      "for ((i = 0; i < 600; ++i)); do cat other.pub; done | cat - me.pub >many.pub; "
      "echo short | pixelcrypt encrypt -R many.pub | pixelcrypt decrypt -i pixelcrypt:me | grep -x short");
}

TEST_CASE_FIXTURE(VaultWithIdentity,
                  "an identity file can be imported, and age opens what is encrypted to it there") {
  must("sed 's/$/\\r/' other.key | iconv -t UTF-16 >windows.key");
  import("windows.key", "other");
  must("pixelcrypt-vault public --name other | cmp - other.pub");
  must("pixelcrypt encrypt -i pixelcrypt:other text | age -d -i other.key | cmp - text");
  for (const char* option : {"-r", "-R"})
    must(fmt::format("pixelcrypt encrypt {} pixelcrypt:other text | age -d -i other.key | cmp - text",
                     option));
  must("cat other.key other.key >two.key; sed 's/.$//' other.key >cut.key");
  mustFail("pixelcrypt-vault import two.key --name two", 1, "holds 2 identities");
  mustFail("pixelcrypt-vault import cut.key --name cut", 3, "cannot use the identity file");
}

TEST_CASE_FIXTURE(VaultWithIdentity, "each failure names its cause, and leaves no output") {
  generate("p256", "web");
  must("age -R other.pub -o other.age text; age -R me.pub -o text.age text; head -c -1 text.age >cut.age");
  Bytes forged = read("text.age");
  uint8_t& ofMac = *(std::ranges::search(forged, viewOf("\n--- ")).end() + 3);
  ofMac = ofMac == 'A' ? 'B' : 'A';
  write("forged.age", forged);
  const auto decrypting = [](const char* name, const char* file) {
    return fmt::format("pixelcrypt decrypt -i pixelcrypt:{} -o out {}", name, file);
  };
  mustFail(decrypting("me", "other.age"), 3, "not encrypted to age1");
  mustFail(decrypting("me", "cut.age"), 3, "changed or cut off");
  mustFail(decrypting("me", "forged.age"), 3, "MAC");
  mustFail(decrypting("nobody", "text.age"), 3, "no key 'nobody'");
  mustFail(decrypting("web", "text.age"), 3, "has the type p256");
  const Outcome typed = run("pixelcrypt decrypt -i pixelcrypt:$(tail -1 other.key) text.age");
  CHECK((typed.status != 0 && !typed.says("AGE-SECRET")));
  stopDaemon();
  mustFail(decrypting("me", "text.age"), 1, "pixelcrypt-vault serve");
}

TEST_CASE_FIXTURE(VaultWithIdentity, "a sealed video plays, unpacks and is shared with a key in the vault") {
  writeFootage("footage.y4m", {320, 180}, 3);
  must("pixelcrypt pack --codec jpeg footage.y4m -o sealed -R me.pub -R other.pub");
  const char* play = "pixelcrypt play --headless --allow-unprotected";
  must(
      fmt::format("{0} sealed --key pixelcrypt:me --dump mine && {0} sealed --key other.key --dump others && "
                  "diff -r mine others",
                  play));
  CHECK(list("mine").size() == 3);
  must(
      "pixelcrypt unpack sealed -o mine.avi --key pixelcrypt:me && pixelcrypt unpack sealed -o others.avi "
      "--key other.key && cmp mine.avi others.avi");
  must(fmt::format(
      "pixelcrypt share sealed -o shared --key pixelcrypt:me -R other.pub && {} shared --key other.key",
      play));
  mustFail(fmt::format("{} shared --key pixelcrypt:me", play), 3, "not encrypted to age1");
}

TEST_SUITE_END();

}  // namespace pxc::test
