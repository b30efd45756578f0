// The daemon's end of a client's Connector.
#pragma once

#include "vault/daemon/client_socket.h"

namespace pxc::vault {

// Reads the kConnectorHello that waits. False, and left unread, if a descriptor comes with it.
bool takeConnectorHello(const File& socket);
// For a socket whose next message is kConnectRequest. It takes that message, and gives the socket that came
// with it. If that is anything but one end of a pair that the sender made, it gives none.
std::optional<ClientSocket> takeOfferedSocket(const File& connector);

}  // namespace pxc::vault
