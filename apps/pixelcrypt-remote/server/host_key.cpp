#include "apps/pixelcrypt-remote/server/host_key.h"

#include <openssl/pem.h>

#include "apps/common/output_file.h"
#include "apps/common/secret_input.h"
#include "apps/common/terminal.h"
#include "apps/pixelcrypt-remote/link/server_key.h"
#include "base/host_crypto.h"
#include "base/key_file/key_file.h"

namespace pxc::remote {
namespace {

using Bio = Owned<BIO, BIO_free>;

void writeHostKey(const std::string& path) {
  const HostKey key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"));
  const Bio text(allocated(BIO_new(BIO_s_secmem())));
  checkOpenSsl(
      key ? PEM_write_bio_PrivateKey(text.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) : 0,
      "make a host key");
  char* data = nullptr;
  const long size = BIO_get_mem_data(text.get(), &data);
  app::OutputFile output({.path = path, .isPrivate = true, .ifItExists = "a host key is never replaced"});
  output.write(viewOf(data, size));
  output.commit();
  app::say("made a new host key");
}

}  // namespace

HostKey openHostKey(const std::string& path) {
  std::error_code ignored;
  if (!app::isStream(path) && !std::filesystem::exists(path, ignored)) writeHostKey(path);
  const Secret contents = app::readSecretFile(path, "the host key", kMaxKeyFileSize);
  const Bio text(BIO_new_mem_buf(contents.view().data(), static_cast<int>(contents.view().size())));
  HostKey key(PEM_read_bio_PrivateKey(
      text.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr));
  if (!serverKeyOf(key.get()))
    fail(PXC_ERROR_WRONG_KEY,
         "the host key is not an unencrypted Ed25519 private key in PEM; give --host-key a new name, and the "
         "server makes one");
  return key;
}

}  // namespace pxc::remote
