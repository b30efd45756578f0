#pragma once

#include "engine/key_agreement.h"
#include "vk/cipher/ciphers.h"

namespace pxc::vk {

std::unique_ptr<KeyAgreement> createKeyAgreement(ComputeBackend& backend, Commands& commands,
                                                 Ciphers& ciphers);

}  // namespace pxc::vk
