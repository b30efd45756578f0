// Each step of the fallback, with real drivers taken away or broken through their own settings.
#include <nlohmann/json.hpp>

#include "tests/support/sandbox.h"

namespace pxc::test {
namespace {

const std::string kNoCuda = "CUDA_VISIBLE_DEVICES= ";
const std::string kNoVulkan = "VK_DRIVER_FILES=/nonexistent VK_ICD_FILENAMES=/nonexistent ";
const std::string kNoGl = "__EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent ";
const std::string kOnlyGl = kNoCuda + kNoVulkan;

struct Machine : Sandbox {
  static constexpr std::string_view kCounter = "000102030405060708090a0b0c0d0e0f";

  Machine() {
    engine();
    write("clear", randomBytes(1001, 1));
  }

  static std::string encrypt(const std::string& drivers, std::string_view options = "",
                             std::string_view mode = "ctr") {
    return fmt::format("{} pixelcrypt cipher encrypt --cipher aes-128-{} --key key --iv {} {} clear out",
                       drivers, mode, kCounter, options);
  }

  // Runs the command, and checks its output against OpenSSL's.
  Outcome mustEncrypt(const std::string& drivers, std::string_view options = "") const {
    Outcome outcome = must(encrypt(drivers, options) + " --force");
    Bytes expected = read("clear");
    reference::Encryptor("aes-128-ctr", hex(kKey), hex(kCounter)).update(expected);
    CHECK(read("out") == expected);
    std::filesystem::remove(path("out"));
    return outcome;
  }

  // Returns the first device entry of that backend.
  nlohmann::json report(const std::string& drivers, const std::string& backend) const {
    must(drivers + " pixelcrypt devices --json >devices");
    const nlohmann::json all = nlohmann::json::parse(read("devices"));
    for (const nlohmann::json& device : all.at("devices")) {
      if (device.at("backend") == backend) return device;
    }
    throw std::runtime_error("no entry for " + backend);
  }

