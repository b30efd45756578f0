#pragma once

#include "core/key_agreement.h"
#include "vk/ciphers.h"

namespace pxc::vk {

std::unique_ptr<KeyAgreement> createKeyAgreement(ComputeBackend& backend, Commands& commands,
                                                 Ciphers& ciphers);

}  // namespace pxc::vk
