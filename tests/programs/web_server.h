// A web server of the test's own, on loopback.
#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>

#include <atomic>
#include <thread>

#include "core/file.h"
#include "tests/support/devices.h"

namespace pxc::test {

// Serves one file at /sealed.
class WebServer : public Pinned {
 public:
  WebServer(Bytes contents, bool ranges) : contents_(std::move(contents)), ranges_(ranges) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(bind(socket_.descriptor(), generic, size) == 0);
    REQUIRE(listen(socket_.descriptor(), 8) == 0);
    REQUIRE(getsockname(socket_.descriptor(), generic, &size) == 0);
    port_ = ntohs(address.sin_port);
    listener_ = std::jthread([this] {
      std::vector<std::jthread> connections;
      for (int client = 0; (client = accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
        connections.emplace_back([this, client] { answer(File(client, "a connection")); });
      }
    });
  }
  ~WebServer() override { shutdown(socket_.descriptor(), SHUT_RDWR); }

  int port() const { return port_; }
  size_t latestStart() const { return latestStart_; }

 private:
  void answer(File connection) {
    std::string request;
    for (uint8_t byte = 0; !request.ends_with("\r\n\r\n") && recv(connection.descriptor(), &byte, 1, 0) == 1;)
      request += static_cast<char>(byte);
    const size_t range = ranges_ ? request.find("Range: bytes=") : std::string::npos;
    const size_t start = range == std::string::npos ? 0 : std::stoul(request.substr(range + 13));
    latestStart_ = start;
    std::string reply = "HTTP/1.1 404 Not Found\r\n\r\n";
    if (request.starts_with("GET /sealed")) {
      const std::string partial = fmt::format("206 Partial Content\r\nContent-Range: bytes {}-{}/{}", start,
                                              contents_.size() - 1, contents_.size());
      reply = fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                          ranges_ ? partial : "200 OK", contents_.size() - start);
      reply.append(contents_.begin() + static_cast<ptrdiff_t>(start), contents_.end());
    }
    send(connection.descriptor(), reply.data(), reply.size(), MSG_NOSIGNAL);
  }

  Bytes contents_;
  bool ranges_;
  File socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket"};
  int port_ = 0;
  std::atomic<size_t> latestStart_ = 0;
  std::jthread listener_;
};

}  // namespace pxc::test
