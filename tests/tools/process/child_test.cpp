#include "process/child.hpp"

#include <gtest/gtest.h>

#include <csignal>

#include "support/files.hpp"
#include "support/temp_folder.hpp"

namespace atomlab::process {
namespace {

using Words = std::vector<std::string>;

TEST(Child, KeepsItsTwoOutputsApartAndItsArgumentsAsText) {
  const Finished finished =
      run(Words{"sh", "-c", "printf %s \"$0\"; printf b >&2; exit 5", "$(x) *"}).value();
  EXPECT_EQ(finished.out, "$(x) *");
  EXPECT_EQ(finished.err, "b");
  EXPECT_EQ(finished.exit_code, 5);
}

TEST(Child, AMissingProgramIsNotOneThatExitsWith127) {
  EXPECT_FALSE(run(Words{"/no/such/program"}).has_value());
  EXPECT_EQ(run(Words{"sh", "-c", "exit 127"}).value().exit_code, 127);
}

TEST(Child, GetsItsFolderAndEnvironment) {
  const support::TempFolder folder;
  support::write_file(folder / "here", "a ");
  const Ending ending =
      run(Command{.arguments = {"sh", "-c", "cat here; echo $WORD; kill -TERM $$"},
                  .environment = {{"WORD", "word"}},
                  .folder = folder.path(),
                  .log = folder / "log"});
  release_signals();
  EXPECT_EQ(support::read_file(folder / "log"), "a word\n");
  EXPECT_EQ(ending.signal, SIGTERM);
  EXPECT_EQ(ending.code, 128 + SIGTERM);
}

TEST(Child, IsKilledAtItsTimeout) {
  const Ending ending =
      run(Command{.arguments = {"sleep", "infinity"}, .timeout = std::chrono::seconds(0)});
  release_signals();
  EXPECT_TRUE(ending.timed_out);
  EXPECT_EQ(ending.signal, SIGKILL);
}

}  // namespace
}  // namespace atomlab::process
