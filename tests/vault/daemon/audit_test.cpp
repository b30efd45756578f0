#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/vault/daemon/commands.h"
#include "tests/vault/daemon/messages.h"
#include "vault/daemon/log_writer.h"
#include "vault/protocol/protocol.h"

namespace pxc::test {
namespace {

// A named pipe whose reader reads only when it is told to.
class SlowPipe {
 public:
  SlowPipe(const Sandbox& sandbox, const std::string& name)
      : file_((sandbox.must("mkfifo " + name), File::open(sandbox.path(name), O_RDWR | O_NONBLOCK, name))) {}

  void fill() const {
    while (::write(file_.descriptor(), "\n", 1) == 1) continue;
  }

  // Returns all the text that has arrived so far.
  const std::string& read() {
    std::array<char, 4096> part{};
    for (ssize_t size = 0; (size = ::read(file_.descriptor(), part.data(), part.size())) > 0;)
      text_.append(part.data(), size);
    return text_;
  }
  bool gets(std::string_view text) {
    return eventually([&] { return read().find(text) != std::string::npos; });
  }

 private:
  File file_;
  std::string text_;
};

}  // namespace

TEST_SUITE_BEGIN("vault/daemon/audit");

TEST_CASE_FIXTURE(VaultCommands, "the audit log and the metrics count what happened") {
  const pxc_vault_key key = generate("p256", "audited");
  REQUIRE(auditEvents("generate").size() == 1);
  CHECK(auditEvents("generate")[0]["key"] == "audited");
  CHECK(MessageBatch({key, key, key + 1}, 30).sign(connect().get(), kEcdsaSha256) == PXC_ERROR_NO_SUCH_KEY);
  REQUIRE(eventually([&] { return auditEvents("use").size() == 2; }));
  const std::vector<Json> uses = auditEvents("use");
  CHECK((uses[0]["key"].is_null() && uses[0]["denied"] == 10));
  CHECK((uses[1]["key"] == "audited" && uses[1]["done"] == 20 && uses[1]["pid"] == getpid() &&
         uses[1]["uid"] == geteuid()));

  const Outcome metrics = must("pixelcrypt-vault metrics");
  CHECK(metrics.says("pixelcrypt_vault_messages_total{operation=\"sign-ecdsa\",outcome=\"done\"} 20\n"));
  CHECK(metrics.says("pixelcrypt_vault_request_seconds_bucket{operation=\"sign-ecdsa\",le=\"+Inf\"} 1\n"));
  CHECK(!metrics.says("audited"));

  must(fmt::format("mv audit.log old.log && kill -HUP {}", daemon().id()));
  REQUIRE(eventually([&] { return has("audit.log"); }));
  stopDaemon();
  CHECK((auditEvents("start", "old.log").size() == 1 && auditEvents("stop").size() == 1));
}

TEST_CASE_FIXTURE(VaultCommands, "a full pipe at standard error refuses changes, and stops nothing else") {
  generate("p256", "ec");
  const pxc_vault_key_info key = find("ec");
  stopDaemon();
  SlowPipe errors(*this, "errors");
  const auto served = start(fmt::format("exec {} 2>errors < <(echo {})", serve(), kPassphrase));
  REQUIRE(errors.gets("ready at"));
  errors.fill();

  const Bytes store = read("store");
  for (const char* change : {"generate p256 --name more", "delete --name ec", "grant --name ec --user 7"}) {
    mustFail(fmt::format("pixelcrypt-vault {}", change), 1,
             "changed nothing, because it cannot write its audit log");
    CHECK(signsCorrectly(connect(3000).get(), key));
  }
  CHECK(read("store") == store);

  CHECK(errors.gets(R"("event":"refused","change":"delete")"));
  CHECK(errors.gets(R"("key":"ec","operation":"sign-ecdsa","done":)"));
  CHECK(errors.read().find(R"("event":"delete")") == std::string::npos);
  generate("p256", "more");

  errors.fill();
  const auto asked = vault::Clock::now();
  kill(served->id(), SIGTERM);
  CHECK(served->wait().status == 0);
  CHECK(vault::Clock::now() - asked < 2 * vault::LogWriter::kTimeout);
}

TEST_CASE_FIXTURE(VaultCommands, "a pipe that is full from the start does not keep the daemon from serving") {
  stopDaemon();
  const SlowPipe errors(*this, "errors");
  errors.fill();
  // A passphrase in a regular file is warned of.
  const auto served =
      start(fmt::format("echo {} >passphrase; exec {} 2>errors <passphrase", kPassphrase, serve()));
  CHECK(eventually([&] { return run("pixelcrypt-vault list").status == 0; }));
}

TEST_CASE_FIXTURE(VaultCommands,
                  "reopening the log on a hung file system does not keep the daemon from stopping" *
                      doctest::test_suite("vault/daemon/audit:fuse")) {
  need({"bindfs"});
  stopDaemon();
  const auto mounter = start("mkdir plain fuse && exec bindfs -f plain fuse");
  if (run("for i in $(seq 50); do mountpoint -q fuse && exit; sleep 0.1; done; false").status != 0)
    skipSuite("FUSE cannot be mounted");
  const auto served = start(fmt::format("exec {} --audit-log fuse/log < <(echo {})", serve(), kPassphrase));
  CHECK(eventually([&] { return served->output().find("ready at") != std::string::npos; }));
  kill(mounter->id(), SIGSTOP);
  kill(served->id(), SIGHUP);
  kill(served->id(), SIGTERM);
  CHECK(eventually([&] { return !has("vault.sock"); }));
  CHECK(served->output().find("its file system does not answer") != std::string::npos);
  kill(mounter->id(), SIGCONT);
  CHECK(served->wait().status == 0);
  run("umount -l fuse || fusermount -uz fuse");
}

TEST_CASE_FIXTURE(Sandbox, "lines past the backlog are dropped and counted, and a new file gets the rest") {
  // SIGPIPE is ignored as in the daemon, since the first thread is still writing when the pipe closes.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  SlowPipe pipe(*this, "pipe");
  pipe.fill();
  vault::LogWriter writer(File::open(path("pipe"), O_WRONLY, "the pipe"));
  const std::string line = std::string(1023, 'x') + '\n';
  for (int i = 0; i < 3000; ++i) writer.post(line);
  const uint64_t lost = writer.lostLines();
  CHECK((lost == 3000 - 1024 || lost == 3000 - 1025));

  must("touch log");
  writer.switchTo(File::open(path("log"), O_WRONLY, "the log"));
  // One line may be stuck in the pipe's thread.
  CHECK(eventually([&] { return file_size(path("log")) / line.size() + lost >= 2999; }));
}

TEST_CASE_FIXTURE(VaultCommands,
                  "after a full disk, each record is on a line of its own, and the loss is counted") {
  const pxc_vault_key key = generate("p256", "ec");
  // The limit on a file's size stands for a full disk, so the log must be longer than the store.
  while (read("audit.log").size() < 2 * read("store").size())
    must("pixelcrypt-vault grant --name ec --user 7");
  const auto setSizeLimit = [&](rlim_t size) {
    const rlimit limit{size, RLIM_INFINITY};
    REQUIRE(prlimit(daemon().id(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  };
  const VaultHandle client = connect();
  REQUIRE(MessageBatch({key}, 1).sign(client.get(), kEcdsaSha256) == PXC_OK);
  REQUIRE(eventually([&] { return !auditEvents("use").empty(); }));
  setSizeLimit(read("audit.log").size() + 20);
  CHECK(MessageBatch({key}, 1).sign(client.get(), kEcdsaSha256) == PXC_OK);
  REQUIRE(
      eventually([&] { return daemon().output().find("cannot write the audit log") != std::string::npos; }));
  CHECK(MessageBatch({key}, 1).sign(client.get(), kEcdsaSha256) == PXC_OK);
  setSizeLimit(RLIM_INFINITY);

  must("pixelcrypt-vault delete --name ec");
  CHECK(eventually([&] {
    return must("grep -c '\"event\":\"lost\",\"lines\":[12]}' audit.log || true").output != "0\n";
  }));
  CHECK(!must("pixelcrypt-vault metrics").says("lost_audit_writes_total 0\n"));
  stopDaemon();
  must("printf '{\"time\":\"2' >>audit.log");
  startDaemon();
  stopDaemon();
  CHECK(must("grep -vc '}$' audit.log").output == "2\n");
  must("grep '}$' audit.log >whole");
  CHECK((auditEvents("delete", "whole").size() == 1 && auditEvents("start", "whole").size() == 2));
}

TEST_CASE_FIXTURE(VaultCommands, "the audit log is never a store, or one of its files") {
  must(
      "cp store served && cp store backup && ln served linked && ln -s served.lock pointer && mkfifo unread");
  const std::string logging = pipedPassphrase() + serve("served", "s") + " --audit-log ";
  for (const char* same : {"served", "./linked"}) mustFail(logging + same, 2, "also an input");
  for (const char* side : {"served.lock", "$PWD/served.half-written"})
    mustFail(logging + side, 2, "the store's own files");
  mustFail(logging + "backup", 2, "is a vault's store");
  mustFail(logging + "unread", 1, "nothing reads it");

  must(fmt::format("ln -sf store audit.log && kill -HUP {}", daemon().id()));
  CHECK(eventually([&] { return daemon().output().find("still writing to the old") != std::string::npos; }));
  stopDaemon();
  for (const char* name : {"store", "served"}) CHECK(read(name) == read("backup"));
}

TEST_SUITE_END();

}  // namespace pxc::test
