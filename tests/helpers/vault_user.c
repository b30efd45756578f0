/* Uses each named key of the vault once, or with --forever until it is killed. */
#include <pixelcrypt/vault.h>
#include <stdio.h>
#include <string.h>

enum { BATCH = 64, SIZE = 512 };

static pxc_status useAes(pxc_vault* vault, pxc_vault_message* messages) {
  pxc_status status = pxc_vault_encrypt_cbc(vault, messages, BATCH);
  for (int i = 0; i < BATCH; ++i) messages[i].output_size = SIZE;
  if (status == PXC_OK) status = pxc_vault_encrypt_gcm(vault, NULL, messages, BATCH / 2);
  return status == PXC_OK ? pxc_vault_wrap(vault, PXC_VAULT_AES_KW, messages + BATCH / 2, BATCH / 2) : status;
}

/* The peer is the key's own public half, with which its SubjectPublicKeyInfo ends. */
static pxc_status derive(pxc_vault* vault, const pxc_vault_key_info* info) {
  const size_t size = info->type == PXC_VAULT_X25519 ? 32 : 1 + info->bits / 4;
  uint8_t secret[PXC_VAULT_MAX_SHARED_SECRET];
  pxc_vault_message message = {info->key, info->public_key + info->public_key_size - size, size, secret,
                               sizeof secret};
  return pxc_vault_derive(vault, &message, 1);
}

static pxc_status use(pxc_vault* vault, const char* name) {
  static uint8_t bytes[BATCH][SIZE];
  static uint8_t ivs[BATCH][16];
  pxc_vault_message messages[BATCH];
  pxc_vault_signing signing = {sizeof signing, PXC_VAULT_RSA_PKCS1, PXC_VAULT_SHA256};
  pxc_vault_key_info info = {sizeof info};
  const pxc_status found = pxc_vault_find(vault, name, &info);
  if (found != PXC_OK) return found;

  for (int i = 0; i < BATCH; ++i)
    messages[i] = (pxc_vault_message){info.key, bytes[i], 32, bytes[i], SIZE, ivs[i]};
  if (info.type == PXC_VAULT_AES) return useAes(vault, messages);
  if (info.type == PXC_VAULT_HMAC_SHA256) return pxc_vault_mac(vault, messages, BATCH);
  if (info.uses & PXC_VAULT_USE_DERIVE) {
    const pxc_status derived = derive(vault, &info);
    if (derived != PXC_OK || info.type == PXC_VAULT_X25519) return derived;
  }
  if (info.type == PXC_VAULT_P256 || info.type == PXC_VAULT_P384) signing.scheme = PXC_VAULT_ECDSA_DER;
  if (info.type == PXC_VAULT_ED25519) signing = (pxc_vault_signing){sizeof signing, PXC_VAULT_EDDSA};
  return pxc_vault_sign(vault, &signing, messages, BATCH);
}

int main(int argc, char** argv) {
  const int forever = argc > 1 && strcmp(argv[1], "--forever") == 0;
  pxc_vault* vault = NULL;
  pxc_status status = pxc_vault_create(NULL, &vault);
  for (int round = 0; status == PXC_OK && (round == 0 || forever); round = 1) {
    for (int i = 1 + forever; status == PXC_OK && i < argc; ++i) status = use(vault, argv[i]);
    if (status == PXC_OK && round == 0 && (puts("used") < 0 || fflush(stdout) != 0)) return 1;
  }
  if (status != PXC_OK) printf("status %d: %s\n", (int)status, pxc_vault_error_message());
  pxc_vault_destroy(vault);
  return status != PXC_OK;
}
