#include "coprocess.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "kgen/support/error.hpp"

extern char** environ;

namespace bench {

Coprocess::Coprocess(std::vector<std::string> command, std::chrono::milliseconds patience)
    : name_(command.at(0)), patience_(patience) {
  const auto refusal = [&](int cause) { return kgen::Error("cannot start " + name_ + ": " + std::strerror(cause)); };
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) throw refusal(errno);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addclose(&actions, ends[0]);
  ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  ::posix_spawn_file_actions_addclose(&actions, ends[1]);
  ::posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  const int cause = ::posix_spawnp(&process_, words[0], &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  ::close(ends[1]);
  if (cause != 0) {
    ::close(ends[0]);
    throw refusal(cause);
  }
  socket_ = ends[0];
}

Coprocess::~Coprocess() {
  if (process_ != 0) stop();
  ::close(socket_);
}

void Coprocess::send(const std::string& line) const {
  const std::string whole = line + "\n";
  static_cast<void>(::send(socket_, whole.data(), whole.size(), MSG_NOSIGNAL));
}

std::string Coprocess::receive() {
  while (failure_.empty()) {
    if (const std::size_t end = unread_.find('\n'); end != std::string::npos) {
      std::string line = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      return line;
    }
    pollfd readable{socket_, POLLIN, 0};
    const int ready = ::poll(&readable, 1, static_cast<int>(patience_.count()));
    std::array<char, 4096> block{};
    const ssize_t count = ready > 0 ? ::read(socket_, block.data(), block.size()) : ready;
    if (count > 0) {
      unread_.append(block.data(), static_cast<std::size_t>(count));
    } else if (count == 0 || errno != EINTR) {
      const std::string ending = stop();
      failure_ = name_ + (ready == 0 ? " gave no answer in time" : " has ended (" + ending + ")");
    }
  }
  throw kgen::Error(failure_);
}

std::string Coprocess::stop() {
  ::kill(process_, SIGKILL);
  int status = 0;
  ::waitpid(process_, &status, 0);
  process_ = 0;
  return WIFSIGNALED(status) ? ::strsignal(WTERMSIG(status)) : "exit status " + std::to_string(WEXITSTATUS(status));
}

}  // namespace bench
