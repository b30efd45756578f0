// keygen, devices and cipher, and what every command does with its files.
#include <csignal>
#include <nlohmann/json.hpp>

#include "base/key_file/key_file.h"
#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kIv = "000102030405060708090a0b";
constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;

std::string gcm(std::string_view direction, std::string_view rest) {
  engine();
  return fmt::format("pixelcrypt cipher {} --cipher aes-128-gcm --key key --iv {} --backend {} {}", direction,
                     kIv, backendName(), rest);
}

void compareWithOpenSsl(const Sandbox& sandbox, std::string_view cipher, size_t size, bool padded) {
  const auto ivAfter = [&](const char* option) {
    return cipher.ends_with("ecb") ? "" : fmt::format("{} fffffffe0405060708090a0b0c0d0e0f", option);
  };
  const std::string options =
      fmt::format("--cipher {} --key key256 {} {} --backend {} --variant '{}'", cipher, ivAfter("--iv"),
                  padded ? "" : "--no-pad", backendName(), variantName() != nullptr ? variantName() : "");
  sandbox.write("clear", randomBytes(size, size));
  sandbox.must(fmt::format("openssl enc -{} -K $(cat key256) {} {} -in clear -out theirs", cipher,
                           ivAfter("-iv"), padded ? "" : "-nopad"));
  sandbox.must(
      fmt::format("set -o pipefail; cat theirs | pixelcrypt cipher decrypt {} - - | cmp - clear", options));
  if (canRun(cipher, Direction::Encrypt))
    sandbox.must(fmt::format("pixelcrypt cipher encrypt {} --force clear ours && cmp ours theirs", options));
}

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/command:cipher");

TEST_CASE_FIXTURE(Sandbox, "cipher gives OpenSSL's bytes, through files and pipes") {
  for (const size_t size : {size_t{0}, size_t{5}, 8 * kMiB + 7}) {
    const Bytes plaintext = randomBytes(size, size);
    write("clear", plaintext);
    Bytes expected = plaintext;
    reference::Encryptor encryptor("aes-128-gcm", hex(kKey), hex(kIv), hex("abcdef"));
    encryptor.update(expected);
    append(expected, encryptor.finish());

    must(gcm("encrypt", "--aad ABCDEF --force clear sealed"));
    CHECK(read("sealed") == expected);
    must("cat sealed | " + gcm("decrypt", "--aad abcdef - - >piped"));
    CHECK(read("piped") == plaintext);
  }
  must(gcm("decrypt", "--aad abcdef sealed opened"));
  CHECK(read("opened") == read("clear"));
  CHECK(fs::status(path("opened")).permissions() == kPrivate);

  Bytes expected = read("clear");
  reference::Encryptor("aes-128-ctr", hex(kKey), Bytes(16, 0xff)).update(expected);
  must(fmt::format("pixelcrypt cipher encrypt --cipher AES-128-CTR --key key --iv {} --backend {} clear ctr",
                   std::string(32, 'f'), backendName()));
  CHECK(read("ctr") == expected);
}

TEST_CASE_FIXTURE(Sandbox, "cipher writes nothing unless the tag is right") {
  write("clear", randomBytes(100000, 1));
  must(gcm("encrypt", "clear sealed"));
  Bytes changed = read("sealed");
  changed[99999] ^= 1;
  write("changed", changed);
  write("short", Bytes(15));
  write("out", {});
  mustFail(gcm("decrypt", "changed opened"), 3, "authentication failed");
  mustFail(gcm("decrypt", "--aad 00 sealed opened"), 3, "authentication failed");
  mustFail(gcm("decrypt", "short opened"), 3, "cut off");
  mustFail(gcm("decrypt", "changed - >out"), 3, "authentication failed");
  CHECK(read("out").empty());
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Sandbox, "cipher agrees with openssl enc in ECB, CBC and ChaCha20" *
                               doctest::test_suite("apps/pixelcrypt/command:block-modes")) {
  need({"openssl"});
  write("key256", viewOf(toHex(randomBytes(32, 1))));
  for (const char* cipher : {"aes-256-ecb", "aes-256-cbc", "chacha20"}) {
    compareWithOpenSsl(*this, cipher, isSlow() ? 1005 : 8 * kMiB + 21, true);
    if (isSlow()) continue;
    compareWithOpenSsl(*this, cipher, 0, true);
    compareWithOpenSsl(*this, cipher, 32, false);
  }
}

