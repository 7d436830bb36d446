#pragma once

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "submissions.hpp"

namespace atomlab::test {

// The judge in the background, as if in a terminal at which nobody types.
class RunningJudge {
 public:
  explicit RunningJudge(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), judge);
    std::vector<char*> argv(arguments.size() + 1);
    for (std::size_t n = 0; n < arguments.size(); ++n) argv[n] = arguments[n].data();
    support::write_file(log_, "");
    fs::create_directory(temporary_files());
    child_ = fork();
    if (child_ != 0) return;
    int keyboard[2];
    if (pipe(keyboard) == 0) dup2(keyboard[0], STDIN_FILENO);
    dup2(open(log_.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    std::signal(SIGINT, SIG_DFL);
    setenv("TMPDIR", temporary_files().c_str(), 1);
    execv(argv[0], argv.data());
    _exit(127);
  }
  RunningJudge(const RunningJudge&) = delete;
  RunningJudge& operator=(const RunningJudge&) = delete;
  ~RunningJudge() {
    if (has_ended()) return;
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }

  std::string screen() const { return support::read_file(log_); }
  fs::path temporary_files() const { return folder_ / "tmp"; }
  void press_ctrl_c() const { kill(child_, SIGINT); }

  // Waits for these words, after those that were last waited for.
  bool shows(const std::string& words) {
    const auto find = [&] { return screen().find(words, seen_); };
    wait_until([&] { return find() != std::string::npos || has_ended(); });
    if (find() == std::string::npos) return false;
    seen_ = find() + words.size();
    return true;
  }

  // As a shell would give it, or -1 if the judge does not end.
  int exit_code() {
    wait_until([&] { return has_ended(); });
    return exit_code_;
  }

 private:
  template <class Condition>
  static void wait_until(const Condition& condition) {
    for (int tick = 0; tick < 15'000 && !condition(); ++tick)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }

  bool has_ended() {
    if (int status = 0; exit_code_ < 0 && waitpid(child_, &status, WNOHANG) == child_)
      exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return exit_code_ >= 0;
  }

  TempFolder folder_;
  std::string log_ = folder_ / "screen";
  pid_t child_ = 0;
  int exit_code_ = -1;
  std::size_t seen_ = 0;
};

}  // namespace atomlab::test
