// A running vault, with the files that a server's administrator has beside it.
#pragma once

#include <unistd.h>

#include "tests/support/vault/running_vault.h"

namespace pxc::test {

inline bool runsAsRoot() { return geteuid() == 0; }

std::filesystem::path providerModule();
std::filesystem::path pkcs11Module();

enum class ProviderOrder { DefaultFirst, OursFirst };

class VaultWithKeys : public RunningVault {
 public:
  // Arguments of `openssl genpkey`.
  static constexpr const char* kRsa = "-algorithm RSA -pkeyopt rsa_keygen_bits:2048";
  static constexpr const char* kEc = "-algorithm EC -pkeyopt ec_paramgen_curve:P-256";
  static constexpr const char* kP384 = "-algorithm EC -pkeyopt ec_paramgen_curve:P-384";
  static constexpr const char* kEd25519 = "-algorithm ED25519";
  static constexpr const char* kRsaPss =
      "-algorithm RSA-PSS -pkeyopt rsa_keygen_bits:2048 -pkeyopt rsa_pss_keygen_md:sha384 "
      "-pkeyopt rsa_pss_keygen_mgf1_md:sha384 -pkeyopt rsa_pss_keygen_saltlen:48";

  // It has the keys "rsa" and "ec", and the file "message". The servers that scripts/test unpacks are on the
  // PATH.
  // Skips the suite, before there is a daemon to leave behind, if one of the programs is missing.
  explicit VaultWithKeys(std::initializer_list<const char*> programs = {});

  // Imports a new key. OpenSSL alone writes NAME.key, NAME.pub and NAME.crt, for localhost; the vault
  // NAME.ref.
  void addKey(const std::string& name, const char* kind) const;
  // Writes "provider.cnf". The settings go in the provider's section, where they override those before them.
  void configureProvider(ProviderOrder order, const std::string& settings = "") const;
  // The command, in which OpenSSL has that configuration and nothing else that leads to the vault.
  static std::string withProvider(const std::string& command);
  // Runs `openssl` in that way, and requires success.
  Outcome openssl(const std::string& arguments) const { return must(withProvider("openssl " + arguments)); }
};

}  // namespace pxc::test