TEST_CASE_FIXTURE(Sandbox, "cipher does XTS by sectors, and ChaCha20-Poly1305" *
                               doctest::test_suite("apps/pixelcrypt/command:cipher")) {
  engine();
  const Bytes secret = randomBytes(32, 1);
  write("key256", viewOf(toHex(secret)));
  write("clear", randomBytes(8 * kMiB + 1000, 2));
  for (const std::string cipher : {"aes-128-xts", "chacha20-poly1305"}) {
    const bool xts = cipher.ends_with("xts");
    const Bytes iv = randomBytes(xts ? 16 : 12, 3);
    Bytes expected = read("clear");
    reference::Encryptor encryptor(cipher, secret, iv, {}, 520);
    encryptor.update(expected);
    append(expected, encryptor.finish());
    const std::string options = fmt::format("--cipher {} --key key256 --iv {} {} --backend {} --force",
                                            cipher, toHex(iv), xts ? "--sector-size 520" : "", backendName());
    must(
        fmt::format("pixelcrypt cipher encrypt {0} clear sealed && pixelcrypt cipher decrypt {0} sealed "
                    "opened && cmp clear opened",
                    options));
    CHECK(read("sealed") == expected);
  }
  write("twin.key", viewOf(std::string(64, '5')));
  mustFail(fmt::format(
               "pixelcrypt cipher encrypt --cipher aes-128-xts --key twin.key --iv {} --backend {} clear out",
               std::string(32, '0'), backendName()),
           3, "halves");
}

TEST_CASE_FIXTURE(Sandbox, "a GPU needs no cipher from the host's OpenSSL" *
                               doctest::test_suite("apps/pixelcrypt/command:no-host-cipher")) {
  write("clear", Bytes(20));
  write("openssl.cnf",
        viewOf("openssl_conf = top\n[top]\nalg_section = all\n[all]\ndefault_properties = provider=none\n"));
  must("OPENSSL_CONF=openssl.cnf " + gcm("encrypt", "clear - >sealed"));
  must(gcm("decrypt", "sealed - | cmp - clear"));
}

TEST_SUITE_BEGIN("apps/pixelcrypt/command");

TEST_CASE_FIXTURE(Sandbox, "a block cipher names what is wrong with its input, and writes nothing") {
  write("ragged", Bytes(17));
  write("blocks", Bytes(32));
  const std::string ecb = " --backend cpu --cipher aes-128-ecb --key key ";
  mustFail("pixelcrypt cipher encrypt --no-pad" + ecb + "ragged out", 1, "not whole blocks");
  mustFail("cat ragged | pixelcrypt cipher decrypt" + ecb + "- out", 1, "cut off");
  mustFail("pixelcrypt cipher decrypt" + ecb + "/dev/null out", 1, "is empty");
  mustFail("pixelcrypt cipher decrypt" + ecb + "blocks out", 3, "padding is wrong");
  mustFail("pixelcrypt cipher encrypt --iv 00" + ecb + "blocks out", 2, "takes no IV");
  mustFail("pixelcrypt cipher encrypt --cipher aes-128-cbc --key key blocks out", 2, "needs --iv");
}

