// Key agreement for the cpu backend. The arithmetic is OpenSSL's.
#pragma once

#include "engine/host_keys.h"
#include "engine/key_agreement.h"

namespace pxc {

std::unique_ptr<KeyAgreement> createHostAgreement(HostKeys& keys);

}  // namespace pxc
