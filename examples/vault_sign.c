/* Signs a SHA-256 digest with an RSA, P-256 or P-384 key in the vault.
 *
 *   cc vault_sign.c $(pkg-config --cflags --libs pixelcrypt-vault) -o vault-sign
 *   openssl dgst -sha256 -binary FILE | ./vault-sign NAME >signature */
#include <pixelcrypt/vault.h>
#include <stdio.h>

static int fail(const char* reason) {
  (void)fprintf(stderr, "vault-sign: %s\n", reason);
  return 1;
}

static int signInput(pxc_vault* vault, const char* name) {
  pxc_vault_key_info key = {.struct_size = sizeof key};
  if (pxc_vault_find(vault, name, &key) != PXC_OK) return fail(pxc_vault_error_message());

  uint8_t digest[32];
  if (fread(digest, sizeof digest, 1, stdin) != 1) return fail("give the digest on standard input");

  const pxc_vault_signing how = {.struct_size = sizeof how,
                                 .scheme = key.type == PXC_VAULT_P256 || key.type == PXC_VAULT_P384
                                               ? PXC_VAULT_ECDSA_DER
                                               : PXC_VAULT_RSA_PKCS1,
                                 .hash = PXC_VAULT_SHA256};
  uint8_t signature[PXC_VAULT_MAX_SIGNATURE];
  pxc_vault_message message = {.key = key.key,
                               .input = digest,
                               .input_size = sizeof digest,
                               .output = signature,
                               .output_size = sizeof signature};
  if (pxc_vault_sign(vault, &how, &message, 1) != PXC_OK) return fail(pxc_vault_error_message());
  if (fwrite(signature, message.output_size, 1, stdout) != 1 || fflush(stdout) != 0)
    return fail("cannot write the signature");
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 2) return fail("give a key's name");
  pxc_vault* vault = NULL;
  if (pxc_vault_create(NULL, &vault) != PXC_OK) return fail(pxc_vault_error_message());
  const int status = signInput(vault, argv[1]);
  pxc_vault_destroy(vault);
  return status;
}
