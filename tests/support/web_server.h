// A web server of the test's own, on loopback.
#pragma once

#include <openssl/ssl.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/file.h"
#include "tests/support/devices.h"

namespace pxc::test {

class WebServer;

// One request, and the ways to answer it. The connection closes when the handler returns.
struct Exchange {
  const WebServer& server;
  std::function<bool(ByteView)> send;  // false once the client has gone
  std::string head{};
  std::string path{};  // with its query
  size_t number = 0;   // the request's index on this server, from 0
  size_t start = 0;    // the start of the requested range
  size_t end = SIZE_MAX;

  void reply(std::string_view status, std::string_view headers = "") const;
  void redirect(std::string_view location) const;
  // Sends the headers for a file, and returns the bytes that are to follow them.
  ByteView begin(ByteView file, bool ranges = true, std::string_view headers = "") const;
  void serve(ByteView file, bool ranges = true) const { send(begin(file, ranges)); }
  void serveFolder(const std::filesystem::path& folder) const;
};

class WebServer : public NonCopyable {
 public:
  using Handler = std::function<void(const Exchange&)>;

  // With a PEM file of a key and its certificate, it speaks TLS.
  explicit WebServer(Handler handler, const std::filesystem::path& identity = {});
  // Serves one file at /sealed.
  WebServer(Bytes contents, bool ranges);
  ~WebServer() override;

  int port() const { return port_; }
  std::string url(std::string_view path = "/sealed") const;
  size_t connections() const { return connections_; }
  // The request lines and headers so far.
  std::vector<std::string> requests() const;
  size_t latestStart() const { return latestStart_; }
  // Lets a handler wait for that long, or until the server stops.
  void stall(std::chrono::milliseconds time = std::chrono::hours(1)) const;

 private:
  void answer(const File& connection);

  Handler handler_;
  Owned<SSL_CTX, SSL_CTX_free> tls_;
  File socket_;
  int port_ = 0;
  std::atomic<size_t> connections_ = 0;
  std::atomic<size_t> latestStart_ = 0;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::vector<std::string> requests_;
  bool ending_ = false;
  std::jthread listener_;
};

// A port that never answers. The kernel completes its connections, unless it is `full`.
class SilentPort : public NonCopyable {
 public:
  explicit SilentPort(bool full);
  int port() const { return port_; }

 private:
  File socket_;
  File filler_;
  int port_;
};

}  // namespace pxc::test
