// The settings that run something again, as a user would give them.
#pragma once

#include "sim/record.hpp"

namespace atomlab::sim {

// Pairs such as {"seed", "7"}, which a command line and the environment spell in their own ways.
using Choices = std::vector<std::pair<std::string, std::string>>;
std::string as_flags(const Choices& choices);        // --seed 7
std::string as_environment(const Choices& choices);  // ATOMLAB_SEED=7
std::string variable_of(const std::string& name);    // ATOMLAB_SEED

// As with_remedy, for a program that has no flags.
std::string with_variable(const Refusal& refusal);

// For a finding that was made under these settings.
Choices replay_of(const Finding& finding, const Settings& settings);

}  // namespace atomlab::sim
