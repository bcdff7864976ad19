// Another program that stays running, and answers each line that it is sent with a line.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

namespace bench {

/// Its standard input is a socket that carries both directions. What it prints goes to our standard error.
class Coprocess {
 public:
  /// Looks for the program on the PATH, and throws kgen::Error if it cannot be started.
  Coprocess(std::vector<std::string> command, std::chrono::milliseconds patience);
  Coprocess(const Coprocess&) = delete;
  Coprocess& operator=(const Coprocess&) = delete;
  ~Coprocess();

  /// A failure shows at the next `receive`.
  void send(const std::string& line) const;
  /// Throws kgen::Error, now and ever after, if the program has ended or stays silent for longer than `patience`.
  std::string receive();

 private:
  /// Returns how the program ended.
  std::string stop();

  std::string name_;
  std::chrono::milliseconds patience_;
  pid_t process_ = 0;
  int socket_ = -1;
  std::string unread_;
  std::string failure_;
};

}  // namespace bench
