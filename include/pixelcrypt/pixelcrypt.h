/* All of pixelcrypt that needs no Vulkan headers. */
#ifndef PIXELCRYPT_PIXELCRYPT_H
#define PIXELCRYPT_PIXELCRYPT_H

#include <pixelcrypt/age.h>
#include <pixelcrypt/cipher.h>
#include <pixelcrypt/desktop.h>
#include <pixelcrypt/engine.h>
#include <pixelcrypt/gl.h>
#include <pixelcrypt/receiver.h>
#include <pixelcrypt/status.h>

#endif
