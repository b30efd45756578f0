// The daemon's end of a client's Connector.
#pragma once

#include "vault/daemon/client_socket.h"

namespace pxc::vault {

// Reads the pending kConnectorHello. Returns false, and leaves it unread, if it carries a descriptor.
bool takeConnectorHello(const File& socket);
// Reads the pending kConnectRequest, and returns the socket that it carries. Returns none unless that is one
// end of a pair that the sender made.
std::optional<ClientSocket> takeOfferedSocket(const File& connector);

}  // namespace pxc::vault
