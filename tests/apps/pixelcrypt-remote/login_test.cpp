// Users with age identities of their own, and a server that they know by its public key.
#include <regex>

#include "apps/pixelcrypt-remote/link/login.h"
#include "tests/apps/pixelcrypt-remote/remote.h"
#include "tests/support/vault/running_vault.h"

namespace pxc::test {
namespace {

using remote::RecordKind;

constexpr const char* kPerUser = "-R users --host-key host.pem";

struct PerUser : Shared {
  PerUser() {
    need({"age", "age-keygen", "openssl"});
    must(
        "for name in first second stranger; do age-keygen -o $name.key; age-keygen -y $name.key >$name.pub; "
        "done; cat first.pub second.pub >users");
    serve("", kPerUser);
    serverKey = printedKey();
  }

  std::string printedKey() const {
    const std::string said = remoteServer->output();
    std::smatch match;
    REQUIRE(std::regex_search(said, match, std::regex("pxchost1[a-z0-9]+")));
    return match.str();
  }

  std::string viewAs(const std::string& identity) const {
    return fmt::format("pixelcrypt-remote view {} --headless --key {} --server-key {}", address, identity,
                       serverKey);
  }
  bool lets(const std::string& identity) const { return run(viewAs(identity) + " --frames 1").status == 0; }
  age::Recipient recipient(const std::string& name) const { return age::parseRecipient(read(name + ".pub")); }
  ManualLink connect() const { return {address, remote::parseServerKey(serverKey)}; }

