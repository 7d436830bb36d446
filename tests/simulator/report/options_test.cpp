// Settings from flags and from the environment.

#include <gtest/gtest.h>

#include <cstdlib>

#include "report/choices.hpp"
#include "sim/options.hpp"
#include "sim/report.hpp"
#include "simulator/support.hpp"

namespace atomlab::test {
namespace {

class Options : public testing::Test {
 protected:
  void TearDown() override {
    for (const sim::Option& option : sim::options_for(sim::Subject::program))
      unsetenv(sim::variable_of(option.name).c_str());
  }
  static sim::Settings settings_from(const std::map<std::string, std::string>& flags) {
    return sim::read_settings(sim::Subject::program, flags).settings;
  }
};

TEST_F(Options, AFlagBeatsItsVariable) {
  setenv("ATOMLAB_SCHEDULE", "priority", 1);
  setenv("ATOMLAB_SEED", "7", 1);
  setenv("ATOMLAB_RESIDENT_BLOCKS", "2", 1);
  EXPECT_EQ(sim::flags_of(settings_from({})), "--schedule priority --seed 7 --resident-blocks 2");
  EXPECT_EQ(sim::flags_of(settings_from({{"schedule", "random"}, {"resident-blocks", "3"}})),
            "--schedule random --seed 7 --resident-blocks 3");
  EXPECT_TRUE(sim::read_settings(sim::Subject::lesson, {}).names_schedule);
}

TEST_F(Options, NamingOneRunTurnsRerunsOff) {
  EXPECT_EQ(settings_from({}).rerun_steps, sim::usual_rerun_steps);
  EXPECT_EQ(settings_from({{"seed", "3"}}).rerun_steps, 0);
  EXPECT_EQ(settings_from({{"rerun", "3"}}).rerun_steps, 0);
  EXPECT_EQ(settings_from({{"seed", "3"}, {"rerun-steps", "99"}}).rerun_steps, 99);
  EXPECT_EQ(sim::read_settings(sim::Subject::lesson, {}).settings.rerun_steps, 0);
}

TEST_F(Options, ABadValueIsBlamedOnItsSource) {
  const auto error_with = [](const std::map<std::string, std::string>& flags) {
    return message_of<std::invalid_argument>([&] { settings_from(flags); });
  };
  for (const auto& [name, value, help] : sim::options_for(sim::Subject::program)) {
    if (value.empty() || name == "html") continue;
    EXPECT_TRUE(error_with({{name, "-1"}}).starts_with("--" + name + " takes ")) << name;
    const std::string variable = sim::variable_of(name);
    setenv(variable.c_str(), "-1", 1);
    EXPECT_EQ(error_with({}).starts_with(variable + " takes "), !name.starts_with("trace")) << name;
    unsetenv(variable.c_str());
  }
}

}  // namespace
}  // namespace atomlab::test
