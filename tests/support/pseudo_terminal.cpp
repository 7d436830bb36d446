#include "support/pseudo_terminal.hpp"

#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace atomlab::test {

process::Finished interrupt_on_terminal(std::vector<std::string> arguments,
                                        const std::string& cue) {
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t n = 0; n < arguments.size(); ++n) argv[n] = arguments[n].data();
  int terminal = 0;
  const pid_t child = forkpty(&terminal, nullptr, nullptr, nullptr);
  if (child < 0) throw std::system_error(errno, std::generic_category(), "opening a terminal");
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);  // a shell's background job ignores it
    setenv("TERM", "xterm", 1);
    setenv("NO_COLOR", "1", 1);
    execv(argv[0], argv.data());
    _exit(127);
  }

  process::Finished finished;
  std::array<char, 4096> bytes{};
  bool has_pressed = false;
  for (ssize_t size = 0; (size = read(terminal, bytes.data(), bytes.size())) > 0;) {
    finished.out.append(bytes.data(), size);
    if (!has_pressed && finished.out.find(cue) != std::string::npos)
      has_pressed = write(terminal, "\x03", 1) == 1;
  }
  int status = 0;
  waitpid(child, &status, 0);
  close(terminal);
  finished.exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return finished;
}

}  // namespace atomlab::test
