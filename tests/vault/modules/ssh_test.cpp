#include "tests/vault/modules/tls_client.h"
#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {

// This user runs sshd and logs in if the tests run as root, since root's sshd would need a user and a folder
// that only its package makes. Unlike nobody, it does not look locked to sshd. It has no shell, so the
// session is SFTP.
constexpr const char* kLoginUser = "daemon";

struct VaultForSsh : VaultWithKeys {
  VaultForSsh() : VaultWithKeys({"ssh", "ssh-keygen", "sshd", "setpriv", "p11-kit", "pkcs11-tool"}) {}

  void startServer() {
    const uint16_t port = freePort();
    must("mkdir server && cp $(command -v sshd) server && ssh-keygen -q -t ed25519 -N '' -f server/host-key");
    must(fmt::format("echo [127.0.0.1]:{} $(cat server/host-key.pub) >known-hosts", port));
    write("server/config", viewOf(fmt::format(R"(ListenAddress 127.0.0.1:{0}
HostKey {1}/host-key
AuthorizedKeysFile {1}/authorized
PidFile none
StrictModes no
AuthenticationMethods publickey
Subsystem sftp internal-sftp
)",
                                              port, path("server").native())));
    // Since OpenSSH 9.8, sshd starts other programs, which are beside it if they were unpacked.
    must(R"(for part in Session Auth; do
    program=$(command -v sshd-${part,}) || continue
    cp "$program" server && echo "Sshd${part}Path $PWD/server/sshd-${part,}" >>server/config || exit
  done)");
    std::string asUser;
    if (runsAsRoot()) {
      must(fmt::format("chown -R {} server", kLoginUser));
      asUser = fmt::format("setpriv --reuid {} --regid nogroup --clear-groups", kLoginUser);
    }
    server = start(fmt::format("exec {} $PWD/server/sshd -D -e -f $PWD/server/config", asUser));
    REQUIRE_MESSAGE(awaitListener(port), server->output());

    arguments = fmt::format(
        " -F none -I {} -o BatchMode=yes -o IdentityAgent=none -o IdentityFile=none -o "
        "UserKnownHostsFile=known-hosts "
        "-p {} -l {} -s 127.0.0.1 sftp",
        module, port, runsAsRoot() ? kLoginUser : "$(id -nu)");
  }

  const std::string module = fmt::format("'{}'", pkcs11Module().native());
  std::unique_ptr<Process> server;
  std::string arguments;  // with which ssh logs in to it
};

TEST_SUITE_BEGIN("vault/modules/ssh");

TEST_CASE_FIXTURE(
    VaultForSsh,
    "ssh logs in only with an authorized key of the vault, and carries the token to another host") {
  const Outcome listed = must("ssh-keygen -D " + module);
  for (const char* name : {"rsa", "ec"}) {
    must(fmt::format("ssh-keygen -i -m PKCS8 -f {0}.pub >{0}.ssh", name));
    CHECK(listed.says(must(fmt::format("printf '%s {0}' \"$(cat {0}.ssh)\"", name)).output));
  }

  startServer();
  for (const char* name : {"rsa", "ec"}) {
    must(fmt::format("install -m 644 {}.ssh server/authorized", name));
    const Outcome outcome = run("ssh" + arguments);
    CHECK_MESSAGE(outcome.status == 0, outcome.output, server->output());
    const std::string fingerprint = must(fmt::format("ssh-keygen -l -f {}.ssh | cut -d' ' -f2", name)).output;
    CHECK_MESSAGE(server->output().find(fingerprint.substr(0, fingerprint.size() - 1)) != std::string::npos,
                  server->output());
  }
  const auto onlyWith = [&](const char* name) {
    return fmt::format("ssh -i {}.ssh -o IdentitiesOnly=yes", name) + arguments;
  };
  must(onlyWith("ec"));
  mustFail(onlyWith("rsa"), 255, "Permission denied (publickey)");

  // The forwarded socket stands for a second host, which has neither the module nor the daemon's socket.
  const auto tokens = start(fmt::format(
      "exec p11-kit server --foreground --name $PWD/token.sock --provider {} pkcs11:token=pixelcrypt",
      module));
  REQUIRE_MESSAGE(eventually([&] { return has("token.sock"); }), tokens->output());
  const auto tunnel = start("exec ssh -N -R $PWD/server/far.sock:$PWD/token.sock" +
                            arguments.substr(0, arguments.find("-s ")) + "127.0.0.1");
  REQUIRE_MESSAGE(eventually([&] { return has("server/far.sock"); }), tunnel->output(), server->output());
  must(
      "export PIXELCRYPT_VAULT_SOCKET=$PWD/no-socket P11_KIT_SERVER_ADDRESS=unix:path=$PWD/server/far.sock; "
      "tool=\"pkcs11-tool --module $(pkg-config --variable=p11_module_path p11-kit-1)/p11-kit-client.so\"; "
      "$tool --sign --mechanism SHA256-RSA-PKCS -i message -o signature "
      "--id $($tool --list-objects | grep -A1 -m1 'label: *rsa$' | awk '/ID:/ { print $2 }')");
  must("openssl dgst -sha256 -verify rsa.pub -signature signature message");

  must("install -m 644 server/host-key.pub server/authorized");
  mustFail("ssh" + arguments, 255, "Permission denied (publickey)");
}

TEST_SUITE_END();

TEST_CASE_FIXTURE(VaultForSsh,
                  "ssh logs in with Ed25519 and P-384, generated or imported from OpenSSH's own file" *
                      doctest::test_suite("vault/modules/ssh:ed25519")) {
  const std::string recent =
      fmt::format("PATH='{}':$PATH; ", (testsFolder() / "../../servers/openssh/bin").native());
  if (run(recent + R"(ssh -V 2>&1 | grep -E '^OpenSSH_(10\.[1-9]|1[1-9])')").status != 0)
    skipSuite("ssh takes Ed25519 keys from a token only since OpenSSH 10.1");
  must("ssh-keygen -q -t ed25519 -N '' -C old -f id && pixelcrypt-vault import id --name old && rm id");
  generate("ed25519", "new");
  generate("p384", "wide");
  // Neither of these is a key for ssh.
  generate("x25519", "identity");
  generate("aes-256", "secret");
  must(recent + "ssh-keygen -D " + module + " >listed 2>errors && grep -Fxf id.pub listed");
  startServer();
  for (const char* name : {"old", "new", "wide"}) {
    must(fmt::format("grep ' {}$' listed >chosen.pub && install -m 644 chosen.pub server/authorized", name));
    must(recent + "ssh -i chosen.pub -o IdentitiesOnly=yes" + arguments);
  }
  CHECK_MESSAGE(server->output().find("ssh2: ED25519 SHA256:") != std::string::npos, server->output());
  mustFail(recent + "ssh -i id.pub -o IdentitiesOnly=yes" + arguments, 255, "Permission denied (publickey)");
}

}  // namespace pxc::test
