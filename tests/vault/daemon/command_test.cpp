#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <future>

#include "tests/vault/daemon/commands.h"
#include "tests/vault/daemon/gated_engine.h"
#include "tests/vault/daemon/messages.h"
#include "vault/client/batch.h"
#include "vault/client/control.h"

namespace pxc::test {
namespace {

// The programs are copied, as the build may lie where other users cannot go.
struct SharedVault : VaultCommands {
  SharedVault() {
    if (geteuid() != 0) skipSuite("only root can act as other users");
    need({"setpriv"});
    must("cp $(command -v pixelcrypt-vault vault-user) . && chmod 755 pixelcrypt-vault vault-user");
  }
  static std::string as(int user, std::string_view command, int group = 4999) {
    return fmt::format("setpriv --reuid={0} --regid={0} --groups={1} ./{2}", user, group, command);
  }
};

}  // namespace

TEST_SUITE_BEGIN("vault/daemon/command");

TEST_CASE_FIXTURE(VaultCommands,
                  "init and passwd take passphrases as people give them, and overwrite nothing") {
  must("printf 'first\\r\\n' | pixelcrypt-vault init --store new --passphrase-file -");
  CHECK(must("stat -c %a new").output == "600\n");
  const Bytes made = read("new");
  mustFail("echo other | pixelcrypt-vault init --store new --passphrase-file -", 1, "exists");
  const std::string passwd = "pixelcrypt-vault passwd --store new --passphrase-file ";
  mustFail(passwd + "<(echo wrong) --new-passphrase-file <(echo x)", 3, "passphrase is wrong");
  mustFail(passwd + "<(printf first) --new-passphrase-file <(echo)", 3, "passphrase is empty");
  mustFail(passwd + "/dev/zero", 3, "too long");
  mustFail(passwd + "- --new-passphrase-file -", 2, "only one passphrase");
  mustFail("setsid -w pixelcrypt-vault passwd --store new", 3, "no terminal");
  CHECK(read("new") == made);
  write("phrase", viewOf("second\n"));
  CHECK(must(passwd + "<(echo first) --new-passphrase-file phrase").says("regular file"));
  mustFail("echo first | " + serve("new", "new.sock"), 3, "passphrase is wrong");
  CHECK(startUntilReady("exec " + serve("new", "new.sock") + " < <(printf second)")
            ->output()
            .find("host memory") != std::string::npos);
}

TEST_CASE_FIXTURE(VaultCommands, "passwd rewraps on the host only if that is asked for") {
  generate("p256", "ec");
  const pxc_vault_key_info key = find("ec");
  stopDaemon();
  const Bytes before = read("store");
  const std::string passwd = fmt::format(
      "CUDA_VISIBLE_DEVICES= pixelcrypt-vault passwd --store store --passphrase-file "
      "<(echo {0}) --new-passphrase-file <(echo {0})",
      kPassphrase);
  mustFail(passwd, 1, "'--engine software'");
  CHECK(read("store") == before);
  CHECK(must(passwd + " --engine software").says("changed the passphrase and the master key"));
  startDaemon();
  CHECK(signsCorrectly(connect().get(), key));
}

TEST_CASE_FIXTURE(VaultCommands, "a terminal asks twice for a new passphrase, and does not show it") {
  need({"script"});
  const auto typing = [&](std::string_view second) {
    return run(fmt::format(
        "rm -f screen; after() {{ until grep -qs \"$1\" screen; do sleep 0.02; done; echo $2; }}; "
        "(after 'new store' typed-words; after again {}; after pixelcrypt-vault: '') | "
        "script -qef -c 'pixelcrypt-vault init --store typed' screen",
        second));
  };
  CHECK(typing("other-words").says("differ"));
  const Outcome made = typing("typed-words");
  CHECK((made.status == 0 && !made.says("typed-words")));
  startUntilReady("exec " + serve("typed", "typed.sock") + " < <(echo typed-words)");
}

TEST_CASE_FIXTURE(VaultCommands, "serve names what stops it") {
  const std::string piped = pipedPassphrase();
  mustFail(piped + serve("store", "other.sock"), 1, "in use");
  must("cp store copy; cp store damaged; truncate -s -1 damaged");
  mustFail(piped + serve("copy"), 1,
           "another program listens at vault.sock; stop it, or choose another --socket");
  mustFail(piped + serve("copy", "key"), 1, "not a socket; move it, or choose another --socket");
  mustFail(piped + serve("copy", "nowhere/s"), 1, "does not exist; make it, or choose another --socket");
  mustFail(piped + serve("copy", "key/s"), 1, "cannot make a socket in key");
  mustFail(piped + serve("copy", std::string(120, 's')), 2, "107 bytes");
  mustFail(piped + serve("copy", "s") + " --audit-log nowhere/log", 1, "cannot open the audit log");
  mustFail(piped + serve("damaged", "s"), 1, "damaged");
  mustFail(piped + "CUDA_VISIBLE_DEVICES= pixelcrypt-vault serve --store copy --socket s --passphrase-file -",
           1, "'--engine software'");
  for (const char* setting : {"CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "CUDA_ENABLE_USER_TRIGGERED_COREDUMP",
                              "CUDA_COREDUMP_PIPE", "CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}) {
    mustFail(fmt::format("{}{}=1 {}", piped, setting, serve("copy", "s")), 1,
             fmt::format("{} is set", setting));
  }
  mustFail(piped + serve("copy", "s") + " --audit-log copy", 2, "also an input");
  must("pixelcrypt-vault status");
  stopDaemon();
  CHECK(!has("vault.sock"));
  mustFail("pixelcrypt-vault list", 1, "no vault is listening");
  mustFail("pixelcrypt-vault import absent.pem --name web", 1, "no vault is listening");
  mustFail("pixelcrypt-vault stop", 1, "none was stopped");
}

TEST_CASE_FIXTURE(VaultCommands, "a first user's mistakes are named, with the fix") {
  mustFail("pixelcrypt-vault init --store nowhere/new", 1,
           "nowhere does not exist; make it, or choose another --store");
  mustFail("pixelcrypt-vault import key --name web", 1, "makes; import it with --aes");
  mustFail("pixelcrypt-vault init --store new --passphrase-file sesame", 1,
           ": the passphrase file does not exist; give a file's path");
  for (const char* store :
       {"generate p256 --name web --store store", "list --store=store", "--store store serve"})
    mustFail(fmt::format("pixelcrypt-vault {}", store), 2, "only init, passwd and serve take --store");
  write("key.pem", viewOf("-----BEGIN PRIVATE KEY-----\n"));
  mustFail("pixelcrypt-vault import --aes key.pem --name web", 2, "without --aes");
  must("cp store later && printf '\\3' | dd of=later bs=1 seek=9 conv=notrunc");
  mustFail(serve("later", "s"), 1, "version 3, and this release reads up to 2; upgrade");
}

TEST_CASE_FIXTURE(VaultCommands, "odd names and paths stay text, on the terminal and in the audit log") {
  generate("p256", "ec");
  for (const char* command :
       {"init --passphrase-file <(echo x) --store", "passwd --store", "list --socket",
        "grant --name ec --user", "grant --name ec --group", "serve --store store --engine"}) {
    const Outcome outcome =
        run(fmt::format("pixelcrypt-vault {} '{}{}'", command, kOddText, std::strlen(command)));
    CHECK_MESSAGE((outcome.says(R"(odd\x1b)") && isPlainText(outcome.output)), outcome.output);
  }

  const std::string address = socket();
  vault::Client client({sizeof(pxc_vault_options), address.c_str()});
  vault::Control control(client);
  const std::string name = std::string(kOddText) + "\"}\n{";
  CHECK(statusOf([&] { control.find(name); }) == PXC_ERROR_ARGUMENT);
  CHECK(statusOf([&] { control.generate(name, PXC_VAULT_AES, 128); }) == PXC_ERROR_ARGUMENT);
  CHECK(statusOf([&] { control.revoke(name, vault::Grantee::User, 7); }) == PXC_ERROR_ARGUMENT);
  stopDaemon();
  const std::vector<Json> uses = auditEvents("use");
  CHECK(uses.size() == 3);
  for (const Json& use : uses) CHECK(use["key"].is_null());

  must(fmt::format("ln -s /dev/full 'log{}'", kOddText));
  const auto full = startUntilReady(
      fmt::format("exec {} --audit-log 'log{}' < <(echo {})", serve(), kOddText, kPassphrase));
  CHECK(eventually([&] { return full->output().find("may be lost") != std::string::npos; }));
  CHECK_MESSAGE(isPlainText(full->output()), full->output());
}

TEST_CASE("a lost GPU fails the client that waits, and the daemon exits with 1") {
  const RunningVault sandbox(RunningVault::Start::Later);
  const auto daemon = sandbox.start(fmt::format(
      "exec fragile-vault serve --store store --socket vault.sock --passphrase-file - < <(echo {})",
      RunningVault::kPassphrase));
  REQUIRE(eventually([&] { return daemon->output().find("ready at") != std::string::npos; }));
  MessageBatch batch({sandbox.generate("p256", "ec")}, 1);
  CHECK(batch.sign(sandbox.connect().get(), kEcdsaSha256) == PXC_ERROR_DEVICE);
  REQUIRE(eventually([&] { return daemon->output().find("stopped serving") != std::string::npos; }));
  const Outcome outcome = daemon->wait();
  CHECK_MESSAGE((outcome.status == 1 && outcome.says("fell off the bus. The store is intact")),
                outcome.output);
  CHECK(!sandbox.has("vault.sock"));
}

TEST_CASE_FIXTURE(VaultCommands, "keys are made, shown and deleted, and never overwritten") {
  need({"openssl"});
  must(
      "openssl genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -aes128 -pass pass:sesame -out ec.pem");
  mustFail("echo wrong | pixelcrypt-vault import ec.pem --name web --passphrase-file -", 3, "passphrase");
  must("echo sesame | pixelcrypt-vault import ec.pem --name web --passphrase-file -");
  const std::string publicKey = must("openssl pkey -in ec.pem -passin pass:sesame -pubout").output;
  mustFail("pixelcrypt-vault generate p256 --name web", 1, "already");
  mustFail("pixelcrypt-vault import --aes key --name web", 1, "already");
  CHECK(must("pixelcrypt-vault public --name web").output == publicKey);
  const std::string hash =
      must("pixelcrypt-vault public --name web | openssl pkey -pubin -outform der | sha256sum | tr a-f A-F")
          .output;
  const Outcome reference =
      must("pixelcrypt-vault reference --name web | tee reference | openssl asn1parse; cat reference");
  CHECK((reference.says(":pixelcrypt:web") && reference.says(hash.substr(0, 64)) &&
         reference.says("BEGIN PIXELCRYPT VAULT KEY")));

  must("openssl genrsa 2048 | pixelcrypt-vault import - --name piped");
  generate("AES-192", "aes");
  generate("ecdsa-p256", "Ec");
  mustFail("pixelcrypt-vault public --name aes", 1, "no public half");
  mustFail("pixelcrypt-vault generate rsa-1024 --name weak", 2, "too weak");
  mustFail("pixelcrypt-vault generate des --name odd", 2, "the type must be");
  mustFail("pixelcrypt-vault generate p256 --name ../up", 2, "name");
  mustFail("pixelcrypt-vault import --name none", 2, "PEMFILE");
  mustFail("openssl genpkey -algorithm ed448 | pixelcrypt-vault import - --name ed", 1, "Ed448");
  mustFail("pixelcrypt-vault grant --name web", 2, "--user or --group");
  mustFail("pixelcrypt-vault grant --name web --user no-such-user", 2, "no user");
  mustFail("pixelcrypt-vault revoke --name web --group 7", 1, "no grant");
  must("pixelcrypt-vault delete --name piped && pixelcrypt-vault grant --name web --group 7");
  mustFail("pixelcrypt-vault delete --name piped", 3, "no key 'piped'");

  const Json list = Json::parse(must("pixelcrypt-vault list --json").output);
  REQUIRE(list.size() == 3);
  CHECK((list[0]["name"] == "Ec" && list[1]["type"] == "aes-192" && list[2]["groups"] == Json{7}));
  CHECK(must("pixelcrypt-vault list").says("aes   aes-192  encrypt,decrypt"));
  const Json status = Json::parse(must("pixelcrypt-vault status --json").output);
  CHECK((status["engine"] == "software" && status["keys"] == 3));
}

TEST_CASE_FIXTURE(VaultCommands,
                  "a copy of a store opens elsewhere, and the daemon tells its service manager") {
  generate("p256", "ec");
  const pxc_vault_key_info key = find("ec");
  RunningVault elsewhere(Start::Later);
  elsewhere.write("store", read("store"));
  const File manager(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "a socket");
  const sockaddr_un address = vault::socketAddress(path("notify"));
  REQUIRE(bind(manager.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  const auto process = elsewhere.start(
      fmt::format("NOTIFY_SOCKET='{}' exec {} < <(echo {})", path("notify").native(), serve(), kPassphrase));
  std::string state(7, ' ');
  CHECK(eventually([&] { return recv(manager.descriptor(), state.data(), state.size(), MSG_DONTWAIT) > 0; }));
  CHECK(state == "READY=1");
  CHECK(signsCorrectly(elsewhere.connect().get(), key));
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("vault/daemon/command:access");

TEST_CASE_FIXTURE(SharedVault, "a key is its creator's, who alone may grant its use") {
  must(as(4001, "pixelcrypt-vault generate p256 --name theirs"));
  const Json list = Json::parse(must(as(4001, "pixelcrypt-vault list --json")).output);
  const pxc_vault_key id = std::stoull(list.at(0).at("id").get<std::string>(), nullptr, 16);
  CHECK(MessageBatch({id}, 1).sign(connect().get(), kEcdsaSha256) == PXC_ERROR_NO_SUCH_KEY);
  CHECK(!must("pixelcrypt-vault list").says("theirs"));
  mustFail("pixelcrypt-vault grant --name theirs --user 0", 3, "no key 'theirs'");
  mustFail(as(4002, "pixelcrypt-vault delete --name theirs"), 3, "no key 'theirs'");
  mustFail(as(4002, "vault-user theirs"), 1, "status 80");

  must(as(4001, "pixelcrypt-vault grant --name theirs --user 4002"));
  must(as(4001, "pixelcrypt-vault grant --name theirs --group 4100"));
  restartDaemon();
  must(as(4002, "vault-user 4001/theirs"));
  must(as(4003, "vault-user 4001/theirs", 4100));
  must(as(4100, "vault-user 4001/theirs"));
  mustFail(as(4003, "vault-user 4001/theirs"), 1, "status 80");
  mustFail(as(4002, "pixelcrypt-vault delete --name 4001/theirs"), 1, "only its owner");
  mustFail(as(4002, "pixelcrypt-vault grant --name 4001/theirs --user 4003"), 1, "only its owner");
  CHECK(!must(as(4002, "pixelcrypt-vault list")).says("4100"));

  const auto connected = start("exec " + as(4002, "vault-user --forever 4001/theirs"));
  REQUIRE(eventually([&] { return !connected->output().empty(); }));
  must(as(4001, "pixelcrypt-vault revoke --name theirs --user 4002"));
  CHECK(connected->wait().says("used\nstatus 80"));
  must("chmod 700 .");
  mustFail("setpriv --reuid=4001 --clear-groups /proc/self/fd/3 theirs 3<vault-user", 1, "may not reach");
}

TEST_CASE_FIXTURE(SharedVault, "a key that is granted to a user unasked is not taken for that user's own" *
                                   doctest::test_suite("vault/daemon/command:ssh-owner")) {
  need({"ssh-keygen"});
  must(as(4001, "pixelcrypt-vault generate p256 --name laptop"));
  must(as(4001, "pixelcrypt-vault grant --name laptop --user 0"));
  must("pixelcrypt-vault generate p256 --name own");
  for (const std::string command : {"public", "reference", "delete", "revoke --user 0"})
    mustFail("pixelcrypt-vault " + command + " --name laptop", 3,
             "not to you or root; if that is the key you mean, name it 4001/laptop");
  mustFail("vault-user laptop", 1, "status 80");
  mustFail("vault-user 4002/laptop", 1, "belongs to user 4001, not to user 4002");
  mustFail("vault-user no-such-user/laptop", 1, "there is no user");
  mustFail("pixelcrypt-vault generate p256 --name 4001/more", 2, "without an owner");
  must("vault-user 4001/laptop own root/own");
  CHECK(must("pixelcrypt-vault list").says("\n4001/laptop "));
  must("pixelcrypt-vault grant --name own --user 4002 && " + as(4002, "vault-user own"));
  const std::string listing =
      fmt::format("ssh-keygen -D '{}'", (testsFolder() / "../../lib/libpixelcrypt-pkcs11.so").native());
  const Outcome listed = must(listing);
  CHECK((listed.says(" own") && !listed.says(" laptop")));
  CHECK(must("PIXELCRYPT_VAULT_KEY_OWNER=4001 " + listing).says(" laptop"));

  must("pixelcrypt-vault revoke --name 4001/laptop --user 0");
  CHECK(!must("pixelcrypt-vault list").says("laptop"));
  must("pixelcrypt-vault delete --name 4001/laptop && pixelcrypt-vault generate p256 --name laptop");
}

TEST_CASE_FIXTURE(SharedVault,
                  "a client trusts only the daemon that it should, which its own user cannot debug") {
  must("mkdir -m 777 theirs && install -o 4001 store theirs/store");
  const auto other = startUntilReady(
      fmt::format("exec {} < <(echo {})", as(4001, serve("theirs/store", "theirs/s")), kPassphrase));
  const std::string status = "pixelcrypt-vault status --socket theirs/s";
  mustFail(status, 1, "user 4001, who is not trusted");
  must(as(4001, status));
  must("PIXELCRYPT_VAULT_USER=4001 " + status);
  mustFail("PIXELCRYPT_VAULT_USER=4001 pixelcrypt-vault status", 1, "user 0, who is not trusted");
  must("chown 4001 theirs");
  mustFail(status, 1, "not trusted");
  must("chmod 755 theirs && " + status);
  mustFail(fmt::format("LC_ALL=C setpriv --reuid=4001 --regid=4001 --clear-groups cat /proc/{}/environ",
                       other->id()),
           1, "Permission denied");
}

TEST_CASE_FIXTURE(SharedVault, "a user who may not use a store or a socket's folder is told so at once") {
  must(
      "install -d -o 4001 theirs && install -m 600 store theirs/roots && install -o 4001 store theirs/store");
  mustFail(as(4001, serve("store", "theirs/s")), 1, "run this as the store's owner");
  mustFail(as(4001, "pixelcrypt-vault init --store new"), 1, "may not write in the store's folder");
  mustFail(as(4001, serve("theirs/roots", "theirs/s")), 1, "may not read the store");
  mustFail(as(4001, serve("theirs/store", "s")), 1, "cannot make a socket in .");
}

TEST_CASE_FIXTURE(SharedVault, "one user can fill neither the store nor the audit log") {
  const std::string address = socket();
  vault::Client client({sizeof(pxc_vault_options), address.c_str()});
  vault::Control control(client);
  REQUIRE(seteuid(4001) == 0);
  const pxc_status connected = statusOf([&] { control.status(); });
  REQUIRE((seteuid(0) == 0 && connected == PXC_OK));

  MessageBatch batch;
  const auto addKey = [&] {
    batch.add(control.generate(std::to_string(batch.size()), PXC_VAULT_AES, 128).id, Bytes(16));
  };
  while (batch.size() < 1000) addKey();
  CHECK(statusOf(addKey) == PXC_ERROR_LIMIT);
  generate("aes-128", "another-users");

  vault::runBatch(client, {vault::Operation::EncryptCbc}, {batch.data(), batch.size()});
  stopDaemon();
  const std::vector<Json> uses = auditEvents("use");
  size_t done = 0;
  for (const Json& use : uses) done += use["done"].get<size_t>();
  CHECK((uses.size() <= 130 && done == batch.size()));
}

TEST_SUITE_END();

TEST_CASE("a daemon whose GPU has given up exits, and says why" *
          doctest::test_suite("vault/daemon/command:watchdog")) {
  RunningVault watched(RunningVault::Start::Later);
  watched.startDaemon("--watchdog 1");
  MessageBatch batch({watched.generate("p256", "ec")}, 1);
  const VaultHandle client = watched.connect(60'000);
  REQUIRE(signsCorrectly(client.get(), watched.find("ec")));
  watched.must(fmt::format("kill -STOP {} && sleep 2", watched.daemon().id()));
  auto waiting = std::async(std::launch::async, [&] { return batch.sign(client.get(), kEcdsaSha256); });
  watched.must(fmt::format("sleep 1 && kill -CONT {}", watched.daemon().id()));
  CHECK(waiting.get() == PXC_ERROR_DEVICE);
  REQUIRE(eventually([&] { return !watched.has("vault.sock"); }));
  const Outcome outcome = watched.daemon().wait();
  CHECK_MESSAGE((outcome.status == 1 && outcome.says("stopped serving")), outcome.output);
}

TEST_CASE_FIXTURE(VaultCommands, "a C program builds against the installed client, both ways" *
                                     doctest::test_suite("vault/daemon/command:install")) {
  need({"cc", "cmake", "nm", "pkg-config"});
  generate("p256", "ec");
  must(fmt::format("cmake --install '{}' --prefix prefix", (testsFolder() / "../..").native()));
  write("user.c", read(absolute(testFile("helpers/vault_user.c"))));
  const std::string found =
      "export PKG_CONFIG_PATH=$(dirname $(find $PWD/prefix -name pixelcrypt-vault.pc)); ";
  must(found +
       "cc -std=c99 user.c $(pkg-config --cflags --libs pixelcrypt-vault) -o user && "
       "LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./user ec");
  CHECK(must(found + "nm -D --defined-only $PKG_CONFIG_PATH/../libpixelcrypt-vault.so | sed '/ pxc_vault_/d'")
            .output.empty());
  CHECK(!must(found + "ldd $PKG_CONFIG_PATH/../libpixelcrypt-vault.so").says("libcrypto"));
  write("CMakeLists.txt",
        viewOf("cmake_minimum_required(VERSION 3.21)\nproject(user C)\nfind_package(pixelcrypt REQUIRED)\n"
               "add_executable(user user.c)\ntarget_link_libraries(user pixelcrypt::vault)\n"));
  must("cmake -G Ninja -B built -DCMAKE_PREFIX_PATH=$PWD/prefix && cmake --build built && built/user ec");
  must("grep -F \"$PWD/prefix/bin/pixelcrypt-vault\" prefix/lib/systemd/system/pixelcrypt-vault.service");
}

}  // namespace pxc::test
