#include <algorithm>

#include "tests/support/sandbox.h"

namespace pxc::test {

TEST_SUITE_BEGIN("package/install");

TEST_CASE_FIXTURE(Sandbox, "the thin-client example builds against the installed package, both ways") {
  engine();
  need({"cc", "cmake", "pkg-config"});
  const auto build = testsFolder() / "../..";
  must(fmt::format("cmake --install '{}' --prefix staged && mv staged prefix", build.native()));
  write("thin_client.c", read(absolute(testFile("../examples/thin_client.c"))));
  CHECK(std::ranges::count(read("thin_client.c"), '\n') < 150);

  const std::string found = "export PKG_CONFIG_PATH=$(dirname $(find $PWD/prefix -name pixelcrypt.pc)); ";
  must(found + "cc -std=c99 -Wall -Werror thin_client.c $(pkg-config --cflags --libs pixelcrypt) -o example");
  CHECK(must(found + "LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./example").says("60 pictures of 640x360"));

  write(
      "CMakeLists.txt",
      viewOf(
          "cmake_minimum_required(VERSION 3.21)\nproject(example C)\nfind_package(pixelcrypt REQUIRED)\n"
          "add_executable(example thin_client.c)\ntarget_link_libraries(example pixelcrypt::pixelcrypt)\n"));
  CHECK(
      must("cmake -G Ninja -B built -DCMAKE_PREFIX_PATH=$PWD/prefix && cmake --build built && built/example")
          .says("60 pictures"));
  CHECK(must("prefix/bin/pixelcrypt-remote --help").says("serve"));
}

TEST_SUITE_END();

}  // namespace pxc::test
