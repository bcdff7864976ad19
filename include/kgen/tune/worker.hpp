// A child process that answers requests, and that can crash or hang without harm to its parent.
#pragma once

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <string>
#include <thread>
#include <utility>

#include "kgen/tune/json_fields.hpp"

namespace kgen::detail {

using TunerClock = std::chrono::steady_clock;

inline double seconds_since(TunerClock::time_point start) {
  return std::chrono::duration<double>(TunerClock::now() - start).count();
}

/// While it lives, Ctrl-C and SIGTERM ask for a stop instead of ending the process.
class Interruption {
 public:
  Interruption() {
    flag = 0;
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { flag = 1; };
    ::sigaction(SIGINT, &action, &old_interrupt_);
    ::sigaction(SIGTERM, &action, &old_terminate_);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() {
    ::sigaction(SIGINT, &old_interrupt_, nullptr);
    ::sigaction(SIGTERM, &old_terminate_, nullptr);
    flag = 0;
  }

  static bool requested() { return flag != 0; }

 private:
  static inline volatile std::sig_atomic_t flag = 0;
  struct sigaction old_interrupt_ {};
  struct sigaction old_terminate_ {};
};

enum class Outcome {
  answered,
  refused,  // ParameterError: the candidate does not suit the device or the shape
  failed,   // any other exception
  crashed,
  silent,  // no answer in time, or none before an interruption
};

struct Reply {
  Outcome outcome = Outcome::answered;
  Json answer;
  std::string cause;

  [[nodiscard]] bool ok() const { return outcome == Outcome::answered; }
};

/// The process starts at the first request, and again after anything went wrong in it.
class Worker {
 public:
  using Handler = std::function<Json(const Json& request)>;

  explicit Worker(Handler handler) : handler_(std::move(handler)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  void send(const Json& request) {
    if (process_ == 0) start();
    sent_ = TunerClock::now();
    write_line(request);
  }

  /// Waits until `seconds` after the request was sent.
  Reply receive(double seconds) {
    constexpr int glance_ms = 50;
    std::string line;
    while (line.empty() || line.back() != '\n') {
      const bool late = Interruption::requested() || seconds_since(sent_) >= seconds;
      pollfd readable{socket_, POLLIN, 0};
      if (::poll(&readable, 1, late ? 0 : glance_ms) > 0) {
        if (!read_more(line)) return {Outcome::crashed, {}, "crashed (" + stop() + ")"};
      } else if (late) {
        stop();
        return {Outcome::silent, {}, "hung, or was far too slow"};
      }
    }
    const Json message = Json::parse(line);
    Reply reply{message[0].get<Outcome>(), message[1], message[2].get<std::string>()};
    if (reply.outcome == Outcome::failed) stop();  // its context or its buffers may be spoilt
    return reply;
  }

  Reply ask(const Json& request, double seconds) {
    send(request);
    return receive(seconds);
  }

 private:
  void start() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) refuse_to_start();
    (void)std::fflush(nullptr);  // or the child would hold a copy of what is waiting to be printed
    const pid_t child = ::fork();
    ::close(ends[child == 0 ? 0 : 1]);
    socket_ = ends[child == 0 ? 1 : 0];
    if (child == 0) serve();
    if (child < 0) {
      ::close(socket_);
      refuse_to_start();
    }
    process_ = child;
    ::setpgid(child, child);  // out of Ctrl-C's reach, and in one group with any compiler that the driver starts
  }

  [[noreturn]] static void refuse_to_start() {
    throw Error(std::string("cannot start a worker process: ") + std::strerror(errno));
  }

  [[noreturn]] void serve() noexcept {
#ifdef __linux__
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    const rlimit no_core_files{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_files);
    for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGTERM}) (void)std::signal(signal, SIG_DFL);
    for (std::string line; read_more(line);) {
      if (line.empty() || line.back() != '\n') continue;
      try {
        write_line(Json::array({Outcome::answered, handler_(Json::parse(line)), ""}));
      } catch (const ParameterError& error) {
        write_line(Json::array({Outcome::refused, nullptr, error.what()}));
      } catch (const std::exception& error) {
        write_line(Json::array({Outcome::failed, nullptr, error.what()}));
      }
      line.clear();
    }
    ::_exit(0);
  }

  /// Returns how the process ended.
  std::string stop() {
    if (process_ == 0) return "";
    ::kill(-process_, SIGKILL);
    ::close(socket_);
    int status = 0;
    // A process that is stuck inside a driver may never end, so it is not awaited for ever.
    for (const auto start = TunerClock::now();
         ::waitpid(process_, &status, WNOHANG) == 0 && seconds_since(start) < 5;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    process_ = 0;
    return WIFSIGNALED(status) ? ::strsignal(WTERMSIG(status)) : "exit status " + std::to_string(WEXITSTATUS(status));
  }

  /// A failure shows as the end of the stream at the next read.
  void write_line(const Json& message) const {
    const std::string line = json_text(message, -1) + "\n";
    for (std::size_t done = 0; done < line.size();) {
      const ssize_t count = ::send(socket_, line.data() + done, line.size() - done, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) return;
      if (count > 0) done += static_cast<std::size_t>(count);
    }
  }

  /// False once the other side has gone.
  bool read_more(std::string& text) const {
    std::array<char, 4096> block{};
    const ssize_t count = ::read(socket_, block.data(), block.size());
    if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
    return count > 0 || (count < 0 && errno == EINTR);
  }

  Handler handler_;
  pid_t process_ = 0;
  int socket_ = -1;
  TunerClock::time_point sent_;
};

}  // namespace kgen::detail