TEST_CASE_FIXTURE(Sandbox, "keygen makes a private file with a fresh key, and never overwrites") {
  must("pixelcrypt keygen -o a && pixelcrypt keygen -o b --bits 256");
  const KeyFile a = KeyFile::read(path("a"));
  const KeyFile b = KeyFile::read(path("b"));
  CHECK(a.keys().at(0).secret.size() == 16);
  CHECK(b.keys().at(0).secret.size() == 32);
  CHECK(a.keys()[0].id != b.keys()[0].id);
  CHECK(toHex(a.keys()[0].secret) != toHex(b.keys()[0].secret.first(16)));
  CHECK(fs::status(path("a")).permissions() == kPrivate);

  const Bytes before = read("a");
  mustFail("pixelcrypt keygen -o a", 1, "never replaced");
  CHECK(read("a") == before);
  mustFail("pixelcrypt keygen -o c --bits 100", 2, "--bits");
  mustFail("pixelcrypt keygen -o /dev/null", 2, "only to a file");
}

TEST_CASE_FIXTURE(Sandbox, "wrong usage and wrong keys get their own status") {
  write("clear", Bytes(10));
  write("bad.key", viewOf(fmt::format("# mine\n{}x\n", kKey)));
  const std::string encrypt = "pixelcrypt cipher encrypt --backend cpu clear out ";
  for (const char* line : {"pixelcrypt", "pixelcrypt paly"})
    mustFail(line, 2, "start with a subcommand: devices, keygen, ");
  mustFail(encrypt + "--key key --cipher aes-128-gcm", 2, "'openssl rand -hex 12'");
  mustFail("pixelcrypt cipher decrypt clear out --key key --cipher aes-128-gcm", 2, "was encrypted with");
  mustFail(encrypt + "--key key --cipher aes-128-ctr --iv 0011", 2, "IV of 16 bytes");
  mustFail(encrypt + "--key key --cipher aes-128-gcm --iv xyz", 2, "hex");
  mustFail(encrypt + "--key key --cipher des --iv 00", 2, "aes-128-gcm");
  mustFail(encrypt + fmt::format("--key key --cipher aes-128-gcm --iv 00 {}", kKey), 2, "argument too many");
  mustFail(encrypt + "--key key --cipher aes-256-gcm --iv 00", 3, "--bits 256");
  mustFail(encrypt + "--key bad.key --cipher aes-128-gcm --iv 00", 3, "line 2");
  mustFail(encrypt + fmt::format("--key {} --cipher aes-128-gcm --iv 00", kKey), 3, "--key takes a file");
  mustFail(encrypt + "--key /dev/zero --cipher aes-128-gcm --iv 00", 3, "past the limit");
  must("truncate -s 65G huge");
  mustFail("pixelcrypt cipher encrypt --cipher aes-128-gcm --key key --iv 00 huge out", 1, "split the data");
}

TEST_CASE_FIXTURE(Sandbox, "an output is whole or absent, and replaces nothing unasked") {
  const std::string encrypt =
      "pixelcrypt cipher encrypt --cipher aes-128-gcm --key key --iv 00 --backend cpu ";
  write("clear", Bytes(kMiB));
  write("old", Bytes(3, 7));
  mustFail(encrypt + "clear old", 1, "--force");
  mustFail(encrypt + "clear key --force", 2, "also an input");
  mustFail(encrypt + "clear missing/out", 1, "No such file");
  mustFail(encrypt + "clear /dev/full", 1, "No space left");
  mustFail("ulimit -f 100; " + encrypt + "clear old --force", 1, "File too large");
  CHECK(read("old") == Bytes(3, 7));
  mustFail(encrypt + "$'a\\e[31m\\n' out", 1, "a\\x1b[31m\\x0a");

  for (const int signal : {SIGINT, SIGTERM}) {
    const std::vector<std::string> before = list();
    // The first chunk has been written by the time that the third has gone into the pipe.
    const auto process = start("exec " + encrypt + "<(head -c 24M /dev/zero; echo fed >&2; sleep 60) out");
    REQUIRE(eventually([&] { return process->output().find("fed") != std::string::npos; }));
    kill(-process->id(), signal);
    CHECK(process->wait().status == 128 + signal);
    CHECK(list() == before);
  }
}

TEST_SUITE_END();

}  // namespace pxc::test