  // Returns a shell assignment that shadows these libraries with files that cannot be loaded.
  std::string without(std::initializer_list<const char*> libraries) const {
    std::filesystem::remove_all(path("broken"));
    std::filesystem::create_directory(path("broken"));
    for (const char* library : libraries) write(fmt::format("broken/{}", library), {});
    return "LD_LIBRARY_PATH=broken:$LD_LIBRARY_PATH ";
  }
};

bool mentions(const nlohmann::json& text, std::string_view part) {
  return text.get<std::string>().find(part) != std::string::npos;
}

}  // namespace

TEST_SUITE_BEGIN("apps/pixelcrypt/fallback");

TEST_CASE_FIXTURE(Machine, "a machine with only OpenGL works, and says what that costs") {
  const Outcome outcome = mustEncrypt(kOnlyGl);

  CHECK(outcome.says("timing is not protected"));
  mustFail(encrypt(kOnlyGl, "", "gcm"), 1, "lacks aes-128-gcm");

  const nlohmann::json gl = report(kOnlyGl, "gl");
  CHECK(gl.at("auto") == true);
  CHECK(gl.at("variant") == "shader");
  CHECK(gl.at("auto_for").size() == 10);
  CHECK(gl.at("decrypt_only") == nlohmann::json{"aes-128-cbc", "aes-192-cbc", "aes-256-cbc"});
  CHECK(mentions(gl.at("variants").at(2).at("warning"), "keeps keys in host memory"));
}

TEST_CASE_FIXTURE(Machine, "Vulkan comes before OpenGL, and has what OpenGL lacks") {
  const Outcome outcome = must(kNoCuda + "pixelcrypt devices");
  CHECK(outcome.says("auto takes it for: aes-128-ctr"));
  CHECK(outcome.says("passed over: vk on"));
  CHECK(outcome.says("passed over: it is used only when named"));
  mustFail(encrypt("", "--backend gl", "gcm"), 1, "lacks aes-128-gcm");
  mustFail(encrypt("", "--backend gl", "cbc"), 1, "only decrypts aes-128-cbc");
  mustFail(encrypt("", "--backend gl --variant lane-tables"), 1, "only shader, shader-es, fixed");
  mustFail(encrypt("", "--backend vk --variant fixed"), 1, "no such variant");
  CHECK(!must(encrypt(kNoCuda, "", "gcm")).says("gl backend"));
  CHECK(!mustEncrypt("", "--variant fixed").says("passed over"));
}

TEST_CASE_FIXTURE(Machine, "with no driver at all, auto does not take the cpu") {
  const std::string nothing = kOnlyGl + kNoGl;
  for (const char* backend : {"cuda", "vk", "gl", "cpu"}) {
    const nlohmann::json device = report(nothing, backend);
    CHECK(device.at("available") == (device.at("backend") == "cpu"));
    CHECK(device.contains("problem") == (device.at("backend") != "cpu"));
    CHECK(device.at("auto") == false);
  }
  mustFail(encrypt(nothing), 1, "no Vulkan driver");
  CHECK(mustEncrypt(nothing, "--backend cpu").says("warning: the cpu backend"));
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("apps/pixelcrypt/fallback:mesa");

struct MesaMachine : Machine {
  MesaMachine() {
    if (!std::string_view(query(pxc_engine_get_info, engine()).device).starts_with("llvmpipe"))
      skipSuite("the driver is not llvmpipe");
  }
};

// NVIDIA's Vulkan driver cannot start without its EGL, so this needs Mesa's.
TEST_CASE_FIXTURE(MesaMachine,
                  "with no OpenGL driver or library, Vulkan does the work, and gl by name fails") {
  for (const auto& step :
       {std::pair{kNoGl, "no OpenGL driver"}, std::pair{without({"libEGL.so.1"}), "libEGL is missing"}}) {
    const std::string drivers = kNoCuda + step.first;
    INFO(drivers);
    CHECK(!mustEncrypt(drivers).says("gl backend"));
    CHECK(report(drivers, "vk").at("auto") == true);
    CHECK(mentions(report(drivers, "gl").at("problem"), step.second));
    mustFail(encrypt(drivers, "--backend gl"), 1, step.second);
    mustFail(encrypt(drivers, "--variant fixed"), 1, step.second);
  }
}

TEST_CASE_FIXTURE(MesaMachine, "a driver that draws nothing fails its self-test, and is never used") {
  const std::string faulty = kNoCuda + "LP_NO_RAST=true ";
  const nlohmann::json gl = report(faulty, "gl");
  CHECK(gl.at("auto_for").empty());
  for (const nlohmann::json& variant : gl.at("variants")) CHECK(mentions(variant.at("problem"), "self-test"));
  CHECK(!mustEncrypt(faulty).says("gl backend"));
  mustFail(encrypt(faulty + kNoVulkan), 1, "self-test");
  mustFail(encrypt(faulty, "--backend gl --variant fixed"), 1, "self-test");
}

TEST_CASE_FIXTURE(MesaMachine,
                  "the shader variant takes OpenGL ES if it must, and never becomes the fixed one") {
  const std::string oldDesktop = kOnlyGl + "MESA_GL_VERSION_OVERRIDE=2.1 ";
  mustEncrypt(oldDesktop);
  CHECK(mentions(report(oldDesktop, "gl").at("detail"), "OpenGL ES"));

  const std::string noShaders = oldDesktop + "MESA_GLES_VERSION_OVERRIDE=2.0 ";
  mustFail(encrypt(noShaders), 1, "does not offer OpenGL 3.3 core");
  mustEncrypt(noShaders, "--variant fixed");
  mustFail(encrypt(without({"libGLESv2.so.2"}), "--variant shader-es"), 1, "libGLESv2 is missing");
}

TEST_SUITE_END();

}  // namespace pxc::test