  std::string serverKey;
};

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt-remote/login");

TEST_CASE_FIXTURE(PerUser, "a listed user sees the desktop, and no other does") {
  must(display + "xsetroot -solid '#123456'");
  must(viewAs("second.key") + " --frames 1 --dump shown");
  CHECK(picture("shown", 1).pixels == screenshot().pixels);
  CHECK(says(*remoteServer, fmt::format("({}) is viewing", age::textOf(recipient("second")))));
  must("cat stranger.key first.key | sed 's/$/\\r/' | iconv -t UTF-16 >both.key");
  CHECK(lets("both.key"));

  mustFail(viewAs("stranger.key"), 3, "does not list " + age::textOf(recipient("stranger")));
  mustFail(fmt::format("pixelcrypt-remote view {} --headless --key key", address), 3, "takes no shared key");
  serve("--key key", kPerUser);
  CHECK(printedKey() == serverKey);
  CHECK(lets("first.key"));
  ManualViewer(address).follow(*this);
}

TEST_CASE_FIXTURE(PerUser, "removing a line locks that user out at once, and nobody else") {
  const auto first = start("exec " + viewAs("first.key"));
  const auto second = start("exec " + viewAs("second.key"));
  for (const char* name : {"first", "second"}) REQUIRE(says(*remoteServer, age::textOf(recipient(name))));
  // A typing mistake in another line must neither keep the old list nor empty the new one.
  must(
      "(echo '# Who may view'; echo age1oops; cat second.pub stranger.pub) | sed 's/$/\\r/' >new; mv new "
      "users");
  const Outcome outcome = first->wait();
  CHECK((outcome.status == 3 && outcome.says("does not list")));
  CHECK(says(*remoteServer, "passed over"));
  CHECK(!lets("first.key"));
  CHECK(lets("stranger.key"));
  CHECK(second->output().find("lost") == std::string::npos);

  must("rm users");
  CHECK(second->wait().status == 3);
  must("touch users");
  CHECK(!lets("second.key"));
  must("cp second.pub users");
  CHECK(lets("second.key"));
}

TEST_CASE_FIXTURE(PerUser, "the viewer tells no other server who it is") {
  must("openssl genpkey -algorithm ed25519 -out other.pem");
  for (const char* keys : {"-R users --host-key other.pem", "--key key"}) {
    serve("", keys);
    mustFail(viewAs("first.key"), 3, "--server-key");
    CHECK(remoteServer->output().find("age1") == std::string::npos);
  }
}

TEST_CASE_FIXTURE(PerUser, "OpenSSL and age can log in from the format's description") {
  must("openssl pkey -in host.pem -pubout -outform DER | tail -c 32 >host.raw");
  CHECK(std::ranges::equal(read("host.raw"), remote::parseServerKey(serverKey)));
  CHECK(must("stat -c %a host.pem").says("600"));

  Bytes login;
  remote::appendRecord(login, RecordKind{12}, recipient("first"));
  write("login", login);
  const auto client = start(fmt::format(
      "(cat login; until [ -f reply ]; do sleep 0.05; done; cat reply; sleep 100) | stdbuf -o0 openssl "
      "s_client -connect {} -nocommands -keymatexport EXPORTER-Channel-Binding -keymatexportlen 32",
      address));
  REQUIRE(says(*client, "age-encryption.org/v1"));
  const std::string said = client->output();
  const ByteView record = viewOf(said).subspan(said.find("age-encryption.org/v1") - remote::kRecordHeadSize);
  CHECK(record[0] == 13);
  write("challenge", record.subspan(remote::kRecordHeadSize, readBigEndian(record.subspan(1, 4))));
  must("age -d -i first.key challenge >text");
  const Bytes text = read("text");
  Bytes expected = copyOf(viewOf("pixelcrypt 1 remote login"));
  append(expected, hex(said.substr(said.find("Keying material: ") + 17, 64)));
  CHECK(Bytes(text.begin(), text.end() - 32) == expected);

  Bytes reply;
  remote::appendRecord(reply, RecordKind{14}, ByteView(text).last(32));
  append(reply, hex("080000000400070009"));
  write("part", reply);
  must("mv part reply");
  CHECK(eventually([&] { return must(display + "xdotool getmouselocation").says("x:7 y:9 "); }));
}

TEST_CASE_FIXTURE(PerUser, "whoever knows only a user's public key gets nothing, and moves nothing") {
  const remote::Record login = remote::loginRecordOf({recipient("first")});
  const remote::Record motion = remote::recordOf(remote::MotionInput{7, 9});
  const remote::Record guess{RecordKind::Response, Bytes(remote::kAnswerSize)};
  const std::vector<std::vector<remote::Record>> attempts = {
      {motion},
      {guess, motion},
      {login, motion},
      {login, login, motion},
      {login, guess, motion},
      {login, {RecordKind::Response}, motion},
      {{RecordKind::Login}, motion},
      {{RecordKind::Login, Bytes(33)}},
      {{RecordKind::Login, Bytes(remote::kMaxLoginRecord + 32)}},
      {login}};
  for (const std::vector<remote::Record>& attempt : attempts) {
    ManualLink link = connect();
    // The link pings while it waits, which must not keep it open.
    CHECK(statusOf([&] {
            for (const remote::Record& record : attempt) link.send(record);
            link.await(RecordKind::Features);
          }) == PXC_ERROR_IO);
  }
  CHECK(remoteServer->output().find("is viewing") == std::string::npos);
  CHECK(!must(display + "xdotool getmouselocation").says("x:7 y:9 "));
}

TEST_CASE_FIXTURE(PerUser, "a dishonest server can neither pass on a challenge nor have a file decrypted") {
  const Owned<EVP_PKEY, EVP_PKEY_free> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const File listener = remote::listenOn(remote::resolve("127.0.0.1:0"));
  ManualLink toHonest = connect();
  toHonest.send(remote::loginRecordOf({recipient("first")}));
  const Bytes relayed = toHonest.await(RecordKind::Challenge).value();
  must("head -c 89 /dev/urandom | age -R first.pub -o private.age");
  for (const Bytes& challenge : {relayed, read("private.age")}) {
    const auto viewer = start(fmt::format(
        "exec pixelcrypt-remote view {} --headless --key first.key --server-key {}",
        remote::addressOf(listener).name(), remote::textOfServerKey(*remote::serverKeyOf(key.get()))));
    ManualLink toVictim(listener, key.get());
    REQUIRE(toVictim.await(RecordKind::Login));
    toVictim.send({RecordKind::Challenge, challenge});
    CHECK(statusOf([&] { toVictim.await(RecordKind::Response); }) == PXC_ERROR_IO);
    const Outcome outcome = viewer->wait();
    CHECK((outcome.status == 3 && outcome.says("not made for this identity and this connection")));
  }
}

TEST_CASE_FIXTURE(PerUser, "an identity can stay in the vault") {
  RunningVault vault;
  vault.generate("x25519", "me");
  vault.must(fmt::format("pixelcrypt-vault public --name me >>'{}'", path("users").native()));
  vault.must(viewAs("pixelcrypt:me") + " --frames 1");
}

TEST_CASE_FIXTURE(PerUser, "mistakes with the keys are named") {
  const std::string serving = display + "pixelcrypt-remote serve --display $DISPLAY --listen 127.0.0.1:0 ";
  mustFail(serving, 2, "-R");
  mustFail(serving + "-R users", 2, "--host-key");
  mustFail(serving + "-R missing --host-key new.pem", 3, "No such file");
  mustFail(serving + "-R first.key --host-key host.pem", 3, "line 3: it is a secret identity");
  mustFail(serving + "-R <(cat users) --host-key host.pem", 3, "not a regular file");
  mustFail(serving + "-R users --host-key first.key", 3, "Ed25519");
  mustFail(fmt::format("pixelcrypt-remote view {} --key first.key", address), 2, "--server-key");
  mustFail(viewAs("first.key") + "q", 2, "mistyped");
  mustFail(viewAs("first.pub"), 3, "it is a public key");
}

TEST_SUITE_END();

}  // namespace pxc::test
