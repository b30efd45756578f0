// The SFrame working group's vectors.
#include "frames/sframe.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "api/handles.h"
#include "tests/support/devices.h"

namespace pxc::test {
namespace {

nlohmann::json vectorsOf(const char* part) {
  return nlohmann::json::parse(std::ifstream(publicVectors("sframe/test-vectors.json"))).at(part);
}
Bytes field(const nlohmann::json& vector, const char* name) {
  return hex(vector.at(name).get<std::string>());
}

}  // namespace

TEST_SUITE_BEGIN("frames/sframe");

TEST_CASE("headers") {
  const nlohmann::json vectors = vectorsOf("header");
  REQUIRE(vectors.size() > 100);
  for (const nlohmann::json& vector : vectors) {
    const Bytes encoded = field(vector, "encoded");
    CHECK(frames::SFrameHeader{vector.at("kid"), vector.at("ctr")}.serialise() == encoded);
    WireReader reader(encoded, PXC_ERROR_FORMAT, "");
    const auto header = frames::SFrameHeader::read(reader);
    CHECK(header.keyId == vector.at("kid").get<uint64_t>());
    CHECK(header.counter == vector.at("ctr").get<uint64_t>());
    CHECK(reader.rest().empty());
  }
}

TEST_CASE("cipher suite 4, with its key and salt derived on the device") {
  const nlohmann::json vectors = vectorsOf("sframe");
  const auto vector =
      std::find_if(vectors.begin(), vectors.end(), [](const auto& v) { return v.at("cipher_suite") == 4; });
  REQUIRE(vector != vectors.end());
  Backend& backend = *engine()->engine->backend;
  const Bytes baseKey = field(*vector, "base_key");
  const Bytes metadata = field(*vector, "metadata");
  const Bytes plaintext = field(*vector, "pt");
  const frames::SFrameKey key(backend, *backend.importKey({nullptr, baseKey.size()}, baseKey),
                              vector->at("kid"));

  Bytes sealed;
  key.seal(sealed, vector->at("ctr"), metadata, plaintext);
  CHECK(sealed == field(*vector, "ct"));
  WireReader reader(sealed, PXC_ERROR_FORMAT, "");
  Bytes opened(plaintext.size());
  CHECK(frames::open(backend, key.payloadOf(frames::SFrame::read(reader), metadata),
                     Memory::host(opened.data())));
  CHECK(opened == plaintext);
}

TEST_SUITE_END();

}  // namespace pxc::test
