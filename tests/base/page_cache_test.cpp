// Files that hold secrets stay out of the page cache.
#include "tests/support/vault/running_vault.h"

namespace pxc::test {
namespace {

struct CachedFiles : RunningVault {
  // This is also the control: an ordinary read does cache a file.
  explicit CachedFiles(Start when = Start::Later) : RunningVault(when) {
    need({"fincore", "openssl"});
    evict("key");
    if (cachedPages("key") != 0) skipSuite("the temporary folder's file system keeps its files in memory");
    must("cat key >/dev/null");
    if (cachedPages("key") != 1) skipSuite("fincore does not see the temporary folder's cache");
  }

  int cachedPages(const std::string& name) const {
    return std::stoi(must("fincore --noheadings --output PAGES " + name).output);
  }
  void evict(const std::string& name) const {
    must(fmt::format("sync {0} && dd if={0} iflag=nocache count=0", name));
  }

  // Runs the command with the file not cached, and again with the file just saved, as an editor leaves it.
  void checkLeavesUncached(const std::string& name, const std::string& command, int status = 0) const {
    INFO(command);
    evict(name);
    CHECK(run(command).status == status);
    CHECK(cachedPages(name) == 0);
    write(name, read(name));
    REQUIRE(cachedPages(name) > 0);
    CHECK(run(command).status == status);
    CHECK(cachedPages(name) == 0);
  }
};

constexpr std::string_view kEncryptNothing =
    "pixelcrypt cipher encrypt --cipher aes-128-ecb --backend cpu /dev/null - --key ";

}  // namespace

TEST_SUITE_BEGIN("base/page_cache");

TEST_CASE_FIXTURE(CachedFiles, "keygen leaves its file on the disk, and not in the cache") {
  must("pixelcrypt keygen -o made");
  CHECK(cachedPages("made") == 0);
  must("grep -Ex '[0-9a-f]{32}:[0-9a-f]{32}' made");
  CHECK(read("made").size() == 66);
}

TEST_CASE_FIXTURE(CachedFiles, "a key file is not in the cache once it has been read") {
  const std::string encrypt = std::string(kEncryptNothing);
  checkLeavesUncached("key", encrypt + "key >/dev/null");
  checkLeavesUncached("key", encrypt + "/dev/fd/3 3<key >/dev/null");
  must("{ yes '# a comment' | head -n 2000; cat key; } >long; { cat key; echo nonsense; } >bad");
  checkLeavesUncached("long", encrypt + "long >/dev/null");
  checkLeavesUncached("bad", encrypt + "bad", 3);
  checkLeavesUncached("bad", "pixelcrypt pack none -o out --key bad", 3);
  checkLeavesUncached("bad", "pixelcrypt unpack none -o out.mkv --key bad", 3);
  checkLeavesUncached("bad", "pixelcrypt-remote view 127.0.0.1:0 --headless --key bad", 3);
}

TEST_CASE_FIXTURE(CachedFiles,
                  "a passphrase or a private key is not in the cache once the vault has read it") {
  write("phrase", viewOf(kPassphrase));
  checkLeavesUncached("phrase",
                      "pixelcrypt-vault passwd --store store --passphrase-file phrase "
                      "--new-passphrase-file /dev/null",
                      3);
  startDaemon();
  must("openssl genpkey -algorithm EC -pkeyopt group:P-256 -aes128 -pass file:phrase -out private.pem");
  const std::string importing = "pixelcrypt-vault import --name k$$ ";
  checkLeavesUncached("private.pem", importing + "private.pem --passphrase-file phrase");
  checkLeavesUncached("phrase", importing + "private.pem --passphrase-file - <phrase");
  checkLeavesUncached("key", importing + "--aes key");
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(Sandbox, "a key file is read with O_DIRECT, and so never enters the cache" *
                               doctest::test_suite("base/page_cache:direct-reads")) {
  need({"strace"});
  if (run("strace -o trace dd if=key of=copy iflag=direct bs=4096").status != 0)
    skipSuite("there is no tracing here, or no O_DIRECT in the temporary folder");
  must(fmt::format("ASAN_OPTIONS=detect_leaks=0 strace -o trace -s 0 -e trace=fcntl,read {}key >/dev/null",
                   kEncryptNothing));
  CHECK(must("grep -A 1 'F_SETFL.*O_DIRECT' trace | tr -s ' '").says(", 4096) = 66\n"));
}

TEST_CASE_FIXTURE(Sandbox, "a key may come from a pipe, a descriptor or tmpfs" *
                               doctest::test_suite("base/page_cache:key-forms")) {
  need({"openssl"});
  must(fmt::format("openssl enc -aes-128-ecb -K {} -in /dev/null -out expected", kKey));
  const std::string encrypt = std::string(kEncryptNothing);
  for (const std::string& command :
       {encrypt + "<(head -c 40 key; sleep 0.1; tail -c +41 key)", "cat key | " + encrypt + "/dev/stdin",
        encrypt + "/dev/fd/3 3<key",
        "t=$(mktemp -p /dev/shm); trap 'rm $t' EXIT; cat key >$t; " + encrypt + "$t"})
    must("set -o pipefail; " + command + " | cmp - expected");
  must("t=$(mktemp -d -p /dev/shm); trap 'rm -r $t' EXIT; pixelcrypt keygen -o $t/k && " + encrypt +
       "$t/k >out");
}

}  // namespace pxc::test
