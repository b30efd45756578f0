#pragma once

#include "tests/support/vault/running_vault.h"

namespace pxc::test {

// Serves the keys of tests/data/stored/version-1.vault, still wrapped as they are there, but owned by this
// user.
class StoredVault : public RunningVault {
 public:
  // What its RSA key makes of kText with SHA-256 and PKCS#1 v1.5.
  static constexpr std::string_view kText = "version 1";
  static constexpr std::string_view kSignature =
      "2016e5514aa2816fa775e19ecd2bca34f203a6138a31b5cd79ca552267d728a9e555834a978d2421dcbc082b69abb325"
      "f51e3ab19e559a06f3add041cfc6bf9bf0d8612f3236e65b06dc7bb768b102cc72fc029e4adaaa1c05fcc45b85135467"
      "0325547676d14dda514af01dd5bc3dc934c6c188cb755ad01bff36817ef33275";

  StoredVault();
};

}  // namespace pxc::test
