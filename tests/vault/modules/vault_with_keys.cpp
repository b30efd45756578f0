#include "tests/vault/modules/vault_with_keys.h"

namespace pxc::test {
namespace {

std::filesystem::path inBuild(const char* name) { return weakly_canonical(testsFolder() / "../.." / name); }

void findServers() {
  static const std::string kPath =
      fmt::format("{}:{}:/usr/sbin", secure_getenv("PATH"), inBuild("servers").native());
  setenv("PATH", kPath.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): there is no other thread
}

}  // namespace

std::filesystem::path providerModule() { return inBuild("lib/ossl-modules/pixelcrypt.so"); }
std::filesystem::path pkcs11Module() { return inBuild("lib/libpixelcrypt-pkcs11.so"); }

VaultWithKeys::VaultWithKeys(std::initializer_list<const char*> programs) : RunningVault(Start::Later) {
  findServers();
  need({"openssl"});
  need(programs);
  startDaemon();
  addKey("rsa", kRsa);
  addKey("ec", kEc);
  write("message", randomBytes(5000, 1));
  configureProvider(ProviderOrder::DefaultFirst);
}

void VaultWithKeys::addKey(const std::string& name, const char* kind) const {
  must(fmt::format(
      "openssl genpkey -quiet {1} -out {0}.key && openssl pkey -in {0}.key -pubout -out {0}.pub && "
      "openssl req -x509 -config /dev/null -key {0}.key -subj /CN=localhost -out {0}.crt && "
      "pixelcrypt-vault import {0}.key --name {0} && pixelcrypt-vault reference --name {0} >{0}.ref",
      name, kind));
}

void VaultWithKeys::configureProvider(ProviderOrder order, const std::string& settings) const {
  const char* usual = "default = usual";
  const char* ours = "pixelcrypt = ours";
  if (order == ProviderOrder::OursFirst) std::swap(usual, ours);
  write("provider.cnf", viewOf(fmt::format(R"(openssl_conf = start
[start]
providers = providers
[providers]
{}
{}
[usual]
activate = 1
[ours]
module = {}
activate = 1
socket = {}
{}
)",
                                           usual, ours, providerModule().native(), socket(), settings)));
}

std::string VaultWithKeys::withProvider(const std::string& command) {
  return "env PIXELCRYPT_VAULT_SOCKET=$PWD/no-socket OPENSSL_CONF=$PWD/provider.cnf " + command;
}

}  // namespace pxc::test
