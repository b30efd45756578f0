/* The headers compile as C99, and the shared library works by itself. */
#include <pixelcrypt/pixelcrypt.h>
#include <pixelcrypt/vulkan.h>
#include <stdio.h>
#include <string.h>

/* Test case 2 of McGrew and Viega's GCM specification. */
static const unsigned char kTag[16] = {0xab, 0x6e, 0x47, 0xd4, 0x2c, 0xec, 0x13, 0xbd,
                                       0xf5, 0x3a, 0x67, 0xb2, 0x12, 0x57, 0xbd, 0xdf};

int main(void) {
  const unsigned char zeros[16] = {0};
  unsigned char text[16] = {0};
  unsigned char tag[16] = {0};
  pxc_engine_options options = {.struct_size = sizeof options, .backend = "cpu"};
  pxc_engine* engine = NULL;
  pxc_key* key = NULL;

  pxc_status status = pxc_engine_create(&options, &engine);
  if (status == PXC_OK) status = pxc_key_import(engine, "aes-128-gcm", zeros, sizeof zeros, &key);
  if (status == PXC_OK) {
    pxc_message message = {.struct_size = sizeof message,
                           .key = key,
                           .iv = zeros,
                           .iv_size = 12,
                           .tag = tag,
                           .tag_size = sizeof tag};
    message.input = message.output = pxc_host_memory(text, sizeof text);
    status = pxc_encrypt(engine, &message, 1, NULL);
  }
  if (status != PXC_OK) puts(pxc_error_message());
  pxc_key_destroy(key);
  pxc_engine_destroy(engine);
  return status == PXC_OK && memcmp(tag, kTag, sizeof tag) == 0 ? 0 : 1;
}
