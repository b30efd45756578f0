// Key agreement for the cpu backend. The arithmetic is OpenSSL's.
#pragma once

#include "core/host_keys.h"
#include "core/key_agreement.h"

namespace pxc {

std::unique_ptr<KeyAgreement> createHostAgreement(HostKeys& keys);

}  // namespace pxc
